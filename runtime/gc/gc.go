//go:build mote

// The collector's cycle.
//
// A collection stops the world, marks, and sweeps whole blocks. Nothing runs meanwhile, so compiled code needs
// no write barrier. It ends by deciding when the next is due (pacing.go) and what memory to give back (giveback.go).
//
// All that stands under "if lowPause" leads to concurrent.go, and can be left for a second reading.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
)

var collector struct {
	heapBytes atomic.Uint64 // live at the last collection, plus allocated since
	_         [56]byte      // every allocation of a block reads what follows

	// These change under the heap's lock. The first three are 0 before its first use.
	goal        uint64 // heapBytes at which to collect
	ceiling     uint64 // account.inUse at which to collect
	target      uint64 // the footprint above which no page stays idle
	percent     int32  // GOGC; negative is off
	memoryLimit int64

	// These change only while the world is stopped.
	live        heap.Survivors
	survived    uint64 // account.inUse after the last collection
	rootBytes   uint64 // stacks and globals that it scanned
	doomedBytes uint64 // the part of live that only finalizers and cleanups keep
	restUntil   int64  // when the program will have had as much time as it took
	cycles      uint32
	forced      uint32 // the cycles that the program asked for
	firstStart  int64  // when the first began
	history     *gcHistory

	restedAfter uint32 // the last cycle after which the ceiling gave way
}

// The library's caches, which each collection empties.
var libraryCaches struct {
	clearPools func()
	others     []*unsafe.Pointer
}

type gcCause uint8

const (
	heapGrew  gcCause = iota
	wentQuiet         // see giveback.go
	kernelRefused
	calledGC
	calledFreeOSMemory
)

func (c gcCause) forced() bool       { return c == calledGC || c == calledFreeOSMemory }
func (c gcCause) givesAllBack() bool { return c != heapGrew && c != calledGC }

// GC collects garbage, and returns when that is done.
func GC() { collectOnRequest(calledGC) }

// leastRest is about what it takes a paused thread to wake and get something done.
const leastRest = 200 * microsecond

// requestsWaitUntil keeps a loop of GC calls from stopping the other processors again before they have run.
var requestsWaitUntil int64

func collectOnRequest(cause gcCause) {
	othersRun := procs.limit.Load()-sched.idleCount.Load() > 1
	if wait := requestsWaitUntil - nanotime(); othersRun && wait > 0 && preemptible() {
		sleepInSyscall(wait)
	}
	start := nanotime()
	collect(cause)
	end := nanotime()
	requestsWaitUntil = end + max(end-start, leastRest)
	if systemGoroutines.Load() != 0 {
		yieldToFinalizers() // nothing promises it, but programs count on finalizers having run after a call or two
	}
}

//go:linkname freeOSMemory runtime/debug.freeOSMemory
func freeOSMemory() { collectOnRequest(calledFreeOSMemory) }

func collect(cause gcCause) {
	if lowPause {
		collectConcurrently(cause)
		return
	}
	seen, start := collector.cycles, nanotime()
	stopTheWorldFor(collection, func() {
		if cause > wentQuiet || collector.cycles == seen { // else another goroutine got in first
			runCycle(cause, start)
		}
	})
	if gp := getg(); gp == gp.m.curg {
		systemstack(shrinkOwnStack) // not in the cycle, whose closure is on that stack
	}
	if watchedKinds.Load() != 0 {
		shrinkWatchTables()
	}
	if everWatched(1<<watchFinalizer | 1<<watchCleanup) {
		startFinalizers()
	}
}

func shrinkOwnStack() { shrinkstack(getg().m.curg) }

// runCycle is one collection. The world is stopped.
func runCycle(cause gcCause, start int64) {
	if tracing {
		traceBeginCycle()
	}
	initCPU()
	withHeap(flushCaches)
	before := collector.heapBytes.Load()
	markers := mark() // without the lock, as it shrinks stacks
	if hasHeapProfile {
		settleSamples()
	}
	if checking {
		verifyHeap()
	}
	collector.cycles++
	withHeap(func() { sweep(cause) })
	if tracing {
		traceEndCycle()
	}
	end := nanotime()
	collector.restUntil = end + (end-start)*int64(markers)
	recordCycle(cause, start, end, before, markers)
}

func verifyHeap() {
	if bad := mheap.Verify(); bad != 0 {
		print("runtime: object at ", hex(bad), "\n")
		throw("reachable object is freed, or points to a freed one")
	}
}

func flushCaches() {
	for _, pp := range allPs() {
		mheap.Flush(&pp.cache.Cache)
		pp.cache.reported = pp.cache.Taken
		if lowPause && hasHeapProfile {
			restartSampler(pp)
		}
	}
	if lowPause && cycle.phase != phaseMark {
		return // the library's were emptied when this cycle began
	}
	if libraryCaches.clearPools != nil {
		libraryCaches.clearPools()
	}
	for _, cache := range libraryCaches.others {
		*cache = nil
	}
}

func sweep(cause gcCause) {
	dropIdleStacks(cause.givesAllBack() || collector.memoryLimit != never)
	freedStacks := flushStacks()
	collector.live = mheap.Sweep()
	collector.heapBytes.Store(collector.live.Bytes)
	if countsObjects {
		countFrees()
	}
	countMemory()
	collector.survived = account.inUse.Load()
	setGoal()
	giveBack(cause.givesAllBack(), freedStacks)
}

//go:linkname sync_registerPoolCleanup sync.runtime_registerPoolCleanup
func sync_registerPoolCleanup(clear func()) { libraryCaches.clearPools = clear }

//go:linkname boring_registerCache crypto/internal/boring/bcache.registerCache
func boring_registerCache(cache unsafe.Pointer) {
	libraryCaches.others = append(libraryCaches.others, (*unsafe.Pointer)(cache))
}
