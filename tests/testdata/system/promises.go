// Programs for the promises that only mote makes. The tests that start them hold the expectations.

package main

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
	"golang.org/x/sys/unix"
)

var garbage []byte

// everydayWork does all that must not start a thread.
func everydayWork() {
	step := func(name string) {
		cases.Check(status("Threads") == "1", "%s threads after %s", status("Threads"), name)
	}
	step("start-up")
	time.Sleep(time.Millisecond)
	<-time.After(time.Millisecond)
	step("sleeping")
	cases.Do(os.WriteFile("file", []byte("text"), 0o644))
	cases.Must(os.ReadFile("file"))
	step("file I/O")
	r, w := pipe()
	r.SetReadDeadline(time.Now().Add(time.Millisecond))
	r.Read(make([]byte, 1))
	r.Close()
	w.Close()
	step("waiting for a pipe")
	for range cases.Scale(50_000) {
		garbage = make([]byte, 1000)
	}
	runtime.GC()
	step("collections")
	runtime.LockOSThread()
	runtime.UnlockOSThread()
	runtime.GOMAXPROCS(0)
	step("asking about threads")
}

var _ = cases.Hidden("one-thread", everydayWork)

var _ = cases.Hidden("unshare-user", func() {
	everydayWork()
	before := cases.Must(os.Readlink("/proc/self/ns/user"))
	cases.Do(unix.Unshare(unix.CLONE_NEWUSER))
	cases.Check(cases.Must(os.Readlink("/proc/self/ns/user")) != before, "still in %s", before)
})

// The kernel lets only a process with one thread join these two kinds of namespace.
var _ = cases.Hidden("setns", func() {
	everydayWork()
	if len(os.Args) > 3 {
		runtime.LockOSThread()
	}
	for _, kind := range []string{"user", "mnt"} {
		target := "/proc/" + os.Args[2] + "/ns/" + kind
		want := cases.Must(os.Readlink(target))
		cases.Do(unix.Setns(cases.Must(unix.Open(target, unix.O_RDONLY, 0)), 0))
		cases.Check(cases.Must(os.Readlink("/proc/self/ns/"+kind)) == want, "not in %s", want)
	}
})

var _ = cases.Hidden("idle", func() {
	notify(syscall.SIGUSR1)
	r, w := pipe()
	go r.Read(make([]byte, 1))
	go time.Sleep(time.Hour)
	go waitOnChannel()
	time.Sleep(time.Millisecond)
	announceAndWait()
	fmt.Fprintln(w)
})
