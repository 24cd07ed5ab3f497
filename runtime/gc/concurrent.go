//go:build mote

// The collector's cycle with -lowpause: the work of gc.go, cut into steps of about 50 µs that run beside the program.
//
// The world stops twice, and neither time for anything that grows with the heap or the goroutines. The first stop
// turns the write barrier on (barrier.go), and the second turns it off. Between them lies marking (concurrent_mark.go), which
// any number of Ps do at once. The phases after it take one P at a time. Who takes the steps is in concurrent_pacing.go.
//
// A step runs on the system stack of an M with a P, so the world never stops in the middle of one.

package runtime

import (
	"internal/runtime/atomic"

	"github.com/mote/mote/runtime/gc/heap"
)

type gcPhase uint32

const (
	phaseIdle gcPhase = iota
	phaseMark

	// See concurrent_watch.go.
	phaseWeak
	phaseFinalizers
	phaseCleanups
	phaseBubbles

	phaseSamples
	phaseVerify // the checking mode stops the world here
	phaseStacks
	phaseSweep
	phaseRelease
	phaseFinish
)

var cycle struct {
	phase gcPhase
	epoch uint32 // grows by two with each cycle; see owesScan
	_     [56]byte

	stepping flag // held for a step that is not to be taken by two at once

	cause                  gcCause
	freeOSMemory           bool // is asked of the next cycle, whoever begins it
	start, paused          int64
	heapAtStart, heapAtEnd uint64 // of marking
	freeStacks             [listedSizes]stackList
	halfPages              stackList // of those, the first that was seen of each page
	freedStacks            uint64
	idleLeft               uint64 // bytes not yet released, at most
}

func currentPhase() gcPhase { return gcPhase(atomic.Load((*uint32)(&cycle.phase))) }
func inCycle() bool         { return currentPhase() != phaseIdle }

// collectConcurrently is collect. Only the caller waits for the cycle, and it works on it meanwhile.
func collectConcurrently(cause gcCause) {
	if cause == wentQuiet {
		collectOrCatchUp()
		return
	}
	if cause.forced() {
		awaitNextCycle(cause)
		return
	}
	// After a refusal the caller needs a cycle of its own, or others would use up what it frees first.
	for !beginCycle(cause) {
		if finishCycle(); cause == heapGrew {
			return
		}
	}
	finishCycle()
}

// awaitNextCycle accepts any that begins from now on. To insist on its own, the caller could lose to allocators for ever.
func awaitNextCycle(cause gcCause) {
	if cause == calledFreeOSMemory {
		cycle.freeOSMemory = true
	}
	epoch := cycle.epoch
	if finishCycle(); cycle.epoch == epoch {
		beginCycle(cause)
	}
	finishCycle()
}

func finishCycle() {
	for epoch, wait := cycle.epoch, backoff(0); inCycle() && cycle.epoch == epoch; {
		if takeStep() == 0 {
			wait.step()
		} else {
			wait = 0
		}
	}
}

// beginCycle fails if another is under way.
func beginCycle(cause gcCause) (began bool) {
	epoch := cycle.epoch
	if inCycle() {
		return false
	}
	if collector.live.Bytes > threadedHeap && !lean {
		systemstack(needThreads)
	}
	pauseCycle(func() {
		if began = cycle.epoch == epoch && !inCycle(); began {
			beginMarking(cause)
		}
	})
	if gp := getg(); gp == gp.m.curg {
		systemstack(shrinkOwnStack)
	}
	return began
}

// pauseCycle stops the world for fn.
func pauseCycle(fn func()) {
	start := nanotime()
	stopTheWorldFor(collection, func() {
		if tracing {
			traceBeginCycle()
		}
		if fn(); tracing {
			traceEndCycle()
		}
		cycle.paused += nanotime() - start
	})
}

// gatherBriskly and spinThroughStop keep their CPU for as long as a stop should take. On a busy machine,
// a thread that yields it would hold up the whole program for another process's time slice.
func gatherBriskly(self *p) (gathered bool) {
	const signalAfter = stepTicks / 10
	for start, waited := cputicks(), uint64(0); waited < 2*stepTicks; waited = uint64(cputicks() - start) {
		if !preemptOthers(self, waited > signalAfter) {
			return true
		}
		spin(signalAfter / 10)
	}
	return false
}

