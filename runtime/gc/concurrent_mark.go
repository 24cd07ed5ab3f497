//go:build mote

// Marking beside the program.
//
// Stores to a stack have no barrier. So each goroutine is scanned as it stood when the cycle began: before it runs again,
// and before a channel reads or writes its stack. Whoever needs it first scans it, and any other waits.
//
// Between its steps a marker holds no work, so its P is free to run goroutines for as long as it likes.

package runtime

import "internal/runtime/atomic"

// These say which roots have all been claimed.
var rootsTaken struct{ jobs, finalizers bool }

const (
	// stepCredit is the bytes that a step scans. In the checking mode the program gets in between far more often.
	stepCredit, checkingCredit = 64 << 10, 2 << 10

	mostTaken = 128 // items from the pool at once, which bounds what a step has to put back
)

// resetMarking is called while the world is stopped.
func resetMarking() {
	marking.nextJob.Store(0)
	marking.rootBytes.Store(0)
	marking.markers, rootsTaken.jobs, rootsTaken.finalizers = 1, false, false
	for _, pp := range allPs() {
		pp.barrierLog().used = 0
	}
}

func joinMarking() *marker {
	marking.lock.lock()
	marking.busy++
	marking.markers = max(marking.markers, int(marking.busy))
	marking.lock.unlock()
	mk := &getg().m.p.marker
	mk.Begin(&mheap, threads.started)
	mk.Credit = creditForStep()
	return mk
}

func creditForStep() int32 {
	if checking {
		return checkingCredit
	}
	return stepCredit
}

// leave returns the bytes that mk has scanned since it joined.
func (mk *marker) leave() uint64 {
	marking.lock.lock()
	mk.GiveAll(&marking.pool)
	marking.busy--
	marking.lock.unlock()
	return uint64(creditForStep() - mk.Credit)
}

func markStep() (earned uint64) {
	getg().m.p.barrierLog().flush()
	if scanned := markSome(); scanned != 0 {
		earned = chargeMarking(scanned)
		callForHelp()
	}
	return earned
}

func markSome() (scanned uint64) {
	mk := joinMarking()
	for mk.Credit > 0 && (mk.takeSome() || mk.markSomeRoots()) {
		mk.Drain(&marking.hungry)
	}
	return mk.leave()
}

func (mk *marker) takeSome() bool {
	marking.lock.lock()
	items := marking.pool.Len()
	mk.Take(&marking.pool, 1+items/mostTaken)
	marking.lock.unlock()
	return items != 0
}

// markSomeRoots reports whether there were any to claim.
func (mk *marker) markSomeRoots() bool {
	const leastCost = 1 << 10 // of a job that finds nothing to scan
	switch {
	case !rootsTaken.jobs:
		if !mk.markRoots(marking.nextJob.Add(1) - 1) {
			rootsTaken.jobs = true
		}
	case !rootsTaken.finalizers && !cycle.stepping.swap(true):
		rootsTaken.finalizers = rootsTaken.finalizers || watchedKinds.Load() == 0 || mk.markForSomeFinalizers()
		cycle.stepping.Store(false)
	default:
		return false
	}
	mk.Credit -= leastCost
	return true
}

// markingSeemsDone cannot tell what the other Ps have logged.
func markingSeemsDone() bool {
	marking.lock.lock()
	done := rootsTaken.finalizers && marking.busy == 0 && marking.pool.Empty()
	marking.lock.unlock()
	return done
}

// markLoggedWords reports whether marking is done. The world is stopped.
func markLoggedWords() bool {
	for _, pp := range allPs() {
		pp.barrierLog().flush()
	}
	markSome()
	return markingSeemsDone()
}

// owesScan reports whether the cycle has yet to see gp's stack. While that is being scanned, gp.scanned is one short of the epoch.
//
//go:nosplit
func (gp *g) owesScan() bool { return atomic.Load(&gp.scanned) != cycle.epoch }

// scanIfOwed does not wait if another marker has gp.
func (mk *marker) scanIfOwed(gp *g) {
	const mostCost = 16 << 20 // so that a job of very deep stacks cannot overflow the credit

	// The status comes first: a dead g may be reused at any time, and then has its epoch before it has a new status.
	if gp.status() == _Gdead || !gp.owesScan() || !atomic.Cas(&gp.scanned, cycle.epoch-2, cycle.epoch-1) {
		return
	}
	if gp != world.stopper { // its stack may hold the closure that its thread is running
		shrinkstack(gp)
	}
	cost := mk.scanG(gp)
	for !mk.guesses.Empty() {
		mk.Mark(mk.guesses.Pop())
	}
	atomic.Store(&gp.scanned, cycle.epoch)
	marking.rootBytes.Add(int64(cost))
	mk.Credit -= int32(min(cost, mostCost))
}

// scanFirst returns once gp may run, or have its stack touched.
//
//go:nosplit
func (gp *g) scanFirst() {
	if gp.owesScan() {
		gp.scanNow()
	}
}

//go:nosplit
//go:noinline
func (gp *g) scanNow() {
	systemstack(func() {
		mk := joinMarking()
		mk.scanIfOwed(gp)
		pace.scanned.Add(int64(mk.leave()))
		for wait := backoff(0); gp.owesScan(); {
			wait.step()
		}
	})
}

// scanOwnGoroutine is for one that goes on after a stop of the world without passing through the scheduler.
func scanOwnGoroutine() {
	if gp := getg().m.curg; gp != nil {
		gp.scanFirst()
	}
}

// verifyMarking marks from the roots once more, with the world stopped, which must find nothing new.
// That no marked object leads to an unmarked one is for verifyHeap to check.
func verifyMarking() {
	mheap.UnmarkUnused()
	marked, mk := mheap.MarkedBytes(), joinMarking()
	mk.markGlobals()
	eachGoroutine(func(gp *g) {
		if gp.owesScan() {
			throw("concurrent marking missed a goroutine")
		}
		if !gp.interrupted { // its stale words may well point to garbage
			mk.scanG(gp)
		}
	})
	if mk.leave(); mheap.MarkedBytes() != marked {
		throw("concurrent marking missed an object that a root points to")
	}
}
