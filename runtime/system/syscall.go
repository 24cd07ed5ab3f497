//go:build mote

// System calls made by the program.
//
// An M keeps its P through a system call, as most are short. If one lasts, the monitor takes the P away.
// The call's arguments may be addresses in the stack, so nothing here may move it.

package runtime

import (
	"internal/runtime/sys"
	"unsafe"
)

//go:linkname entersyscall
//go:nosplit
func entersyscall() {
	gp := getg()
	gp.syscallpc, gp.syscallsp = sys.GetCallerPC(), sys.GetCallerSP()
	casgstatus(gp, _Grunning, _Gsyscall)
	pp := gp.m.p
	pp.syscalls++
	*(**m)(unsafe.Pointer(&pp.inSyscall)) = gp.m // a plain store: whoever looks for it looks again
}

//go:linkname exitsyscall
//go:nosplit
func exitsyscall() {
	gp := getg()
	casgstatus(gp, _Gsyscall, _Grunning)
	kept := gp.m.p.inSyscall.CompareAndSwap(uintptr(unsafe.Pointer(gp.m)), 0)
	if !kept || world.stopping.Load() {
		exitsyscallSlow(kept)
	}
	gp.syscallsp = 0
}

//go:nosplit
//go:noinline
func exitsyscallSlow(kept bool) {
	if kept {
		systemstack(pauseIfStopping)
	} else {
		mcall(returnWithoutP)
	}
}

// returnWithoutP runs gp on an idle P, or else queues it and puts the M to sleep.
func returnWithoutP(gp *g) {
	mp := gp.m
	mp.p = nil // retake left this, for exitsyscall to look at
	casgstatus(gp, _Grunning, _Grunnable)
	dropg(gp)

	sched.lock.lock()
	sched.detached--
	pp := takeIdleP()
	if pp == nil {
		sched.runq.push(gp)
	}
	sched.lock.unlock()

	switch {
	case pp != nil:
		mp.acquirep(pp)
		execute(gp)
	case mp.lockedg == nil:
		mp.sleepIdle()
	}
	schedule()
}

// retake takes a P from an M that is in a system call, and reports whether it was still there.
func (pp *p) retake() bool {
	sched.lock.lock()
	owner := pp.inSyscall.Load()
	taken := owner != 0 && pp.inSyscall.CompareAndSwap(owner, 0)
	if taken {
		sched.detached++
		pp.m = nil
		pp.active.Store(false)
	}
	sched.lock.unlock()
	if taken {
		handoffp(pp)
	}
	return taken
}
