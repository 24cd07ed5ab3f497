// Programs that the bare-environment tests start. They need nothing from the file system.

package main

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

// survey touches the clock, timers, goroutines, maps, the collector and the fault handler.
func survey() {
	start := time.Now()
	sums := make(chan int)
	for id := range 8 {
		go func() {
			time.Sleep(time.Millisecond)
			table := map[string][]byte{}
			for i := range 1000 {
				table[fmt.Sprint(id, i)] = make([]byte, 1000)
			}
			sums <- len(table)
		}()
	}
	for range 8 {
		cases.Check(<-sums == 1000, "a map lost entries")
	}
	runtime.GC()
	cases.Check(time.Since(start) >= time.Millisecond && start.Year() > 2024, "the clock is wrong: %v", start)
	defer func() {
		cases.Check(recover() != nil, "no panic from a nil pointer")
		fmt.Println("ok")
	}()
	var p *int
	*p = 1
}

var _ = cases.Hidden("survey", survey)

var _ = cases.Hidden("survey-with-signals", func() {
	var stop atomic.Bool
	go func() {
		for !stop.Load() {
		}
	}()
	c := notify(syscall.SIGTERM)
	raise(syscall.SIGTERM)
	<-c
	survey()
})

var _ = cases.Hidden("survey-without-descriptors", func() {
	cases.Do(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 3, Max: 3}))
	survey()
})

var _ = cases.Hidden("block-many-threads", func() {
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() { syscall.Nanosleep(&syscall.Timespec{Nsec: 20e6}, nil) })
	}
	wg.Wait()
	survey()
})

var _ = cases.Hidden("print-beside-open-files", func() {
	var files []*os.File
	for range 3 {
		files = append(files, cases.Must(os.OpenFile("log", os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)))
	}
	survey()
	println("from the runtime")
	fmt.Fprintln(os.Stderr, "from package os")
	cases.Must(files[0].WriteString("main ran"))
	runtime.KeepAlive(files)
})
