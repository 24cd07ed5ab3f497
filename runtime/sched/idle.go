//go:build mote

// Going idle, and waiting for timers and the network.
//
// An M with nothing to run puts its P on the idle list and sleeps until it is handed another. At most one such M
// is the lookout, which instead sleeps until a timer is due or a descriptor is ready, and then takes a P itself.
//
// While a P runs, it and the monitor can stand in for the lookout. The M that gives up the last P leaves
// no one behind, so it sees to it that there is a lookout, or reports deadlock.

package runtime

// idle gives up mp's P, and returns with one when there may be work.
func (mp *m) idle() {
	mp.stopSearching()
	sched.lock.lock()
	if sched.runq.size != 0 && !mp.p.retired() {
		sched.lock.unlock()
		return
	}
	putIdleP(mp.releasep())
	anotherPolls := poller.lastPoll != mp.lastPoll && polledRecently() && !timerNeedsLookout()
	lookOut := needsLookout() && !anotherPolls
	if lookOut {
		sched.lookout, sched.wakeAt = mp, nextWakeUp()
	}
	sched.lock.unlock()

	// The other P may stop polling, and work may have come while we counted as searching.
	if anotherPolls || sched.runq.size != 0 || findBacklog() != nil {
		leaveToMonitor()
	}
	if !lookOut || !mp.waitForEvents() {
		mp.sleepIdle()
	}
}

// needsLookout reports whether a timer or descriptor is awaited, and there is no lookout. sched.lock is held.
func needsLookout() bool {
	return sched.lookout == nil && (poller.waiters.Load() != 0 || nextWakeUp() != never)
}

// nextWakeUp is when a lookout has something to do. Without a monitor, that includes the quiet collection.
func nextWakeUp() int64 {
	if threads.started {
		return nextTimer()
	}
	return min(nextTimer(), quiet.at)
}

// timerNeedsLookout reports whether there is no lookout, and a timer that the monitor might be late for.
func timerNeedsLookout() bool { return sched.lookout == nil && tooSoonForMonitor(nextTimer()) }

// waitForEvents blocks until a timer is due or a descriptor is ready, and reports whether it then got a P.
func (mp *m) waitForEvents() bool {
	timeout := int64(forever)
	if when := sched.wakeAt; when != never {
		timeout = max(0, when-nanotime())
	}
	var woken gQueue
	if poller.started {
		woken = pollEvents(timeout)
	} else {
		mp.wakeup.sleep(timeout)
	}

	sched.lock.lock()
	sched.lookout = nil
	pp := takeIdleP()
	for pp == nil && woken.size != 0 {
		sched.runq.push(woken.pop())
	}
	sched.lock.unlock()
	if pp == nil {
		return false
	}
	mp.acquirep(pp)
	pp.putAll(woken)
	return true
}

// timerMoved tells the lookout about a deadline that may be earlier than the one it sleeps for.
func timerMoved(when int64) {
	// An M that is about to become the lookout counts its P as idle or shelved before it reads the timers.
	if restingPs() == 0 && sched.lookout == nil {
		return
	}
	sched.lock.lock()
	if sched.lookout != nil && when < sched.wakeAt {
		sched.wakeAt = when
		interruptLookout()
	}
	sched.lock.unlock()
}

// interruptLookout ends the lookout's wait. sched.lock is held.
func interruptLookout() {
	if poller.started {
		ringBell()
	} else {
		sched.lookout.wakeup.wake()
	}
}

// putIdleP puts away a P that has no M, and reports deadlock if nothing is left that could ever wake a goroutine.
// sched.lock is held.
func putIdleP(pp *p) {
	if pp.retired() {
		pp.retire()
	} else {
		pp.link, sched.idleP = sched.idleP, pp
		sched.idleCount.Add(1)
	}
	nothingRuns := allIdle() && sched.runq.size == 0 && sched.detached == 0
	if nothingRuns && poller.waiters.Load() == 0 && nextTimer() == never {
		deadlock()
	}
}

// takeIdleP returns an idle P, or nil. sched.lock is held.
func takeIdleP() *p {
	pp := sched.idleP
	if pp != nil {
		sched.idleP = pp.link
		sched.idleCount.Add(-1)
		if monitor.asleep {
			monitor.asleep = false
			monitor.wakeup.wake()
		}
	}
	return pp
}

func (mp *m) acquirep(pp *p) {
	mp.p, pp.m = pp, mp
	pp.slice++
	if hasMetrics {
		pp.busy.begin()
	}
	pp.active.Store(true)
	pauseIfStopping()
}

func (mp *m) releasep() *p {
	pp := mp.p
	mp.p = nil
	pp.detach()
	return pp
}

func (pp *p) detach() {
	if pp.m = nil; hasMetrics {
		pp.busy.end()
	}
	pp.active.Store(false)
}

// polledRecently reports whether a running P is polling often enough for itself. A lookout would then
// be woken by every event, only to fight it for the goroutine.
func polledRecently() bool {
	return uint64(cputicks()-poller.lastPoll) < searchTicks && !allIdle()
}

// restingPs counts the Ps that are idle or shelved.
func restingPs() int32 { return sched.idleCount.Load() + procs.shelved.Load() }

func allIdle() bool { return restingPs() == sched.pCount.Load() }