func spinThroughStop() {
	for start := cputicks(); world.stopping.Load() && uint64(cputicks()-start) < stepTicks; {
		pause()
	}
}

// beginMarking is the first stop.
func beginMarking(cause gcCause) {
	initCPU()
	if cycle.freeOSMemory {
		cause, cycle.freeOSMemory = calledFreeOSMemory, false
	}
	cycle.phase, cycle.epoch = phaseMark, cycle.epoch+2
	cycle.cause, cycle.start, cycle.paused, cycle.heapAtStart = cause, nanotime(), 0, collector.heapBytes.Load()
	withHeap(func() {
		flushCaches()
		mheap.BeginMarking()
		planQuietCollection()
	})
	resetMarking()
	setPace()
	writeBarrier.enabled = true
}

// endMarking is the second stop. If the barriers' logs lead to more than a step of work, marking goes on instead.
func endMarking() {
	if cycle.phase != phaseMark || !markLoggedWords() {
		return
	}
	writeBarrier.enabled, cycle.phase = false, phaseWeak
	collector.rootBytes = marking.rootBytes.Load()
	withHeap(flushCaches)
	if checking {
		verifyMarking()
	}
	mheap.EndMarking()
	takeFreeStacks()
	cycle.heapAtEnd = collector.heapBytes.Load()
	collector.doomedBytes = cycle.heapAtEnd - cycle.heapAtStart // these survive unexamined, and should set no pace
	pace.paidUpTo.Store(cycle.heapAtEnd)
}

// takeStep returns the bytes of allocation that it has paid for: 0 if others have all the work that there is.
//
//go:noinline
func takeStep() (earned uint64) {
	if world.stopping.Load() {
		systemstack(pauseIfStopping)
	}
	var stop func()
	systemstack(func() {
		switch phase := currentPhase(); {
		case phase == phaseMark:
			if earned = markStep(); markingSeemsDone() {
				stop = endMarking
			}
		case checking && phase == phaseVerify:
			stop = verifySettled
		case phase != phaseIdle && !cycle.stepping.swap(true):
			earned = sweepStep()
			cycle.stepping.Store(false)
		}
	})
	if stop != nil && !world.stopping.Load() {
		pauseCycle(stop)
	}
	if stop != nil {
		return max(earned, 1)
	}
	return earned
}

func verifySettled() {
	if cycle.phase == phaseVerify {
		verifyHeap()
		cycle.phase++
	}
}

// stepTicks is about 50 µs.
const stepTicks = 150_000

// sweepStep is a step of the phases after marking.
func sweepStep() (earned uint64) {
	if !cycleCanStall() {
		return 0 // the last holder of cycle.stepping has finished
	}
	noteProgress(sweepEarns)
	for start := cputicks(); uint64(cputicks()-start) < stepTicks && cycle.phase != phaseFinish; {
		if checking && cycle.phase == phaseVerify {
			break
		}
		if advancePhase() {
			atomic.Xadd((*uint32)(&cycle.phase), 1)
		}
		if checking {
			break // to let the program in between any two pieces
		}
	}
	if cycle.phase == phaseFinish {
		endCycle()
	}
	return sweepEarns
}

// advancePhase does a few microseconds of the phase's work, and reports whether that was the last.
func advancePhase() (done bool) {
	switch phase := cycle.phase; {
	case phase < phaseSamples:
		return watchedKinds.Load() == 0 || settleSomeWatches(phase)
	case phase == phaseSamples && hasHeapProfile:
		heapProfile.stacks.lock.lock()
		settleSamples()
		heapProfile.stacks.lock.unlock()
	case phase == phaseStacks:
		withHeap(func() { done = returnSomeStacks() })
		return done
	case phase == phaseSweep:
		withHeap(func() { done = sweepSome() })
		return done
	case phase == phaseRelease:
		withHeap(func() { done = releaseSome() })
		return done
	}
	return true
}

