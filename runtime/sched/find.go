//go:build mote

// Finding work, stealing it, and going idle.
//
// Moving a goroutine to another core costs more than many goroutines do between blocking. So a thief takes only
// work that has stood still while it watched. If all it sees is a queue that its owner keeps draining,
// as in a pipeline of channels, it goes to sleep and leaves the watching to the monitor. Wakers then
// make no system calls, and the pipeline runs at the speed of one core's cache.

package runtime

import (
	"internal/runtime/atomic"

	"github.com/mote/mote/runtime/sched/runq"
)

// Timers and the poller plug in here at first use.
var (
	timers struct {
		next          func() int64 // the earliest deadline, or never
		runDue        func()
		beforeReceive func(t *timer, blocking bool)
		afterWait     func(*timer)
	}
	netpoll struct {
		waiters   atomic.Int32                       // goroutines that wait for a descriptor
		poll      func(timeout int64) (woken gQueue) // the goroutines are runnable
		interrupt func()
		lastPoll  int64 // when a P last looked without waiting, in ticks
	}
)

const never = 1<<63 - 1

func nextTimer() int64 {
	if timers.next == nil {
		return never
	}
	return timers.next()
}

// findRunnable returns a goroutine for mp to run, and blocks until there is one. mp has a P, before
// and after, though perhaps not the same.
func findRunnable(mp *m) *g {
	if sched.findRunnable == nil {
		sched.findRunnable = findRunnable
	}
	for {
		if mp.lockedg != nil && threads.started {
			return mp.awaitLockedG()
		}
		gp := mp.findWork()
		if gp == nil {
			mp.idle()
			continue
		}
		mp.stopSearching()
		if sched.idleCount.Load() != 0 && (mp.p.runq.Len() != 0 || sched.runq.size != 0 || timerNeedsWaiter()) {
			wakep()
		}
		if gp.lockedm == nil || gp.lockedm == mp {
			return gp
		}
		gp.lockedm.handOver(mp.releasep())
		mp.sleepIdle()
	}
}

// timerNeedsWaiter reports whether a timer will come due before the monitor's next look, with no one waiting for it.
func timerNeedsWaiter() bool { return sched.waiter == nil && unattended(nextTimer()) }

