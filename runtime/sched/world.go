//go:build mote

// Stopping the world.
//
// To stop the world, one M sets world.stopping and waits for every other P to be inactive or in a system
// call. An M does the reverse: it makes its P active, or leaves the call, and then reads world.stopping.
// So at least one sees the other. A paused M keeps its P and its goroutine, and helps with the collection.

package runtime

import (
	"internal/runtime/atomic"

	"github.com/mote/mote/runtime/system/linux"
)

var world struct {
	stopping flag
	sleepers atomic.Int32
	events   uint32 // counts changes to stopping and errand
	stopper  *g     // the goroutine that stopped it, if any
	errand   func() // for paused Ms to do
}

// A stopReason sorts stops for the metrics.
type stopReason uint8

const (
	collection stopReason = iota
	otherReason
)

// stopTheWorld calls fn on the system stack while no other goroutine runs. The caller holds no lock.
func stopTheWorld(fn func()) { stopTheWorldFor(otherReason, fn) }

func stopTheWorldFor(reason stopReason, fn func()) {
	for {
		mp := acquirem()
		if !world.stopping.swap(true) {
			systemstack(func() {
				if hasMetrics {
					timeStop(reason, fn)
				} else {
					stopOthers()
					fn()
				}
				world.stopping.Store(false)
				announce()
				if lowPause {
					scanOwnGoroutine()
				}
			})
			releasem(mp)
			KeepAlive(fn) // a collection scans this frame, and has to find what fn captured
			return
		}
		releasem(mp)
		systemstack(pauseIfStopping)
	}
}

func stopOthers() {
	mp := getg().m
	if threads.started {
		gather(mp.p)
	}
	world.stopper = mp.curg
}

// gather waits until every P but self is quiet. Most goroutines make a call at once, which spares the signal.
//
//go:noinline
func gather(self *p) {
	if lowPause && gatherBriskly(self) {
		return
	}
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
		must("futex", linux.FutexWake(&world.events))
	}
}

// pauseIfStopping waits out a stop of the world, on the system stack of an M with a P.
func pauseIfStopping() {
	for world.stopping.Load() {
		pp := getg().m.p
		pp.active.Store(false)
		if lowPause {
			spinThroughStop()
		}
		for seen := atomic.Load(&world.events); world.stopping.Load(); seen = awaitEvent(seen) {
			if errand := world.errand; errand != nil {
				errand()
			}
		}
		pp.active.Store(true)
	}
	if lowPause {
		scanOwnGoroutine()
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
		must("futex", linux.FutexWait(&world.events, seen, forever))
		world.sleepers.Add(-1)
	}
	return atomic.Load(&world.events)
}

// freezeTheWorld is for a crash: it tries to stop the other goroutines, so that their stacks can be printed.
// It takes no lock for granted, and gives up on those that do not answer.
//
//go:noinline
func freezeTheWorld() {
	const attempts = 20
	world.stopping.Store(true)
	for try := 0; try < attempts && preemptOthers(getg().m.p, threads.lock.held == 0); try++ {
		linux.Sleep(500 * microsecond)
	}
}
