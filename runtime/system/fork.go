//go:build mote

// What package syscall calls around fork and exec.
//
// The child of a fork shares our memory and stack until it execs. So no handler of ours may run in it, and it must not
// grow the stack. A new program gets the signal mask of the thread that starts it, so boot's has to go first.

package runtime

import (
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/system/linux"
)

//go:linkname syscall_BeforeFork syscall.runtime_BeforeFork
func syscall_BeforeFork() {
	mp := acquirem()
	handleAllSignals()
	mp.forkMask = sigprocmask(linux.SIG_SETMASK, linux.AllSignals)
}

//go:linkname syscall_AfterFork syscall.runtime_AfterFork
//go:nosplit
func syscall_AfterFork() {
	mp := getg().m
	sigprocmask(linux.SIG_SETMASK, mp.forkMask)
	releasem(mp)
}

// The child cannot report a failure, but the same calls have just worked for its parent.
//
//go:linkname syscall_AfterForkInChild syscall.runtime_AfterForkInChild
//go:nosplit
func syscall_AfterForkInChild() {
	var byDefault linux.Sigaction
	for sig := linux.Signal(1); sig <= linux.LastSignal; sig++ {
		if signals.handled.Has(sig) {
			linux.SetAction(sig, &byDefault)
		}
	}
	linux.Mask(linux.SIG_SETMASK, getg().m.forkMask)
}

//go:linkname syscall_BeforeExec syscall.runtime_BeforeExec
func syscall_BeforeExec() {
	handleAllSignals()
	threads.lock.lock() // keeps new threads and preemption signals away from the exec
}

//go:linkname syscall_AfterExec syscall.runtime_AfterExec
func syscall_AfterExec() { threads.lock.unlock() }
