// A kernel that says no, or has given the program what the runtime wanted.

package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"github.com/mote/mote/tests/internal/cases"
	"golang.org/x/sys/unix"
)

const megabyte = 1 << 20

// reuseMemory fills buffers, lets prepare see one, gives them back, and checks that new ones are zero.
func reuseMemory(prepare func([]byte)) {
	buffers := make([][]byte, 8)
	for i := range buffers {
		buffers[i] = bytes.Repeat([]byte{0xaa}, megabyte)
	}
	prepare(buffers[3])
	clear(buffers)
	debug.FreeOSMemory()
	for i := range buffers {
		buffers[i] = make([]byte, megabyte)
		cases.Check(bytes.IndexByte(buffers[i], 0xaa) < 0, "a new buffer holds old data")
	}
}

var _ = cases.Add("new-memory-is-zero-after-mlock", func() {
	reuseMemory(func(b []byte) { syscall.Mlock(b[5000:5032]) })
	fmt.Println("ok")
})

var _ = cases.Add("mappings-beside-the-heap", func() {
	garbage = make([]byte, megabyte)
	near := uintptr(unsafe.Pointer(&garbage[0])) &^ 4095
	var own []*byte
	for _, hint := range []uintptr{near + 70*megabyte, near + 100*megabyte, near - 8*megabyte} {
		p := (*byte)(cases.Must(unix.MmapPtr(-1, 0, unsafe.Add(nil, hint), megabyte, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)))
		*p, own = 7, append(own, p)
	}
	var held [][]byte
	for range 100 {
		held = append(held, make([]byte, 4*megabyte))
		held[len(held)-1][0] = 1
	}
	runtime.GC()
	fmt.Println(len(held), *own[0], *own[1], *own[2])
})

// collectBesideSpinner needs a signal for each collection.
func collectBesideSpinner(meanwhile func()) {
	var started, stop atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() {
		for started.Store(true); !stop.Load(); {
		}
	})
	for range 3 {
		for time.Sleep(time.Millisecond); !started.Load(); {
		}
		runtime.GC()
	}
	meanwhile()
	stop.Store(true)
	wg.Wait()
}

func fillSignalQueue() { cases.Do(unix.Setrlimit(unix.RLIMIT_SIGPENDING, &unix.Rlimit{})) }

func callOnAllThreads() {
	_, _, errno := syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_KEEPCAPS, 1, 0)
	cases.Check(errno == 0, "%v", errno)
}

var _ = cases.Add("preemption-with-a-full-signal-queue", func() {
	fillSignalQueue()
	collectBesideSpinner(func() { fmt.Println("ok") })
})

var _ = cases.Hidden("all-threads-with-a-full-signal-queue", func() {
	fillSignalQueue()
	collectBesideSpinner(callOnAllThreads)
	fmt.Println("ok")
})

// This has the runtime make every system call that it can.
var _ = cases.Hidden("use-every-part", func() {
	reuseMemory(func([]byte) {})
	runtime.LockOSThread()
	runtime.UnlockOSThread()
	runtime.NumCPU()

	r, w := pipe()
	go r.Read(make([]byte, 1))
	c := notify(syscall.SIGUSR1)
	raise(syscall.SIGUSR1)
	<-c
	runtime.SetCPUProfileRate(100)
	collectBesideSpinner(callOnAllThreads)
	runtime.SetCPUProfileRate(0)
	w.Close()

	var wg sync.WaitGroup
	for range 24 {
		wg.Go(func() {
			runtime.LockOSThread()
			syscall.Nanosleep(&syscall.Timespec{Nsec: 5e6}, nil)
		})
	}
	wg.Wait()
	cases.Do(exec.Command("true").Run())
	survey()
})
