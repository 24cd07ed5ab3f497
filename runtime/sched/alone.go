//go:build mote

// Doing without the monitor: before a program has a second thread, and where the kernel allows none, as after
// unshare(CLONE_NEWPID).
//
// The scheduler needs no thread to switch goroutines or wait for events. What it lacks is a way to interrupt, so
// a timer signal, the alarm, takes that place and ends the time slice. It does so in a blocked system call too: the
// kernel restarts that call when the handler's planted call returns, after the scheduler has had its turn.

package runtime

import (
	"internal/abi"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

var alarm struct {
	timer     int
	made, set bool
}

// setAlarm makes it ring after first nanoseconds, and then once every period.
//
//go:noinline
func setAlarm(first, period int64) (result int) {
	if !alarm.made {
		if alarm.timer = linux.NewTimer(linux.CLOCK_MONOTONIC, int(m0.procid), preemptSignal); alarm.timer < 0 {
			return alarm.timer
		}
		handleAllSignals()
	}
	alarm.made, alarm.set = true, true
	return linux.SetTimer(alarm.timer, first, period)
}

func dropAlarm() {
	if alarm.set {
		linux.SetTimer(alarm.timer, 0, 0)
		alarm.set = false
	}
}

func runAlone() {
	threads.alone = true
	if result := setAlarm(timeSlice, timeSlice); result < 0 {
		refused("timer_create or timer_settime", result, "cannot create a thread, nor a timer to do without one")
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
