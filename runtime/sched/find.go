//go:build mote

// Finding the next goroutine: in the P's own queue, the global one, timers and the network, and then on other Ps.

package runtime

import "github.com/mote/mote/runtime/sched/runq"

// findRunnable returns a goroutine for mp to run, and blocks until there is one. mp has a P, before
// and after, though perhaps not the same.
func findRunnable(mp *m) *g {
	for {
		if mp.lockedg != nil && threads.started {
			return mp.awaitLockedG()
		}
		if mp.p.overdue && mp.picked == nil && collectIfQuiet() {
			continue // which may have started threads
		}
		gp := mp.findWork()
		if gp == nil {
			if lowPause && inCycle() && mp.collectWhileIdle() {
				continue
			}
			if !collectIfQuiet() {
				mp.idle()
			}
			continue
		}
		mp.stopSearching()
		if sched.idleCount.Load() != 0 && (mp.p.runq.Len() != 0 || sched.runq.size != 0 || timerNeedsLookout()) {
			wakep()
		}
		if gp.lockedm == nil || gp.lockedm == mp {
			return gp
		}
		gp.lockedm.handOver(mp.releasep()) // only that thread may run it
		mp.sleepIdle()
	}
}

// findWork looks in the cheapest places first, and returns nil if mp should go idle.
func (mp *m) findWork() *g {
	if gp := mp.picked; gp != nil {
		mp.picked = nil
		return gp
	}
	pauseIfStopping()
	pp := mp.p
	if pp.retired() {
		return nil
	}
	if pp.mustLookAround() {
		if gp := pp.lookAround(); gp != nil {
			return gp
		}
	}
	if gp := pp.takeAny(); gp != nil {
		return gp
	}
	runDueTimers()
	if pp.runq.Len() == 0 && sched.lookout == nil { // a lookout polls for everyone
		pp.pollNetwork()
	}
	if gp := pp.take(); gp != nil {
		return gp
	}
	if lowPause && inCycle() && findBacklog() == nil {
		return nil // the time that a search would spin away is better spent on the collection
	}
	return mp.search()
}

// lookAroundEvery is how many switches a P makes, at most, between looks beyond its own queue.
const lookAroundEvery = 32

//go:nosplit
func (pp *p) mustLookAround() bool { return pp.tick%lookAroundEvery == 0 || pp.overdue }

// lookAround keeps a P that always has work of its own from starving the work that belongs to none.
func (pp *p) lookAround() *g {
	runDueTimers()
	if pp.overdue {
		pp.overdue = false
		pp.pollNetwork()
	}
	// The global queue has its turn by the count alone. An overdue look often follows a preemption, and
	// would take back the goroutine that has just gone there.
	if pp.tick%(2*lookAroundEvery) != 0 {
		return nil
	}
	return pp.takeGlobal(1)
}

func (pp *p) pollNetwork() {
	if poller.waiters.Load() != 0 {
		pp.putAll(pollEvents(0))
		pp.m.lastPoll = cputicks()
		poller.lastPoll = pp.m.lastPoll
	}
}

func (pp *p) putAll(woken gQueue) {
	for woken.size != 0 {
		pp.put(woken.pop())
	}
}

func (pp *p) takeAny() *g {
	if gp := pp.take(); gp != nil {
		return gp
	}
	return pp.takeGlobal(runq.Size / 2)
}

// takeGlobal returns a goroutine from the global queue, and moves this P's share of the rest, up to
// limit in all, to its ring. The ring must have room.
func (pp *p) takeGlobal(limit int) *g {
	if sched.runq.size == 0 {
		return nil
	}
	sched.lock.lock()
	gp := sched.runq.pop()
	for range min(limit-1, sched.runq.size/int(sched.pCount.Load())) {
		pp.runq.Put(addressOf(sched.runq.pop()))
	}
	sched.lock.unlock()
	pp.slice++
	return gp
}
