package main

// Descriptors that block, break, or are closed while in use.

import (
	"bytes"
	"io"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"github.com/mote/mote/tests/internal/cases"
)

// writeBroken writes to a pipe that has no reader, as descriptor fd.
func writeBroken(f *os.File) {
	r, w := rawPipe(0)
	syscall.Close(r)
	cases.Do(syscall.Dup3(w, int(f.Fd()), 0))
	println("writing")
	_, err := f.WriteString("x")
	println(err.Error())
}

var _ = cases.Crash("sigpipe", func() { writeBroken(os.Stdout) })
var _ = cases.Add("epipe", func() { writeBroken(os.Stdin) })

var _ = cases.Add("sigpipe-ignored", func() {
	signal.Ignore(syscall.SIGPIPE)
	writeBroken(os.Stdout)
})

var _ = cases.Add("sigpipe-handled", func() {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGPIPE, os.Interrupt)
	writeBroken(os.Stdout)
	println((<-caught).String())
})

// dropRestart makes a signal interrupt system calls, which Go's handlers otherwise have restarted.
func dropRestart(sig syscall.Signal) {
	const restart = 0x10000000
	var action struct{ handler, flags, restorer, mask uint64 }
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig), 0, uintptr(unsafe.Pointer(&action)), 8, 0, 0)
	action.flags &^= restart
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&action)), 0, 8, 0, 0)
}

var _ = cases.Add("interrupted", func() {
	runtime.LockOSThread()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR1)
	dropRestart(syscall.SIGUSR1)
	thread := syscall.Gettid()
	interruptThen := func(finish func()) {
		for range 5 {
			time.Sleep(time.Millisecond)
			syscall.Tgkill(os.Getpid(), thread, syscall.SIGUSR1)
		}
		finish()
	}
	for _, flags := range []int{0, syscall.O_NONBLOCK} {
		in, out := rawPipe(flags)
		r, w := os.NewFile(uintptr(in), "r"), os.NewFile(uintptr(out), "w")
		go interruptThen(func() { w.WriteString("late") })
		show(r.Read(make([]byte, 9)))
		go interruptThen(func() { io.Copy(io.Discard, r) })
		show(w.Write(make([]byte, 1<<20)))
		w.Close()
	}
	cases.Do(syscall.Mkfifo("fifo", 0o600))
	go interruptThen(func() { os.WriteFile("fifo", []byte("opened"), 0) })
	show(os.ReadFile("fifo"))
})

// The program starts again with both ends of one non-blocking pipe as its input and output.
var _ = cases.Add("inherited-nonblocking", func() {
	r, w := rawPipe(syscall.O_NONBLOCK)
	cases.Do(syscall.Dup3(r, 0, 0))
	cases.Do(syscall.Dup3(w, 1, 0))
	syscall.Close(w)
	cases.Do(syscall.Exec(os.Args[0], []string{os.Args[0], "loop-back"}, os.Environ()))
})

var _ = cases.Hidden("loop-back", func() {
	data := bytes.Repeat([]byte("0123456"), 100_000)
	go func() {
		pause()
		cases.Must(os.Stdout.Write(data))
		os.Stdout.Close()
	}()
	println(bytes.Equal(cases.Must(io.ReadAll(os.Stdin)), data))
	flags, _, _ := syscall.Syscall(syscall.SYS_FCNTL, os.Stdin.Fd(), syscall.F_GETFL, 0)
	println(flags&syscall.O_NONBLOCK != 0)
})

var _ = cases.Add("socket-timeout", func() {
	ends := cases.Must(syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0))
	cases.Do(syscall.SetsockoptTimeval(ends[0], syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &syscall.Timeval{Usec: 1000}))
	r, w := os.NewFile(uintptr(ends[0]), "r"), os.NewFile(uintptr(ends[1]), "w")
	show(r.Read(make([]byte, 1)))
	show(w.Write(nil)) // an empty datagram
	show(r.Read(make([]byte, 1)))
})

var _ = cases.Add("whole-writes", func() {
	const writers, size = 4, 200_000 // more than a pipe holds
	r, w := pipe()
	for i := range writers {
		go w.Write(bytes.Repeat([]byte{byte(i)}, size))
	}
	for range writers {
		piece := make([]byte, size)
		cases.Must(io.ReadFull(r, piece))
		show(bytes.Count(piece, piece[:1]))
	}
})

var _ = cases.Add("close-interrupts", func() {
	cases.Do(syscall.Mkfifo("fifo", 0o600))
	results := make(chan error)
	for _, size := range []int{0, 1 << 20} {
		f := cases.Must(os.OpenFile("fifo", os.O_RDWR, 0))
		for range 3 {
			if size == 0 {
				go func() { results <- failure(f.Read(make([]byte, 1))) }()
			} else {
				go func() { results <- failure(f.Write(make([]byte, size))) }()
			}
		}
		pause()
		show(f.Close())
		// With the descriptor gone, the FIFO has no reader.
		show(failure(os.OpenFile("fifo", os.O_WRONLY|syscall.O_NONBLOCK, 0)))
		show(<-results, <-results, <-results)
	}
})

// No write may land in the file that next gets the descriptor's number.
var _ = cases.Add("close-races", func() {
	for range 200 {
		f := cases.Must(os.Create("first"))
		var group sync.WaitGroup
		closes := make(chan error, 3)
		for range 3 {
			group.Go(func() {
				for range 5 {
					f.WriteString("x")
				}
				closes <- f.Close()
			})
		}
		succeeded := 0
		for range 3 {
			if <-closes == nil {
				succeeded++
			}
			defer cases.Must(os.OpenFile("second", os.O_CREATE|os.O_WRONLY, 0o600)).Close()
		}
		group.Wait()
		cases.Check(succeeded == 1, "%d calls of Close succeeded", succeeded)
	}
	show(os.ReadFile("second"))
})

var _ = cases.Add("no-leaks", func() {
	exercise := func() int {
		r, w := pipe()
		go func() {
			pause()
			r.Close()
		}()
		r.Read(make([]byte, 1))
		w.Close()
		os.ReadFile(".")
		os.WriteFile("/dev/full", []byte("x"), 0)
		return len(cases.Must(os.ReadDir("/proc/self/fd")))
	}
	// The other goroutine's Close may still be under way, which makes for a descriptor or two.
	before, after := exercise(), 0
	for range 10 {
		after = exercise()
	}
	show(after <= before+2)
})

var _ = cases.Add("lost-files", func() {
	cases.Do(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 40, Max: 40}))
	kept := *cases.Must(os.Create("kept")) // only a copy of the File remains
	for range 200 {
		for attempt := 0; failure(os.Open("kept")) != nil; attempt++ {
			cases.Check(attempt < 1000, "lost files are never closed")
			runtime.GC()
			pause()
		}
	}
	show(kept.WriteString("still open"))
	var held []*os.File
	for len(held) < 50 {
		f, _ := os.Open("kept")
		held = append(held, f)
	}
	show(held[49] == nil)
})
