// Preemption, blocking system calls, and goroutines tied to threads.

package main

import (
	"fmt"
	"iter"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

// spin makes no calls, so only a signal can take the processor from it.
func spin(stop *atomic.Bool) {
	for !stop.Load() {
	}
}

var _ = cases.Add("spinners-starve-nothing", func() {
	var stop atomic.Bool
	for range runtime.GOMAXPROCS(0) + 1 {
		go spin(&stop)
	}
	time.Sleep(time.Millisecond)
	runtime.GC()
	stop.Store(true)
	fmt.Println("ok")
})

var _ = cases.Add("spinning-main-is-preempted", func() {
	var byTimer, byGoroutine atomic.Bool
	time.AfterFunc(time.Millisecond, func() { byTimer.Store(true) })
	spin(&byTimer)
	go byGoroutine.Store(true)
	spin(&byGoroutine)
	fmt.Println("ok")
})

var _ = cases.Add("ping-pong-starves-nothing", func() {
	ball := make(chan int)
	for range 2 {
		go func() {
			for {
				ball <- <-ball
			}
		}()
	}
	ball <- 1
	together(4, func(int) { time.Sleep(time.Millisecond) })
	fmt.Println("ok")
})

// yieldToCrew yields while goroutines that call work keep waking each other, so that the only
// processor always has one of them queued.
func yieldToCrew(work func()) {
	const workers = 3
	runtime.GOMAXPROCS(1)
	var stop atomic.Bool
	start, done, finished := make(chan bool), make(chan bool), make(chan bool)
	for range workers {
		go func() {
			for range start {
				work()
				done <- true
			}
		}()
	}
	go func() {
		for !stop.Load() {
			for range workers {
				start <- true
			}
			for range workers {
				<-done
			}
		}
		close(start)
		close(finished)
	}()
	for range 3 {
		runtime.Gosched()
	}
	stop.Store(true)
	<-finished
}

var _ = cases.Add("long-turns-starve-nothing", func() {
	yieldToCrew(func() {
		for start := time.Now(); time.Since(start) < time.Millisecond; {
		}
	})
	fmt.Println("ok")
})

// A scheduler may do its chores at every nth switch. No rhythm of switches may step over them all.
var _ = cases.Add("coroutines-starve-nothing", func() {
	for steps := range 32 {
		yieldToCrew(func() {
			next, stop := iter.Pull(func(yield func(int) bool) {
				for yield(0) {
				}
			})
			for range steps {
				next()
			}
			stop()
		})
	}
	fmt.Println("ok")
})

// crunch keeps many integer and float registers, and the flags, live across a long loop.
//
//go:noinline
func crunch(rounds int) (uint64, float64) {
	a, b, c, d, e, f, g := uint64(1), uint64(2), uint64(3), uint64(4), uint64(5), uint64(6), uint64(7)
	u, v, w, x := 0.1, 0.2, 0.3, 0.4
	for range rounds {
		a, b, c, d, e, f, g = b+g, c^a, d*3, e-b, f>>1+c, g+d, max(a, e)+1
		u, v, w, x = v+1, w-0.5, x+0.25, u+float64(a&7)
	}
	return a ^ b ^ c ^ d ^ e ^ f ^ g, u + v + w + x
}

var _ = cases.Add("preemption-keeps-registers", func() {
	var results [3]string
	go func() {
		for {
			runtime.GC()
		}
	}()
	together(len(results), func(id int) { results[id] = fmt.Sprint(crunch(8_000_000)) })
	fmt.Println(results)
})

// blockingPipe returns descriptors that the poller knows nothing of.
func blockingPipe() (read, write func()) {
	var fds [2]int
	cases.Do(syscall.Pipe(fds[:]))
	read = func() { cases.Must(syscall.Read(fds[0], make([]byte, 1))) }
	write = func() { cases.Must(syscall.Write(fds[1], []byte{1})) }
	return read, write
}

var _ = cases.Add("blocked-calls-stall-nothing", func() {
	const readers = 20
	read, write := blockingPipe()
	var entered atomic.Int32
	go func() {
		until(func() bool { return entered.Load() == readers })
		runtime.GC()
		for range readers {
			write()
		}
	}()
	together(readers, func(int) { entered.Add(1); read() })
	fmt.Println("ok")
})

var _ = cases.Add("afterfunc-fires-while-main-reads", func() {
	read, write := blockingPipe()
	time.AfterFunc(5*time.Millisecond, write)
	read()
	fmt.Println("ok")
})

var _ = cases.Add("goroutine-starts-while-main-reads", func() {
	read, write := blockingPipe()
	for range cases.Scale(50) {
		go write()
		read()
	}
	fmt.Println("ok")
})

var _ = cases.Add("finalizer-runs-while-main-reads", func() {
	read, write := blockingPipe()
	runtime.SetFinalizer(new([4]*int), func(*[4]*int) { write() })
	runtime.GC()
	read()
	fmt.Println("ok")
})

var _ = cases.Add("gomaxprocs-changes", func() {
	fmt.Println(fmt.Sprint(runtime.GOMAXPROCS(0)) == os.Getenv("GOMAXPROCS"), runtime.NumCPU())
	var stop atomic.Bool
	together(6, func(id int) {
		for id > 0 && !stop.Load() {
			fork(3)
			time.Sleep(10 * time.Microsecond)
		}
		for _, n := range []int{3, 1, 16, 2, 1, 5} {
			if id == 0 {
				runtime.GOMAXPROCS(n)
				time.Sleep(time.Millisecond)
				fmt.Println(runtime.GOMAXPROCS(-1))
			}
		}
		stop.Store(true)
	})
})

var initThread = func() int {
	if len(os.Args) > 1 && os.Args[1] == "lock-in-init-keeps-the-main-thread" {
		together(4, func(int) { time.Sleep(time.Millisecond) })
		runtime.LockOSThread()
	}
	return syscall.Gettid()
}()

var _ = cases.Add("lock-in-init-keeps-the-main-thread", func() {
	for range 10 {
		together(4, func(int) { cases.Check(syscall.Gettid() != initThread, "a goroutine ran on the locked thread") })
		cases.Check(syscall.Gettid() == initThread, "main left its thread")
	}
	fmt.Println(initThread == os.Getpid())
})

var _ = cases.Add("lock-os-thread", func() {
	ball := make(chan int, 1)
	ball <- 0
	together(4, func(int) {
		runtime.UnlockOSThread()
		runtime.LockOSThread()
		runtime.LockOSThread()
		runtime.UnlockOSThread()
		defer runtime.UnlockOSThread()
		thread := syscall.Gettid()
		next, stop := iter.Pull(func(yield func(int) bool) {
			for yield(syscall.Gettid()) {
			}
		})
		defer stop()
		for i := range 30 {
			ball <- <-ball + 1
			[]func(){runtime.Gosched, runtime.GC, func() { time.Sleep(time.Microsecond) }}[i%3]()
			inside, _ := next()
			cases.Check(syscall.Gettid() == thread && inside == thread, "a locked goroutine changed threads")
		}
	})
	fmt.Println(<-ball)
})

var _ = cases.Add("locked-thread-dies-with-its-goroutine", func() {
	for range 20 {
		var thread int
		together(1, func(int) {
			runtime.LockOSThread()
			thread = syscall.Gettid()
		})
		// The main thread cannot exit alone.
		until(func() bool { return thread == os.Getpid() || syscall.Tgkill(os.Getpid(), thread, 0) != nil })
		together(4, func(int) { cases.Check(syscall.Gettid() != thread, "the thread was used again") })
	}
	fmt.Println("ok")
})

func keepsCapabilities() uintptr {
	value, _, _ := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_GET_KEEPCAPS, 0, 0)
	return value
}

