//go:build mote

// Who takes the steps of a concurrent cycle. There is no goroutine for it, and no one holds a P for longer than a step.
//
//	an idle P        whenever it has no goroutine to run. It looks at timers and the network between steps.
//	an allocator     if the heap has grown faster than the cycle has advanced. Each step pays for some growth.
//	a busy P         if no one has taken a step for a while. The quiet collection's deadline serves for that.
//
// A cycle begins where a stopped one would, at the goal. The pace is such that marking ends within half the
// headroom beyond it, even if all that was allocated since the last cycle is alive.

package runtime

import (
	"internal/runtime/atomic"

	"github.com/mote/mote/runtime/gc/heap"
)

var pace struct {
	paidUpTo atomic.Uint64 // heapBytes may grow to this without another step
	scanned  atomic.Uint64 // bytes, in this cycle or else the last

	rate   uint64 // bytes of growth that a scan of paceUnit bytes pays for
	slack  uint64 // the debt that an allocator may run up when there is no work for it
	shared bool   // the cycle is long enough to repay waking threads
}

const (
	paceUnit = 1 << 10

	// A step sweeps several megabytes, so the heap grows by about a hundredth meanwhile.
	sweepEarns = 64 << 10

	// A cycle that has stood still this long gets some time from a busy P.
	stallTime, catchUpTime = 5 * millisecond, 1 * millisecond

	// Under a memory limit, a cycle begins when this fraction of the room below the ceiling is left.
	ceilingMargin = 4
)

// setPace is called in the first stop.
func setPace() {
	heapBytes, live, last := cycle.heapAtStart, collector.live.Bytes, pace.scanned.Swap(0)
	runway := min(collector.goal-live, max(heapBytes, minPacedHeap)) / 2
	runway = max(min(runway, collector.ceiling-min(collector.ceiling, account.inUse.Load())), minHeadroom/2)
	mostToScan := last + heapBytes - min(heapBytes, live) + minHeadroom
	pace.rate, pace.slack, pace.shared = max(runway*paceUnit/mostToScan, 1), runway/2, last > parallelScan
	pace.paidUpTo.Store(heapBytes)
}

// chargeMarking returns what a step has earned.
func chargeMarking(scanned uint64) (earned uint64) {
	if pace.scanned.Add(int64(scanned)) > parallelScan {
		pace.shared = true
	}
	earned = scanned*pace.rate/paceUnit + 1
	noteProgress(earned)
	return earned
}

func noteProgress(earned uint64) {
	pace.paidUpTo.Add(int64(earned))
	quiet.at = nanotime() + stallTime
}

// cycleCanStall reports whether quiet.at is the cycle's.
func cycleCanStall() bool {
	phase := currentPhase()
	return phase != phaseIdle && phase != phaseFinish
}

// payForAllocation is collectIfDue.
func payForAllocation(more uintptr) {
	if !inCycle() && !cycleIsDue(more) || !preemptible() {
		return
	}
	if inCycle() && overCeiling(more) {
		finishCycle()
	}
	if overCeiling(more) {
		collect(heapGrew)
	} else if inCycle() || cycleIsDue(more) && beginCycle(heapGrew) {
		assist(uint64(more))
	}
}

func cycleIsDue(more uintptr) bool {
	margin := uintptr(collector.ceiling-min(collector.ceiling, collector.survived)) / ceilingMargin
	return collector.heapBytes.Load()+uint64(more) >= collector.goal && collector.goal != 0 || overCeiling(more+margin)
}

// assist takes steps while the heap is ahead of the cycle, but no more than pay for the caller's own allocation.
func assist(more uint64) {
	for paid, wait := uint64(0), backoff(0); paid < more+heap.MaxMedium && inCycle(); {
		debt := int64(collector.heapBytes.Load() + more - pace.paidUpTo.Load())
		if debt <= 0 {
			return
		}
		if earned := takeStep(); earned != 0 {
			paid += earned
		} else if uint64(debt) < pace.slack {
			return
		} else {
			wait.step()
		}
	}
}

// callForHelp starts an idle P if there is work to share, or a goroutine that would rather run than mark.
func callForHelp() {
	spare := marking.pool.Len() > 1 || !rootsTaken.jobs || getg().m.curg != nil
	if pace.shared && spare && threads.started && severalProcs() && sched.idleCount.Load() != 0 {
		startIdleP(false)
	}
}

// collectWhileIdle reports whether it found something to do.
//
//go:noinline
func (mp *m) collectWhileIdle() bool {
	mp.stopSearching()
	return !mp.p.retired() && takeStep() != 0
}

// collectOrCatchUp is called when quiet.at has passed.
func collectOrCatchUp() {
	if !inCycle() {
		if nanotime() >= quiet.at { // else that was the deadline of a cycle which has just ended
			beginCycle(wentQuiet)
		}
		return
	}
	for end := nanotime() + catchUpTime; takeStep() != 0 && nanotime() < end; {
	}
	withHeap(planQuietCollection) // even if there was no step to take, or this P would come straight back
}
