// Child processes.

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

var _ = cases.Hidden("echo", func() {
	fmt.Printf("%q %q ", os.Args[2:], os.Getenv("GREETING"))
	cases.Must(io.Copy(os.Stdout, os.Stdin))
})

var _ = cases.Add("exec", func() {
	cmd := self("echo", "two words", "", "é")
	cmd.Env, cmd.Stdin = []string{"GREETING=hello"}, strings.NewReader("input\n")
	fmt.Printf("%s", cases.Must(cmd.Output()))
	fmt.Println(exec.Command("sh", "-c", "exit 3").Run())
	fmt.Println(exec.Command("./missing").Run())

	ctx, cancel := context.WithCancel(context.Background())
	cmd = exec.CommandContext(ctx, "sleep", "100")
	cases.Do(cmd.Start())
	time.AfterFunc(time.Millisecond, cancel)
	fmt.Println(cmd.Wait())
})

var _ = cases.Add("exec-during-collections", func() {
	go func() {
		for {
			runtime.GC()
			time.Sleep(100 * time.Microsecond)
		}
	}()
	var wg sync.WaitGroup
	for id := range 4 {
		wg.Go(func() {
			for range 5 {
				out := cases.Must(exec.Command("echo", fmt.Sprint(id)).Output())
				cases.Check(string(out) == fmt.Sprintln(id), "child %d printed %q", id, out)
			}
		})
	}
	wg.Wait()
	fmt.Println("ok")
})

// printSignalState prints the signals that it inherited as blocked or ignored.
var printSignalState = []string{"grep", "-E", "^Sig(Blk|Ign|Pnd)|^ShdPnd", "/proc/self/status"}

var _ = cases.Add("children-inherit-a-clean-mask", func() {
	show := func() { fmt.Printf("%s", cases.Must(exec.Command("env", printSignalState...).Output())) }
	show()
	notify(syscall.SIGUSR1, syscall.SIGTERM)
	done := make(chan bool)
	go func() { runtime.LockOSThread(); show(); close(done) }()
	<-done
})

func becomeSignalPrinter() {
	fmt.Println(syscall.Exec("./missing", nil, nil))
	runtime.LockOSThread()
	cases.Do(syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGUSR1))
	cases.Do(syscall.Exec(cases.Must(exec.LookPath(printSignalState[0])), printSignalState, nil))
}

var _ = cases.Add("exec-in-place", becomeSignalPrinter)

var _ = cases.Add("exec-in-place-with-threads", func() {
	go spinForever()
	go becomeSignalPrinter()
	select {}
})