var _ = cases.Add("all-threads-syscall", func() {
	set := func(value uintptr) syscall.Errno {
		_, _, errno := syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_KEEPCAPS, value, 0)
		return errno
	}
	fmt.Println(set(0), set(7))

	read, write := blockingPipe()
	var stop atomic.Bool
	var waiting atomic.Int32
	waits := []func(){read, func() { spin(&stop) }, func() { until(stop.Load) }}
	go func() {
		until(func() bool { return int(waiting.Load()) == len(waits) })
		fmt.Println(set(1), syscall.Setuid(os.Geteuid()))
		stop.Store(true)
		write()
	}()
	together(len(waits), func(id int) {
		runtime.LockOSThread()
		waiting.Add(1)
		waits[id]()
		cases.Check(keepsCapabilities() == 1, "thread %d was left out", id)
	})
	fmt.Println(keepsCapabilities())
})

var _ = cases.Fatal("lock-inside-an-iterator", func() {
	next, _ := iter.Pull(func(yield func(int) bool) {
		runtime.LockOSThread()
		yield(1)
	})
	syscall.Dup2(cases.Must(syscall.Open(os.DevNull, syscall.O_WRONLY, 0)), 2) // stock's message has addresses
	fmt.Println("starting")
	next()
	fmt.Println("the lock was dropped")
})

var _ = cases.Fatal("thread-limit-below-the-count", func() {
	together(2, func(int) { syscall.Nanosleep(&syscall.Timespec{Nsec: 1e6}, nil) })
	debug.SetMaxThreads(1)
	fmt.Println("still running")
})
