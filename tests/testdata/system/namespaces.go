// What a locked thread does to itself stays with that thread. The tests run these as root of a user namespace.

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
	"golang.org/x/sys/unix"
)

func namespace(kind string) string { return cases.Must(os.Readlink("/proc/thread-self/ns/" + kind)) }

// onManyThreads calls check from goroutines that block, and so cannot share a thread.
func onManyThreads(check func()) {
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			syscall.Nanosleep(&syscall.Timespec{Nsec: 20e6}, nil)
			check()
		})
	}
	wg.Wait()
}

var threadStarters = map[string]func(){
	"nothing":   func() {},
	"goroutine": func() { onManyThreads(func() {}) },
	"command":   func() { cases.Must(exec.Command("true").Output()) },
	"signal":    func() { notify(syscall.SIGUSR1) },
	"deadline": func() {
		_, cancel := context.WithTimeout(context.Background(), time.Minute)
		cancel()
	},
	"finalizer": func() {
		done := make(chan bool)
		runtime.SetFinalizer(new([4]*int), func(*[4]*int) { close(done) })
		runtime.GC()
		<-done
	},
}

// Its arguments are how often to lock beforehand, and what to do inside.
var _ = cases.Hidden("visit-a-namespace", func() {
	for range len(os.Args[2]) {
		runtime.LockOSThread()
		runtime.UnlockOSThread()
	}
	home, door := namespace("net"), cases.Must(unix.Open("/proc/thread-self/ns/net", unix.O_RDONLY, 0))
	runtime.LockOSThread()
	cases.Do(unix.Unshare(unix.CLONE_NEWNET))
	threadStarters[os.Args[3]]()
	cases.Check(namespace("net") != home, "the locked goroutine has left its thread")
	cases.Do(unix.Setns(door, 0))
	runtime.UnlockOSThread()
	onManyThreads(func() { cases.Check(namespace("net") == home, "a goroutine ran in the abandoned namespace") })
})

// Its argument is a series of steps: lock, unlock, start goroutines, or unshare the user, PID or network namespace, or the first two.
var _ = cases.Hidden("unshare-in-steps", func() {
	locked, shared := false, namespace("net")
	for _, step := range os.Args[2] {
		switch step {
		case 'L':
			runtime.LockOSThread()
			locked = true
		case 'U':
			runtime.UnlockOSThread()
			locked = false
		case 'g':
			thread, user := unix.Gettid(), namespace("user")
			onManyThreads(func() {
				cases.Check(!locked || unix.Gettid() != thread, "a goroutine ran on the locked thread")
				cases.Check(namespace("user") == user && namespace("net") == shared, "a goroutine is in the wrong namespace")
			})
			if locked {
				cases.Do(syscall.Nanosleep(&syscall.Timespec{Nsec: 30e6}, nil))
			}
		default:
			const user, pid = unix.CLONE_NEWUSER, unix.CLONE_NEWPID
			cases.Do(unix.Unshare(map[rune]int{'u': user, 'p': pid, 'n': unix.CLONE_NEWNET, 'b': user | pid}[step]))
			if !locked {
				shared = namespace("net")
			}
		}
	}
	fmt.Println("ok")
})
