// Signals, as the documentation of os/signal describes them.

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

func raise(sig syscall.Signal) { cases.Do(syscall.Kill(os.Getpid(), sig)) }

func notify(signals ...os.Signal) chan os.Signal {
	c := make(chan os.Signal, 64)
	signal.Notify(c, signals...)
	return c
}

var _ = cases.Hidden("wait", announceAndWait)

// signalled sends sig to a child, and returns how the child ended and what it wrote to standard error.
func signalled(name string, sig syscall.Signal) (outcome error, stderr string) {
	var text strings.Builder
	cmd := self(name)
	cmd.Stderr = &text
	startAndAwaitLine(cmd)
	cases.Do(cmd.Process.Signal(sig))
	outcome = cmd.Wait()
	return outcome, text.String()
}

var _ = cases.Add("signals-that-end-a-program", func() {
	for _, sig := range []syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGILL, syscall.SIGTRAP,
		syscall.SIGABRT, syscall.SIGSTKFLT, syscall.SIGSYS, syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGFPE,
	} {
		outcome, stderr := signalled("wait", sig)
		headline, _, _ := strings.Cut(stderr, "\n")
		fmt.Printf("%v: %v, %q, dumps main: %t\n", sig, outcome, headline, strings.Contains(stderr, "\nmain.announceAndWait("))
	}
})

var _ = cases.Add("signals-without-effect", func() {
	for _, sig := range []syscall.Signal{
		syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGPIPE, syscall.SIGALRM, syscall.SIGCHLD, syscall.SIGCONT, syscall.SIGURG,
		syscall.SIGXCPU, syscall.SIGXFSZ, syscall.SIGVTALRM, syscall.SIGPROF, syscall.SIGWINCH, syscall.SIGIO, syscall.SIGPWR, 35, 64,
	} {
		raise(sig)
	}
	time.Sleep(5 * time.Millisecond)
	fmt.Println("alive")
})

func waitOnChannel() { <-make(chan int) }

func spinForever() {
	for {
	}
}

var _ = cases.Hidden("wait-with-company", func() {
	go waitOnChannel()
	go spinForever()
	for stacks := make([]byte, 1<<16); !strings.Contains(string(stacks), "[chan receive]"); time.Sleep(time.Millisecond) {
		runtime.Stack(stacks, true)
	}
	announceAndWait()
})

var _ = cases.Add("sigquit-dumps-every-goroutine", func() {
	outcome, stderr := signalled("wait-with-company", syscall.SIGQUIT)
	fmt.Println(outcome)
	for _, part := range []string{"SIGQUIT: quit", "[chan receive]", "\nmain.waitOnChannel(", "\nmain.announceAndWait(", "\ncreated by main."} {
		fmt.Printf("%q %t\n", part, strings.Contains(stderr, part))
	}
})

var _ = cases.Add("notify", func() {
	for _, sig := range []syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGPIPE,
		syscall.SIGCHLD, syscall.SIGWINCH, syscall.SIGTSTP, syscall.SIGABRT, 40, 64,
	} {
		first, second := notify(sig), notify(sig)
		for range 2 {
			raise(sig)
			fmt.Println(<-first, <-second)
		}
		signal.Stop(first)
		signal.Stop(second)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGUSR2)
	defer stop()
	raise(syscall.SIGUSR2)
	<-ctx.Done()
})

// A signal that has no effect must not lie in wait for a later Notify. Sent to this thread, it is handled at once.
var _ = cases.Add("signal-before-notify-is-dropped", func() {
	runtime.LockOSThread()
	cases.Do(syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGUSR1))
	c := notify(syscall.SIGUSR1, syscall.SIGUSR2)
	raise(syscall.SIGUSR2)
	fmt.Println(<-c)
})

func dieOf(sig syscall.Signal) {
	fmt.Println("about to get", sig)
	raise(sig)
	time.Sleep(time.Hour)
}

