// panicparse reads the report of a crash, and groups its goroutines.
package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"ecosystem/internal/must"
	"github.com/maruel/panicparse/v2/stack"
)

//go:noinline
func wait(c chan int) { <-c }

func crash() {
	c := make(chan int)
	for range 3 {
		go wait(c)
	}
	for all := make([]byte, 1<<16); bytes.Count(all[:runtime.Stack(all, true)], []byte("[chan receive]")) < 3; {
		runtime.Gosched()
	}
	defer func() { panic(fmt.Sprint("again: ", recover())) }()
	var p *int
	*p = 1
}

func main() {
	if len(os.Args) > 1 {
		crash()
	}
	child := exec.Command(must.Get(os.Executable()), "crash")
	child.Env = []string{"GOTRACEBACK=all"}
	report, err := child.CombinedOutput()
	fmt.Println(err)
	snapshot, _, err := stack.ScanSnapshot(bytes.NewReader(report), io.Discard, &stack.Opts{})
	if err != io.EOF {
		must.Do(err)
	}
	var groups []string
	for _, bucket := range snapshot.Aggregate(stack.AnyValue).Buckets {
		group := fmt.Sprintln(len(bucket.IDs), bucket.State, bucket.First)
		for _, call := range slices.Concat(bucket.Stack.Calls, bucket.CreatedBy.Calls) {
			if call.Func.IsPkgMain {
				group += fmt.Sprintln("   ", call.Func.Name, call.SrcName, call.Line)
			} else {
				group += fmt.Sprintln("   ", call.Func.Complete)
			}
		}
		groups = append(groups, group)
	}
	slices.Sort(groups)
	fmt.Print(strings.Join(groups, ""))
}
