// Crashes has a case for each sort of crash report. Standard output gets the copy that SetCrashOutput makes.
// The second argument is for SetTraceback.
package main

import (
	"context"
	"crypto/fips140"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == "in-init" {
		prepare()
		panic("early")
	} else if len(os.Args) > 1 && os.Args[1] == "fatal-in-init" {
		prepare()
		new(sync.Mutex).Unlock()
	}
}

func main() {
	if len(os.Args) > 1 {
		prepare()
	}
	cases.Main()
}

func prepare() {
	cases.Do(syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}))
	cases.Do(debug.SetCrashOutput(os.Stdout, debug.CrashOptions{}))
	if len(os.Args) > 2 {
		debug.SetTraceback(os.Args[2])
	}
	runtime.GOMAXPROCS(1)
	go bystander(make(chan int))
	for range 10 {
		runtime.Gosched()
	}
}

//go:noinline
func bystander(c chan int) { <-c }

var nowhere *int

func store(p *int) { *p = 1 }

var (
	_ = cases.Crash("in-init", nil)
	_ = cases.Crash("fatal-in-init", nil)
	_ = cases.Crash("panic", func() { panic(errors.New("two\nlines")) })
	_ = cases.Crash("nil", func() { store(nowhere) })
	_ = cases.Crash("index", func() { _ = os.Args[len(os.Args)] })
	_ = cases.Crash("unlock", func() { new(sync.Mutex).Unlock() })
	_ = cases.Crash("deadlock", func() { select {} })
	_ = cases.Crash("quit", func() { raise(syscall.SIGQUIT) })
	_ = cases.Crash("illegal", func() { raise(syscall.SIGILL) })
	_ = cases.Crash("sent-segv", func() { raise(syscall.SIGSEGV) })
)

func raise(sig syscall.Signal) {
	runtime.LockOSThread()
	syscall.RawSyscall(syscall.SYS_TGKILL, uintptr(syscall.Getpid()), uintptr(syscall.Gettid()), uintptr(sig))
}

var _ = cases.Crash("nil-in-goroutine", func() {
	go store(nowhere)
	select {}
})

// The report of a fault must follow the goroutine to another thread.
var _ = cases.Crash("nil-then-move", func() {
	defer func() {
		taken := make(chan int)
		go func() {
			runtime.LockOSThread()
			close(taken)
			bystander(nil)
		}()
		<-taken
		time.Sleep(time.Millisecond)
	}()
	store(nowhere)
})

var _ = cases.Crash("wild-address", func() {
	cases.Must(syscall.Mmap(-1, 0, 4096, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE))[0] = 1
})

var _ = cases.Crash("unlock-under-panic", func() {
	defer new(sync.Mutex).Unlock()
	defer func() { panic(recover()) }()
	panic("first")
})

var _ = cases.Crash("unstarted", func() {
	go bystander(nil)
	panic("before it runs")
})

var _ = cases.Crash("labels", func() {
	pprof.Do(context.Background(), pprof.Labels("path", "/a_b.1", "two words", "é\n"), func(context.Context) { panic("labelled") })
})

// The report shows the goroutines of the bubble at any level.
var _ = cases.Crash("bubble-deadlock", func() {
	testing.Main(nil, []testing.InternalTest{{Name: "Test", F: func(t *testing.T) {
		synctest.Test(t, func(*testing.T) { go bystander(make(chan int)) })
	}}}, nil, nil)
})

//go:noinline
func endless(n int) int { return endless(n+1) + 1 }

var _ = cases.Crash("overflow", func() {
	debug.SetMaxStack(1 << 20)
	endless(0)
})

var _ = cases.Hidden("settings", func() { panic(fmt.Sprint(os.Environ(), fips140.Enabled())) })

var _ = cases.Hidden("long-wait", func() {
	runtime.GC()
	runtime.GC() // stock Go dates a wait from the collection before the one that finds it
	time.Sleep(time.Minute + time.Second)
	panic("late")
})