var _ = cases.Crash("stop-restores-the-default", func() {
	signal.Stop(notify(syscall.SIGTERM))
	dieOf(syscall.SIGTERM)
})

var _ = cases.Crash("reset-restores-the-default", func() {
	notify()
	signal.Reset()
	raise(syscall.SIGUSR1)
	dieOf(syscall.SIGHUP)
})

var _ = cases.Add("ignore", func() {
	signal.Ignore(syscall.SIGTERM)
	raise(syscall.SIGTERM)
	fmt.Println(signal.Ignored(syscall.SIGTERM), signal.Ignored(syscall.SIGUSR1))
	c := notify(syscall.SIGTERM)
	raise(syscall.SIGTERM)
	fmt.Println(<-c, signal.Ignored(syscall.SIGTERM))
})

var _ = cases.Add("notify-cancels-ignore", func() {
	for _, sig := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGURG, syscall.SIGTRAP} {
		signal.Ignore(sig)
		before := signal.Ignored(sig)
		signal.Stop(notify(sig))
		fmt.Println(sig, before, signal.Ignored(sig))
	}
})

var _ = cases.Hidden("survive-hangup", func() {
	raise(syscall.SIGHUP)
	raise(syscall.SIGINT)
	fmt.Println(signal.Ignored(syscall.SIGHUP), signal.Ignored(syscall.SIGINT))
	c := notify(syscall.SIGHUP)
	raise(syscall.SIGHUP)
	fmt.Println(<-c)
	signal.Reset(syscall.SIGHUP)
	raise(syscall.SIGHUP)
	time.Sleep(time.Millisecond)
})

var _ = cases.Add("ignored-by-the-parent", func() {
	signal.Ignore(syscall.SIGHUP, syscall.SIGINT)
	fmt.Printf("%s", cases.Must(self("survive-hangup").Output()))
})

var _ = cases.Add("awaited-signal-is-no-deadlock", func() {
	c := notify(syscall.SIGCHLD)
	cases.Do(exec.Command("sleep", "0.02").Start())
	fmt.Println(<-c)
})

var _ = cases.Add("signal-arrives-during-a-blocking-read", func() {
	var fds [2]int
	cases.Do(syscall.Pipe(fds[:]))
	c := notify(syscall.SIGCHLD)
	go func() { <-c; syscall.Close(fds[1]) }()
	cases.Do(exec.Command("sleep", "0.02").Start())
	fmt.Println(syscall.Read(fds[0], make([]byte, 1)))
})

var _ = cases.Add("faults-still-panic-after-notify", func() {
	notify()
	var p *int
	cases.Try("nil", func() { *p = 1 })
})

var _ = cases.Hidden("write-to-broken-pipe", func() {
	switch os.Args[2] {
	case "notify":
		notify(syscall.SIGPIPE)
	case "ignore":
		signal.Ignore(syscall.SIGPIPE)
	}
	_, err := os.NewFile(3, "other").WriteString("x")
	fmt.Fprintln(os.Stderr, err)
	_, err = fmt.Println("x")
	fmt.Fprintln(os.Stderr, err)
})

var _ = cases.Add("sigpipe", func() {
	r, w := pipe()
	r.Close()
	for _, handling := range []string{"default", "notify", "ignore"} {
		cmd := self("write-to-broken-pipe", handling)
		cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = w, os.Stdout, []*os.File{w}
		fmt.Println(handling, cmd.Run())
	}
})

var _ = cases.Hidden("preemption-is-invisible", func() {
	c := notify()
	var stop atomic.Bool
	for range runtime.GOMAXPROCS(0) + 1 {
		go func() {
			for !stop.Load() {
			}
		}()
	}
	for range 3 {
		time.Sleep(time.Millisecond)
		runtime.GC()
	}
	stop.Store(true)
	raise(syscall.SIGUSR1)
	fmt.Println(<-c)
	raise(syscall.SIGURG)
	fmt.Println(<-c)
})
