// go-deadlock tells goroutines apart by petermattis/goid, which reads g from assembly.
package main

import (
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/petermattis/goid"
	"github.com/sasha-s/go-deadlock"
)

func main() {
	reports := 0
	deadlock.Opts.LogBuf, deadlock.Opts.DeadlockTimeout = io.Discard, 0
	deadlock.Opts.OnPotentialDeadlock = func() { reports++ }

	var a, b deadlock.Mutex
	var wg sync.WaitGroup
	agreeing := map[int64]bool{}
	for range 50 {
		wg.Go(func() {
			a.Lock()
			defer a.Unlock()
			runtime.Gosched()
			b.Lock()
			defer b.Unlock()
			stack := make([]byte, 64)
			if goid.ExtractGID(stack[:runtime.Stack(stack, false)]) == goid.Get() {
				agreeing[goid.Get()] = true
			}
		})
	}
	wg.Wait()
	fmt.Println("main:", goid.Get(), "distinct ids:", len(agreeing), "reports:", reports)

	b.Lock()
	a.Lock()
	fmt.Println("reports after locking in the other order:", reports)
}
