//go:build mote

// Running goroutines where the kernel allows no second thread, as after unshare(CLONE_NEWPID).
//
// The scheduler needs no thread to switch goroutines or wait for events. What it lacks is the monitor, so
// a timer signal takes that place and ends each time slice. It does so in a blocked system call too: the
// kernel restarts that call when the handler's planted call returns, after the others have had a turn.

package runtime

import (
	"internal/abi"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

func runAlone() {
	threads.alone = true
	if linux.StartWallTimer(int(m0.procid), preemptSignal, timeSlice) < 0 {
		fatal("cannot create a thread, nor a timer to do without one")
	}
}

func endTimeSlice(mp *m, ctx *linux.Context) {
	gp := mp.curg
	if gp == nil || mp.p == nil {
		return
	}
	if gp.status() != _Gsyscall {
		mp.p.sliceOver, gp.stackguard0 = true, stackPreempt
		preemptFromSignal(mp, ctx)
	} else if atSyscallInstruction(ctx.PC) && mp.locks == 0 && gp.stack.contains(ctx.SP-preemptStack) {
		plantCall(ctx, abi.FuncPCABIInternal(asyncPreempt))
	}
}

// atSyscallInstruction reports whether the kernel is about to restart a call, or has given it up with EINTR.
func atSyscallInstruction(pc uintptr) bool {
	const syscall = 0x050f
	return table.Find(pc).Valid() && (*linux.At[uint16](pc) == syscall || *linux.At[uint16](pc - 2) == syscall)
}

// yieldInSyscall leaves syscallsp set, so the collector scans the stack from there and does not move it.
//
//go:nosplit
func yieldInSyscall(gp *g) {
	gp.m.p.inSyscall.Store(0)
	casgstatus(gp, _Gsyscall, _Grunning)
	gp.m.p.overdue = true
	mcall(yield)
	casgstatus(gp, _Grunning, _Gsyscall)
	gp.m.p.inSyscall.Store(uintptr(unsafe.Pointer(gp.m)))
}
