//go:build mote

// Preemption.
//
// To get a goroutine's attention we set its stack guard so high that its next prologue calls newstack.
// A loop without calls also needs a signal, whose handler plants a call to asyncPreempt.
// Both ways lead to preempted, which finds out what was wanted: a stop of the world, or the P.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

// stackPreempt is a stack guard that every check fails.
const stackPreempt = ^uintptr(0) - 1024

const (
	preemptSignal = linux.SIGURG

	// preemptStack is room for asyncPreempt's registers and the nosplit calls that it makes.
	preemptStack = 512
)

func asyncPreempt()

// preempt asks pp's goroutine to enter the scheduler. The request may be lost, or hit the next goroutine,
// so callers repeat it until they have what they want.
func (pp *p) preempt(signal bool) {
	mp := pp.m
	if mp == nil {
		return
	}
	if gp := mp.curg; gp != nil {
		if atomic.Xchguintptr(&gp.stackguard0, stackPreempt) != stackPreempt {
			mp.unreachableSince = 0 // it has answered the last request
		}
		if signal && pp.inSyscall.Load() == 0 && !mp.preemptSignal.Load() {
			mp.sendPreemptSignal()
		}
	}
}

// patienceWithoutSignals is how long a loop without calls may hold up the program where tgkill is forbidden.
// Most goroutines make a call within microseconds, so most programs do without.
const patienceWithoutSignals = 2000 * millisecond

func (mp *m) sendPreemptSignal() {
	result := 0
	// A signal that is pending across exec would reach the new program.
	threads.lock.lock()
	if !mp.exited && godebug("asyncpreemptoff") != "1" {
		mp.preemptSignal.Store(true)
		result = linux.SignalThread(int(mp.procid), preemptSignal)
	}
	threads.lock.unlock()
	if result < 0 {
		mp.preemptSignal.Store(false)
		if now, since := nanotime(), mp.unreachableSince; since == 0 {
			mp.unreachableSince = now
		} else if now-since > patienceWithoutSignals {
			refused("tgkill", result, "cannot preempt a goroutine; GODEBUG=asyncpreemptoff=1 waits for it instead")
		}
	}
}

// answerPreemptSignal reports whether the signal came from the runtime. It acts on any, as two can merge.
//
//go:noinline
func answerPreemptSignal(mp *m, info *linux.Siginfo, ctx *linux.Context) bool {
	if alarm.set {
		endTimeSlice(mp, ctx)
	} else {
		preemptFromSignal(mp, ctx)
	}
	return mp.preemptSignal.swap(false) && info.FromTgkill() || alarm.made && info.FromTimer(alarm.timer)
}

// preemptFromSignal plants the call, if the interrupted code may be suspended where it is.
func preemptFromSignal(mp *m, ctx *linux.Context) {
	gp := mp.curg
	if gp == nil || gp.stackguard0 != stackPreempt {
		return // no one is asking this goroutine
	}
	if mp.locks != 0 || gp.status() != _Grunning || gp.syscallsp != 0 {
		return // the runtime is in the middle of something
	}
	if !gp.stack.contains(ctx.SP) || ctx.SP-gp.stack.lo < preemptStack {
		return // the thread is on another stack, or this one has no room
	}
	if lowPause && table.InBarrier(ctx.PC) {
		return // a cycle must not begin between a write barrier and its store
	}
	if fn := table.Find(ctx.PC); fn.Valid() && !fn.Is(table.NoPreempt) && !inlinedFromRuntime(fn.SiteAt(ctx.PC)) {
		plantCall(ctx, abi.FuncPCABIInternal(asyncPreempt))
	}
}

func inlinedFromRuntime(site table.Site) bool { return site.Inlined() && site.Hidden() }

// asyncPreempt2 is called by asyncPreempt, with the registers saved.
//
//go:nosplit
func asyncPreempt2() {
	gp := getg()
	if gp.status() == _Gsyscall { // see alone.go
		yieldInSyscall(gp)
		return
	}
	gp.interrupted = true
	mcall(preempted)
	gp.interrupted, gp.recheckStack = false, true
}

// preempted runs on the system stack when gp has answered a request, and does not return.
//
//go:noinline
func preempted(gp *g) {
	gp.stackguard0 = gp.stack.guard()
	if mp := gp.m; mp.locks == 0 {
		pauseIfStopping()
		if mp.p.sliceOver {
			mp.p.sliceOver, mp.p.overdue = false, true
			yield(gp)
		}
	}
	gogo(&gp.sched)
}
