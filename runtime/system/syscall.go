//go:build mote

// System calls made by the program.
//
// An M keeps its P through a system call, as most are short. If one lasts, the monitor takes the P away. That takes
// it two looks, so if it happens often it notes the kind of call. Until one of that kind returns without having slept, each gives up its P at once if goroutines wait for it.
//
// The call's arguments may be addresses in the stack, so nothing here may move it.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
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

// blockingCalls has a bit for each kind of call that is expected to block, by its number modulo 64.
var blockingCalls uint64

// blockingOften is the most calls from one that blocks to the next, such as a close and an open between two reads.
// With more, a wrong guess is likelier than a right one.
const blockingOften = 4

func expectToBlock(call uint8) { atomic.Or64(&blockingCalls, 1<<(call%64)) }

//go:noinline
func handOffEarly(c *systemCall) {
	if mp := getg().m; mp.curg.syscallsp != 0 && mp.p.hasQueue() && mp.p.retake(mp) {
		c.handedOff, c.sleeps = true, linux.Sleeps()
	}
}

// checkExpectation does not go by the clock: a long call may have kept a CPU busy, and more of those at once gain nothing.
//
//go:noinline
func checkExpectation(c *systemCall) {
	if linux.Sleeps() == c.sleeps {
		atomic.And64(&blockingCalls, ^(1 << (c.words[0] % 64)))
	}
}

// sleepInSyscall blocks the thread, and lets its P go to others if they need it.
//
//go:noinline
func sleepInSyscall(duration int64) {
	var never uint32
	entersyscall()
	linux.FutexWait(&never, 0, duration)
	exitsyscall()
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
	if lowPause {
		gp.scanFirst()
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
	gp.noteRunnable()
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
	case mp.lockedg == nil && !(mp.sleptInCall() && mp.relieveCaller()):
		mp.sleeps++
		mp.sleepIdle()
	}
	schedule()
}

// sleptInCall reports whether the thread has slept other than for want of a P. If its calls keep
// a CPU busy instead, so may those of the others, and taking their Ps would only start more at once.
func (mp *m) sleptInCall() bool {
	expected := mp.sleeps
	mp.sleeps = linux.Sleeps()
	return mp.sleeps > expected
}

// relieveCaller takes the P of an M that stays in one system call while it watches. That saves the monitor from
// waking a thread for the P, just after this one has gone to sleep.
func (mp *m) relieveCaller() bool {
	const mostTries = 4 // each costs a cache miss
	ps := allPs()
	for i, first := 0, int(cheaprandn(uint32(len(ps)))); i < min(len(ps), mostTries); i++ {
		if pp := ps[(first+i)%len(ps)]; pp.inSyscall.Load() != 0 {
			calls := atomic.Load(&pp.syscalls)
			if spin(staleTicks); atomic.Load(&pp.syscalls) == calls && pp.takeFromCaller(nil) {
				mp.acquirep(pp)
				return true
			}
		}
	}
	return false
}

// retake finds another use for a P whose M is in a system call, and reports whether it was still there.
func (pp *p) retake(from *m) bool {
	taken := pp.takeFromCaller(from)
	if taken {
		handoffp(pp)
	}
	return taken
}

// takeFromCaller takes the P only from the given M, unless that is nil.
func (pp *p) takeFromCaller(from *m) bool {
	sched.lock.lock()
	owner := pp.inSyscall.Load()
	taken := owner != 0 && (from == nil || owner == addressOf(from)) && pp.inSyscall.CompareAndSwap(owner, 0)
	if taken {
		sched.detached++
		pp.detach()
	}
	sched.lock.unlock()
	return taken
}
