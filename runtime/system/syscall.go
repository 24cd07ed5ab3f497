//go:build mote

// System calls made by the program.
//
// An M keeps its P through a system call, as most are short. If one lasts, the monitor takes the P away.
// The call's arguments may be addresses in the stack, so nothing here may move it.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

// exitsyscallHook is what exitsyscall needs once there are threads.
var exitsyscallHook func(kept bool)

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
		exitsyscallHook(kept)
	}
	gp.syscallsp = 0
}

//go:nosplit
func exitsyscallSlow(kept bool) {
	if kept {
		systemstack(pauseIfStopping)
	} else {
		mcall(returnWithoutP)
	}
}

func returnWithoutP(gp *g) {
	mp := gp.m
	mp.p = nil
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

// allThreads is the system call that every thread is to make in its signal handler.
var allThreads struct {
	args    [7]uintptr
	result  int
	target  atomic.Pointer[m]
	differs bool
}

const allThreadsSignal linux.Signal = 33 // the one that C libraries keep for this purpose

//go:linkname syscall_doAllThreadsSyscall syscall.runtime_doAllThreadsSyscall
//go:uintptrescapes
func syscall_doAllThreadsSyscall(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, errno uintptr) {
	const maxErrno = 4095
	var result int
	stopTheWorld(func() {
		threads.lock.lock()
		result = linux.Syscall(trap, a1, a2, a3, a4, a5, a6)
		if result >= 0 || result < -maxErrno {
			allThreads.args, allThreads.result = [...]uintptr{trap, a1, a2, a3, a4, a5, a6}, result
			repeatOnOtherThreads()
		}
		threads.lock.unlock()
	})
	if -maxErrno <= result && result < 0 {
		return ^uintptr(0), 0, uintptr(-result)
	}
	return uintptr(result), 0, 0
}

func repeatOnOtherThreads() {
	signals.onAllThreads = repeatSyscall
	for mp := sched.allm; mp != nil; mp = mp.alllink {
		if mp == getg().m || mp.exited {
			continue
		}
		installHandler(allThreadsSignal)
		allThreads.target.Store(mp)
		linux.SignalThread(int(mp.procid), allThreadsSignal)
		for wait := backoff(0); allThreads.target.Load() != nil; {
			wait.step()
		}
	}
	if allThreads.differs {
		fatal("AllThreadsSyscall6 results differ between threads; runtime corrupted")
	}
}

func repeatSyscall(mp *m) {
	if allThreads.target.Load() == mp {
		a := &allThreads.args
		if linux.Syscall(a[0], a[1], a[2], a[3], a[4], a[5], a[6]) != allThreads.result {
			allThreads.differs = true
		}
		allThreads.target.Store(nil)
	}
}

// The child of a fork shares our memory until it execs, so no handler of ours may run in it.
//
//go:linkname syscall_BeforeFork syscall.runtime_BeforeFork
func syscall_BeforeFork() {
	mp := acquirem()
	handleAllSignals()
	mp.forkMask = linux.Mask(linux.SIG_SETMASK, linux.AllSignals)
}

//go:linkname syscall_AfterFork syscall.runtime_AfterFork
//go:nosplit
func syscall_AfterFork() {
	mp := getg().m
	linux.Mask(linux.SIG_SETMASK, mp.forkMask)
	releasem(mp)
}

//go:linkname syscall_AfterForkInChild syscall.runtime_AfterForkInChild
//go:nosplit
func syscall_AfterForkInChild() {
	var byDefault linux.Sigaction
	for sig := linux.Signal(1); sig <= linux.LastSignal; sig++ {
		if signals.handled.Has(sig) {
			linux.SetAction(sig, &byDefault)
		}
	}
	linux.Mask(linux.SIG_SETMASK, getg().m.forkMask|signals.inherited)
}

//go:linkname syscall_BeforeExec syscall.runtime_BeforeExec
func syscall_BeforeExec() {
	handleAllSignals()
	threads.lock.lock()
	getg().m.forkMask = linux.Mask(linux.SIG_BLOCK, signals.inherited)
}

//go:linkname syscall_AfterExec syscall.runtime_AfterExec
func syscall_AfterExec() {
	linux.Mask(linux.SIG_SETMASK, getg().m.forkMask)
	threads.lock.unlock()
}
