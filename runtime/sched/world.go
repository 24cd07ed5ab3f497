//go:build mote

// Preemption, and stopping the world.
//
// To get a goroutine's attention we set its stack guard so high that its next prologue calls newstack.
// A loop without calls also needs a signal, whose handler plants a call to asyncPreempt.
//
// To stop the world, one M sets world.stopping and waits for every other P to be inactive or in a system
// call. An M does the reverse: it makes its P active, or leaves the call, and then reads world.stopping.
// So at least one sees the other. A paused M keeps its P and its goroutine, and helps with the collection.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

var world struct {
	stopping flag
	sleepers atomic.Int32
	events   uint32 // counts changes to stopping and errand
	stopper  *g     // the goroutine that stopped it, if any
	errand   func() // for paused Ms to do
}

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
		atomic.Storeuintptr(&gp.stackguard0, stackPreempt)
		if signal && pp.inSyscall.Load() == 0 && !mp.preemptSignal.Load() {
			mp.sendPreemptSignal()
		}
	}
}

func (mp *m) sendPreemptSignal() {
	// A signal that is pending across exec would reach the new program.
	threads.lock.lock()
	if !mp.exited && godebug("asyncpreemptoff") != "1" {
		mp.preemptSignal.Store(true)
		linux.SignalThread(int(mp.procid), preemptSignal)
	}
	threads.lock.unlock()
}

// preemptFromSignal plants the call, if the interrupted code may be suspended where it is.
func preemptFromSignal(mp *m, ctx *linux.Context) {
	gp := mp.curg
	if gp == nil || gp.stackguard0 != stackPreempt || mp.locks != 0 || gp.status() != _Grunning || gp.syscallsp != 0 {
		return
	}
	if !gp.stack.contains(ctx.SP) || ctx.SP-gp.stack.lo < preemptStack {
		return
	}
	if fn := table.Find(ctx.PC); fn.Valid() && !fn.Is(table.NoPreempt) && !inlinedFromRuntime(fn.SiteAt(ctx.PC)) {
		plantCall(ctx, abi.FuncPCABIInternal(asyncPreempt))
	}
}

func inlinedFromRuntime(site table.Site) bool { return site.Inlined() && site.Hidden() }

//go:nosplit
func asyncPreempt2() {
	gp := getg()
	if gp.status() == _Gsyscall {
		yieldInSyscall(gp)
		return
	}
	gp.interrupted = true
	mcall(preempted)
	gp.interrupted = false
}

// preempted runs on the system stack when gp has answered a request, and does not return.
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

// stopTheWorld calls fn on the system stack while no other goroutine runs. The caller holds no lock.
func stopTheWorld(fn func()) {
	for {
		mp := acquirem()
		if !world.stopping.swap(true) {
			systemstack(func() {
				if threads.started {
					threads.gather(mp.p)
				}
				world.stopper = mp.curg
				fn()
				world.stopping.Store(false)
				announce()
			})
			releasem(mp)
			KeepAlive(fn) // a collection scans this frame, and has to find what fn captured
			return
		}
		releasem(mp)
		systemstack(pauseIfStopping)
	}
}

// gather waits until every P but self is quiet. Most goroutines make a call at once, which spares the signal.
func gather(self *p) {
	for wait := backoff(0); preemptOthers(self, wait >= backoffSpins); {
		wait.step()
	}
}

// preemptOthers asks every running P but self to stop, and reports whether there was one.
func preemptOthers(self *p, signal bool) (running bool) {
	for _, pp := range allPs() {
		if pp != self && pp.running() {
			pp.preempt(signal)
			running = true
		}
	}
	return running
}

// running reads inSyscall first: a P that is taken from a system call turns inactive before it changes hands.
func (pp *p) running() bool { return pp.inSyscall.Load() == 0 && pp.active.Load() }

// announce wakes the paused Ms to look at the world again.
func announce() {
	atomic.Xadd(&world.events, 1)
	if world.sleepers.Load() != 0 {
		linux.FutexWake(&world.events)
	}
}

// pauseIfStopping waits out a stop of the world, on the system stack of an M with a P.
func pauseIfStopping() {
	for world.stopping.Load() {
		pp := getg().m.p
		pp.active.Store(false)
		for seen := atomic.Load(&world.events); world.stopping.Load(); seen = awaitEvent(seen) {
			if errand := world.errand; errand != nil {
				errand()
			}
		}
		pp.active.Store(true)
	}
}

// awaitEvent spins before it sleeps, as a small collection is over sooner than a thread can be woken.
func awaitEvent(seen uint32) uint32 {
	for wait := backoff(0); atomic.Load(&world.events) == seen; {
		if wait < backoffSpins+backoffYields-1 {
			wait.step()
			continue
		}
		world.sleepers.Add(1)
		linux.FutexWait(&world.events, seen, forever)
		world.sleepers.Add(-1)
	}
	return atomic.Load(&world.events)
}

// freezeTheWorld is for a crash: it tries to stop the other goroutines, so that their stacks can be printed.
// It takes no lock for granted, and gives up on those that do not answer.
func freezeTheWorld() {
	const attempts = 20
	world.stopping.Store(true)
	for try := 0; try < attempts && preemptOthers(getg().m.p, threads.lock.held == 0); try++ {
		linux.Sleep(500 * microsecond)
	}
}
