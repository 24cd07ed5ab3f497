// Quiet loses some files and then waits, in the way that its argument names, until they have been closed.
// It shortens a period of mote's runtime, so stock Go cannot build it.
package main

import (
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/tests/internal/cases"
)

//go:linkname period runtime.forcegcperiod
var period time.Duration

var collected atomic.Bool

//go:noinline
func lose(fd int) {
	os.NewFile(uintptr(fd), "lost")
	for range 100 { // a register may still point to one
		runtime.AddCleanup(new([4]*int), collected.Store, true)
	}
}

//go:noinline
func compute() {
	for !collected.Load() {
	}
}

func main() {
	period = 50 * time.Millisecond
	if len(os.Args) > 2 {
		go func() {}()
	}
	var ends [2]int
	cases.Do(syscall.Pipe(ends[:]))
	runtime.GC()
	lose(ends[1])

	switch os.Args[1] {
	case "reading":
	case "polling":
		cases.Do(syscall.SetNonblock(ends[0], true))
	case "computing":
		compute()
	case "sleeping":
		time.Sleep(3 * period)
	case "raw-sleeping":
		cases.Do(syscall.Nanosleep(&syscall.Timespec{Nsec: int64(3 * period)}, nil))
	}
	n, _ := os.NewFile(uintptr(ends[0]), "other end").Read(make([]byte, 1))
	println(n)
}