// heapTurnstile is held while waiting for the heap's lock. A sweep takes that again and again, and would else starve the program of it.
var heapTurnstile mutex

func lockHeapInTurn() {
	heapTurnstile.lock()
	heapLock.lock()
	heapTurnstile.unlock()
}

// takeFreeStacks sets the shared lists aside for returnSomeStacks. Those of the Ps are short, and stay. The world is stopped.
func takeFreeStacks() {
	dropIdleStacks(cycle.cause.givesAllBack() || collector.memoryLimit != never)
	cycle.freeStacks, stacks.lists, cycle.freedStacks = stacks.lists, [listedSizes]stackList{}, 0
	for _, pp := range allPs() {
		cycle.freedStacks, pp.stacks.freed = cycle.freedStacks+pp.stacks.freed, 0
	}
}

// returnSomeStacks is flushStacks in pieces. Others take pages in between, so one is freed only when no list leads into it.
func returnSomeStacks() (done bool) {
	const piece = 64
	for i := range cycle.freeStacks {
		list, size := &cycle.freeStacks[i], uintptr(stackMin)<<i
		for n := 0; list.head != nil; n++ {
			if n == piece {
				return false
			}
			if s := list.pop(size); size >= heap.PageSize || !mheap.Contains(s.lo) {
				returnStack(s, mheap.Contains(s.lo))
			} else if !mheap.PairHalf(s.lo) {
				cycle.halfPages.push(s)
			}
		}
	}
	for n := 0; n < piece && cycle.halfPages.head != nil; n++ {
		s := cycle.halfPages.pop(heap.PageSize / 2)
		paired := !mheap.PairHalf(s.lo)
		if paired {
			mheap.PairHalf(s.lo) // clears the bit again
		}
		returnStack(s, paired)
	}
	return cycle.halfPages.head == nil
}

// returnStack frees a stack's pages, or else puts it back on its shared list.
func returnStack(s stack, free bool) {
	if bytes := alignUp(s.size(), heap.PageSize); free {
		mheap.FreeBeforeSweep(s.lo&^(heap.PageSize-1), bytes/heap.PageSize)
		getg().m.p.stacks.fromHeap -= int64(bytes)
		cycle.freedStacks += uint64(bytes)
	} else {
		stacks.lock.lock()
		stacks.lists[listFor(s.size())].push(s)
		stacks.lock.unlock()
	}
}

func sweepSome() (done bool) {
	const groups = 8 // of 64 pages
	var freed *heap.Census
	if countsObjects {
		freed = &freedObjects // at once, or the statistics would show more objects than there are pages for
	}
	live, done := mheap.SweepSome(groups, freed)
	if done {
		collector.live = live
		pace.paidUpTo.Store(collector.heapBytes.Add(int64(live.Bytes - cycle.heapAtEnd)))
		countMemory()
		collector.survived, cycle.idleLeft = account.inUse.Load(), account.idle
		setGoal()
	}
	return done
}

// releaseSome leaves next to nothing for giveBack to release.
func releaseSome() (done bool) {
	const piece = 256 << 10
	keep := idleWanted() + cycle.freedStacks
	if cycle.cause.givesAllBack() {
		keep = 0
	}
	if cycle.idleLeft = min(cycle.idleLeft, account.idle); cycle.idleLeft <= keep+piece {
		return true
	}
	cycle.idleLeft -= piece
	release(cycle.idleLeft, never)
	return false
}

func endCycle() {
	collector.cycles++
	withHeap(func() { giveBack(cycle.cause.givesAllBack(), cycle.freedStacks) })
	end := nanotime()
	collector.restUntil = end + (end-cycle.start)*int64(marking.markers)
	recordCycle(cycle.cause, cycle.start, cycle.start+cycle.paused, cycle.heapAtEnd, marking.markers)
	if watchedKinds.Load() != 0 {
		shrinkWatchTables()
	}
	if everWatched(1<<watchFinalizer | 1<<watchCleanup) {
		startFinalizers()
	}
	atomic.Store((*uint32)(&cycle.phase), uint32(phaseIdle))
}
