package main

import (
	"bytes"
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

const pause = 2 * time.Millisecond

// awaitState waits until count goroutines are parked for the given reason.
func awaitState(state string, count int) {
	for buffer := make([]byte, 1<<20); bytes.Count(buffer[:runtime.Stack(buffer, true)], []byte(" ["+state+"]")) < count; {
		time.Sleep(pause)
	}
}

// contend has wait block for at least the pause, and then ends that with release.
func contend(state string, wait, release func()) {
	done := make(chan bool)
	go func() {
		wait()
		close(done)
	}()
	awaitState(state, 1)
	time.Sleep(pause)
	release()
	for time.Sleep(pause); ; time.Sleep(pause) {
		select {
		case <-done:
			return
		default:
		}
	}
}

func waitInEveryWay() {
	c, never := make(chan int), make(chan int)
	contend("chan receive", func() { <-c }, func() { c <- 1 })
	contend("chan send", func() { c <- 1 }, func() { <-c })
	contend("select", func() {
		select {
		case <-c:
		case <-never:
		}
	}, func() { c <- 1 })

	var mutex sync.Mutex
	mutex.Lock()
	contend("sync.Mutex.Lock", func() { mutex.Lock() }, func() { mutex.Unlock() })
	var rw sync.RWMutex
	rw.Lock()
	contend("sync.RWMutex.RLock", func() { rw.RLock() }, func() { rw.Unlock() })
	var group sync.WaitGroup
	group.Add(1)
	contend("sync.WaitGroup.Wait", func() { group.Wait() }, func() { group.Done() })
	cond := sync.NewCond(&mutex)
	contend("sync.Cond.Wait", func() { cond.Wait() }, func() { cond.Signal() })
}

// printWaits prints the operation that each record of ours is charged to, its caller and its count.
func printWaits(records []runtime.BlockProfileRecord) {
	var lines []string
	for _, r := range records {
		frames := runtime.CallersFrames(r.Stack())
		operation, _ := frames.Next()
		if caller, _ := frames.Next(); strings.HasPrefix(caller.Function, "main.waitInEveryWay") {
			lines = append(lines, fmt.Sprintln(operation.Function, caller.Function, r.Count, r.Cycles > 0))
		}
	}
	slices.Sort(lines)
	fmt.Print(strings.Join(lines, ""))
}

var _ = cases.Add("block-profile", func() {
	waitInEveryWay()
	fmt.Println("while off:", len(fetch(runtime.BlockProfile)))
	runtime.SetBlockProfileRate(1)
	waitInEveryWay()
	printWaits(fetch(runtime.BlockProfile))
})

var _ = cases.Add("mutex-profile", func() {
	fmt.Println(runtime.SetMutexProfileFraction(1), runtime.SetMutexProfileFraction(-1))
	waitInEveryWay()
	printWaits(fetch(runtime.MutexProfile))
	fmt.Println(len(fetch(runtime.BlockProfile)))
})

//go:noinline
func parked(c chan int) { <-c }

func parkLabelled(count int) {
	pprof.Do(context.Background(), pprof.Labels("job", "wait"), func(context.Context) {
		for range count {
			go parked(make(chan int))
		}
	})
	awaitState("chan receive", count)
}

var _ = cases.Add("goroutine-profile", func() {
	parkLabelled(5)
	count := 0
	for _, r := range fetch(runtime.GoroutineProfile) {
		if outline(r.Stack()) == "main.parked" {
			count++
		}
	}
	n, ok := runtime.GoroutineProfile(make([]runtime.StackRecord, 2))
	fmt.Println(count, n, ok, len(fetch(runtime.ThreadCreateProfile)) > 0)

	var text strings.Builder
	cases.Do(pprof.Lookup("goroutine").WriteTo(&text, 1))
	lines := strings.Split(text.String(), "\n")
	fmt.Println(lines[0], lines[1][:3], lines[2], strings.Contains(lines[3], "main.parked"))
})