func unattended(when int64) bool {
	return when < monitor.lastLook+2*monitorSlowest && sched.waiter == nil
}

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
	if pp.runq.Len() == 0 && sched.waiter == nil {
		pp.pollNetwork()
	}
	if gp := pp.take(); gp != nil {
		return gp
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

func runDueTimers() {
	if timers.runDue != nil {
		timers.runDue()
	}
}

func (pp *p) pollNetwork() {
	if netpoll.waiters.Load() != 0 {
		pp.putAll(netpoll.poll(0))
		pp.m.lastPoll = cputicks()
		netpoll.lastPoll = pp.m.lastPoll
	}
}

// networkAttended reports whether a running P is polling often enough for itself. A waiter would then
// be woken by every event, only to fight it for the goroutine.
func networkAttended() bool {
	return uint64(cputicks()-netpoll.lastPoll) < searchTicks && !allIdle()
}

func allIdle() bool { return sched.idleCount.Load()+procs.shelved.Load() == sched.pCount.Load() }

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

const (
	staleTicks  = 8_000   // about 3 µs: work that waits this long is worth moving
	searchTicks = 100_000 // about what going to sleep and being woken would cost
)

// search looks for work on other Ps for a while.
func (mp *m) search() *g {
	pp := mp.p
	if !mp.searching {
		// One searcher for every two busy Ps is enough.
		if busy := procs.limit.Load() - sched.idleCount.Load() - 1; 2*sched.searching.Load() >= busy {
			return nil
		}
		mp.searching = true
		sched.searching.Add(1)
	}
	sawWork := false
	for start := cputicks(); uint64(cputicks()-start) < searchTicks; {
		pauseIfStopping()
		victim := findBacklog()
		sawWork = sawWork || victim != nil
		if victim == nil {
			spin(staleTicks / 8)
		} else if victim.backlogIsStale() {
			pp.steal(victim)
		}
		if gp := pp.takeAny(); gp != nil {
			sched.watched.Store(false)
			return gp
		}
	}
	if sawWork {
		leaveToMonitor()
	}
	return nil
}

func (mp *m) stopSearching() {
	if mp.searching {
		mp.searching = false
		sched.searching.Add(-1)
	}
}

func spin(ticks uint64) {
	for start := cputicks(); uint64(cputicks()-start) < ticks; {
		pause()
	}
}

// findBacklog returns a random P with goroutines in its queue, or nil.
func findBacklog() *p {
	ps := allPs()
	first := int(cheaprandn(uint32(len(ps))))
	for i := range ps {
		if pp := ps[(first+i)%len(ps)]; pp.runq.Len() != 0 {
			return pp
		}
	}
	return nil
}

// backlogIsStale watches a P for a moment, and reports whether some goroutine waited all that time.
func (pp *p) backlogIsStale() bool {
	mark, tick := pp.runq.Mark(), atomic.Load(&pp.tick)
	spin(staleTicks)
	return pp.runq.Holds(mark) || atomic.Load(&pp.tick) == tick && pp.runq.Len() != 0
}

func (pp *p) steal(victim *p) {
	if !pp.runq.Steal(&victim.runq) {
		if gp := victim.runq.TakeNext(); gp != 0 {
			pp.runq.Put(gp)
		}
	}
}

// idle gives up mp's P, and returns with one when there may be work.
func (mp *m) idle() {
	mp.stopSearching()
	sched.lock.lock()
	if sched.runq.size != 0 && !mp.p.retired() {
		sched.lock.unlock()
		return
	}
	putIdleP(mp.releasep())
	attended := netpoll.lastPoll != mp.lastPoll && networkAttended() && !timerNeedsWaiter()
	wait := needsWaiter() && !attended
	if wait {
		sched.waiter, sched.wakeAt = mp, min(nextTimer(), idleTrim.at)
	}
	sched.lock.unlock()

	if attended || sched.runq.size != 0 || findBacklog() != nil { // work may have come while we counted as searching
		leaveToMonitor()
	}
	if !wait || !mp.waitForEvents() {
		mp.sleepIdle()
	}
}

// needsWaiter reports whether a timer or descriptor is awaited, and no M is watching. sched.lock is held.
func needsWaiter() bool {
	return sched.waiter == nil && (netpoll.waiters.Load() != 0 || min(nextTimer(), idleTrim.at) != never)
}

// waitForEvents blocks until a timer is due or a descriptor is ready, and reports whether it then got a P.
func (mp *m) waitForEvents() bool {
	timeout := int64(forever)
	if when := sched.wakeAt; when != never {
		timeout = max(0, when-nanotime())
	}
	var woken gQueue
	if netpoll.poll != nil {
		woken = netpoll.poll(timeout)
	} else {
		mp.wakeup.sleep(timeout)
	}

	sched.lock.lock()
	sched.waiter = nil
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
	if idleTrim.at != never && nanotime() >= idleTrim.at {
		idleTrim.at = never
		if collector.percent >= 0 { // the program may have turned collection off meanwhile
			idleTrim.run()
		}
	}
	return true
}

// timerMoved tells the waiter about a deadline that may be earlier than the one it sleeps for.
func timerMoved(when int64) {
	// An M that is about to become the waiter counts its P as idle or shelved before it reads the timers.
	if sched.idleCount.Load()+procs.shelved.Load() == 0 && sched.waiter == nil {
		return
	}
	sched.lock.lock()
	if sched.waiter != nil && when < sched.wakeAt {
		sched.wakeAt = when
		interruptWaiter()
	}
	sched.lock.unlock()
}

// interruptWaiter is called with sched.lock held.
func interruptWaiter() {
	if netpoll.interrupt != nil {
		netpoll.interrupt()
	} else {
		sched.waiter.wakeup.wake()
	}
}

// putIdleP shelves a P, and reports deadlock if nothing is left that could ever wake a goroutine.
// sched.lock is held.
func putIdleP(pp *p) {
	if pp.retired() {
		pp.retire()
	} else {
		pp.link, sched.idleP = sched.idleP, pp
		sched.idleCount.Add(1)
	}
	if allIdle() && sched.runq.size == 0 && sched.detached == 0 &&
		netpoll.waiters.Load() == 0 && nextTimer() == never {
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
	pp.active.Store(true)
	pauseIfStopping()
}

func (mp *m) releasep() *p {
	pp := mp.p
	mp.p, pp.m = nil, nil
	pp.active.Store(false)
	return pp
}
