//go:build mote

// The monitor is a thread without a P that deals with whatever a running goroutine can hold up.
//
// It takes Ps from long system calls, preempts long runners, and wakes idle Ps for work that stands still.
// It looks less often the less it finds, and not at all while the program is idle.

package runtime

import "github.com/mote/mote/runtime/system/linux"

var monitor struct {
	wakeup   note
	asleep   bool  // until a P is taken; guarded by sched.lock
	delay    int64 // between looks
	lastLook int64
}

const (
	monitorFastest  = 20 * microsecond
	monitorWatching = 200 * microsecond
	monitorSlowest  = 10 * millisecond
	monitorAlert    = 2 * millisecond // how long it stays at its fastest after it has had to act
	timeSlice       = 10 * millisecond
)

// tooSoonForMonitor reports whether a deadline may pass before the monitor has found a lookout for it.
func tooSoonForMonitor(when int64) bool { return when < monitor.lastLook+2*monitorSlowest }

// An observation is what the monitor last saw of a P.
type observation struct {
	tick, slice, syscalls uint32
	lastStuck             uint32 // syscalls, when it was last found in a long one
	sliceStart            int64
}

func runMonitor() {
	procsChecked, lastActed := nanotime(), int64(0)
	for monitor.delay = monitorFastest; ; {
		monitor.wakeup.sleep(monitor.delay)
		startPendingThreads()
		takeWantedSignals()
		now := nanotime()
		if now-procsChecked >= procsCheckPeriod {
			followDefaultProcs()
			procsChecked = now
		}
		monitor.lastLook = now
		switching, acted, suspicious := superviseAll(now)
		if suspicious && !acted && monitor.delay > monitorFastest {
			linux.Sleep(monitorFastest) // only a second look tells a blocked call from one of many
			_, acted, _ = superviseAll(nanotime())
		}
		acted = wakeForNeglectedWork(now, switching) || acted

		switch {
		case acted:
			monitor.delay, lastActed = monitorFastest, now
		case now-lastActed < monitorAlert:
		case sched.leftToMonitor.Load():
			monitor.delay = min(2*monitor.delay, monitorWatching)
		case monitor.delay < monitorSlowest || switching:
			monitor.delay = min(2*monitor.delay, monitorSlowest)
		default:
			sleepWhileIdle()
		}
	}
}

func sleepWhileIdle() {
	sched.lock.lock()
	monitor.asleep = allIdle()
	asleep := monitor.asleep
	sched.lock.unlock()
	if asleep {
		timeout := int64(forever)
		if at := quiet.at; at != never {
			timeout = max(0, at-nanotime())
		}
		monitor.wakeup.sleep(timeout)
		monitor.delay = monitorFastest
	}
}

// superviseAll reports whether some P has changed goroutine since the last look, whether one was taken for
// goroutines that were waiting, and whether some wait behind a system call.
func superviseAll(now int64) (switching, acted, suspicious bool) {
	for _, pp := range allPs() {
		switching = switching || pp.seen.tick != pp.tick
		acted = pp.supervise(now) || acted
		suspicious = suspicious || pp.inSyscall.Load() != 0 && pp.hasQueue()
	}
	return switching, acted, suspicious
}

func (pp *p) hasQueue() bool { return pp.runq.Len() != 0 || sched.runq.size != 0 }

// supervise compares a P with the last look at it, and takes the P from a system call or ends its time slice
// if that is due. It reports whether it took the P for goroutines that were waiting.
func (pp *p) supervise(now int64) bool {
	last := pp.seen
	pp.seen = observation{pp.tick, pp.slice, pp.syscalls, last.lastStuck, last.sliceStart}
	if firstLook := last.sliceStart == 0; firstLook || pp.seen.slice != last.slice || !pp.active.Load() {
		pp.seen.sliceStart = now
	}
	expired := now-pp.seen.sliceStart >= timeSlice
	eventsWait := sched.lookout == nil && (poller.waiters.Load() != 0 || nextTimer() <= now) || quiet.at <= now
	othersWait := eventsWait || pp.hasQueue()

	if caller := pp.inSyscall.Load(); caller != 0 {
		stuck := pp.seen.syscalls == last.syscalls // in one call since the last look
		wanted := othersWait || expired || sched.idleCount.Load() == 0
		hogging := expired && othersWait // by many short calls
		if stuck {
			if pp.seen.lastStuck = pp.seen.syscalls; pp.seen.syscalls-last.lastStuck <= blockingOften && pp.hasQueue() {
				expectToBlock(linux.At[m](caller).call)
			}
		}
		if (stuck && wanted || hogging) && pp.retake(nil) {
			return othersWait
		}
	}
	if othersWait {
		pp.overdue = true
	}
	if expired && (othersWait || pp.retired()) {
		pp.sliceOver = true
		pp.preempt(true)
	}
	return false
}
