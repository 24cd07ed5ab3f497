//go:build mote

// Who wakes an idle P when there is work for it.
//
// That takes a system call, and often the work is gone before the thread arrives. At any time it is the job of one of three:
//
//	whoever readies a goroutine   by default. wakep starts a searcher.
//	a searcher                    while sched.searching is above zero. It passes the job on when it stops.
//	the monitor                   while sched.leftToMonitor is set. It then looks every 200 µs, and wakers do nothing.
//
// A searcher that saw work but none worth stealing leaves the job to the monitor. The monitor gives it back when
// it finds work that stands still, or no work at all. It also makes up for any wake-up that the others miss.

package runtime

// wakep is called when a goroutine has become runnable. It sets another P to work, unless someone
// is already looking.
func wakep() {
	if !sched.leftToMonitor.Load() && sched.idleCount.Load() != 0 && sched.searching.Load() == 0 {
		startSearcher()
	}
}

func startSearcher() {
	mp := acquirem() // modules call wakep too
	if sched.searching.CompareAndSwap(0, 1) && !startIdleP(true) {
		sched.searching.Add(-1)
	}
	releasem(mp)
}

func startIdleP(searching bool) bool {
	sched.lock.lock()
	pp := takeIdleP()
	sched.lock.unlock()
	if pp != nil {
		startm(pp, searching)
	}
	return pp != nil
}

// leaveToMonitor stops wakers from waking Ps, and has the monitor look often instead.
func leaveToMonitor() {
	if threads.started && !sched.leftToMonitor.Load() {
		sched.leftToMonitor.Store(true)
		if monitor.delay > monitorWatching {
			monitor.wakeup.wake()
		}
	}
}

// wakeForNeglectedWork starts an idle P if there is work that no running one is getting to, and reports
// whether that work was a goroutine. switching says that some P has changed goroutine since the last look.
func wakeForNeglectedWork(now int64, switching bool) bool {
	if sched.searching.Load() != 0 || world.stopping.Load() {
		return false
	}
	backlog := findBacklog()
	if backlog == nil && !switching {
		sched.leftToMonitor.Store(false)
	}
	if backlog != nil && backlog.backlogIsStale() || sched.runq.size != 0 {
		sched.leftToMonitor.Store(false)
		needProcs()
		if sched.idleCount.Load() != 0 {
			startSearcher()
			return true
		}
	}
	if sched.lookout == nil && (poller.waiters.Load() != 0 && !polledRecently() || nextTimer() <= now+monitorSlowest) || quiet.at <= now {
		needProcs()
		startIdleP(false) // it will find nothing to run, and become the lookout or collect
	}
	return false
}
