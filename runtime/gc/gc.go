//go:build mote

// The collector's cycle.
//
// A collection stops the world, marks, and sweeps whole blocks. Nothing runs meanwhile, so compiled code needs
// no write barrier. It ends by deciding when the next is due (pacing.go) and what memory to give back (giveback.go).

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
	"github.com/mote/mote/runtime/system/linux"
)

var collector struct {
	heapBytes atomic.Uint64 // live at the last collection, plus allocated since
	goal      uint64        // heapBytes at which to collect, or 0 before the heap's first use

	// These change only while the world is stopped.
	percent      int32 // GOGC; negative is off
	memoryLimit  int64
	live         heap.Survivors
	allocated    heap.Count // in all, up to the last collection
	rootBytes    uint64     // stacks and globals that it scanned
	watcherBytes uint64     // the part of live that is watchers, most of which are often about to go
	cycles       uint32
	forced       uint32 // the cycles that the program asked for
	firstStart   int64  // when the first began
	history      *gcHistory
}

// Parts of the runtime and library with work to do in a collection plug in here at first use.
var gcHooks struct {
	clearPools  func()
	clearCaches []*unsafe.Pointer

	settleSamples func()
	countPause    func(nanoseconds uint64)
}

type gcCause uint8

const (
	heapGrew   gcCause = iota
	reclaiming         // the program has gone quiet, or the kernel refuses more
	calledGC
	calledFreeOSMemory
)

func (c gcCause) forced() bool       { return c == calledGC || c == calledFreeOSMemory }
func (c gcCause) givesAllBack() bool { return c == reclaiming || c == calledFreeOSMemory }

// GC collects garbage, and returns when that is done.
func GC() {
	collect(calledGC)
	if busyPs := procs.limit.Load() - sched.idleCount.Load(); busyPs > 1 {
		// Paused threads take a moment to wake. A loop of GC calls would stop them again before they ran.
		linux.Sleep(200 * microsecond)
	}
	if systemGoroutines.Load() != 0 {
		yieldToFinalizers() // nothing promises it, but programs count on finalizers having run after a call or two
	}
}

//go:linkname freeOSMemory runtime/debug.freeOSMemory
func freeOSMemory() { collect(calledFreeOSMemory) }

func collect(cause gcCause) {
	seen, start := collector.cycles, nanotime()
	stopTheWorld(func() {
		if cause != heapGrew || collector.cycles == seen { // else another goroutine got in first
			runCycle(cause, start)
		}
	})
	if gp := getg(); gp == gp.m.curg {
		systemstack(shrinkOwnStack) // not in the cycle, whose closure is on that stack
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
	lockHeap()
	collector.allocated = heap.Count{}
	for _, pp := range allPs() {
		mheap.Flush(&pp.cache.Cache)
		pp.cache.reported = pp.cache.Taken.Bytes
		collector.allocated.Add(pp.cache.Taken)
	}
	before := collector.heapBytes.Load()
	if gcHooks.clearPools != nil {
		gcHooks.clearPools()
	}
	for _, cache := range gcHooks.clearCaches {
		*cache = nil
	}

	markers := mark()
	if gcHooks.settleSamples != nil {
		gcHooks.settleSamples()
	}
	if checking {
		if bad := mheap.Verify(); bad != 0 {
			print("runtime: object at ", hex(bad), "\n")
			throw("reachable object is freed, or points to a freed one")
		}
	}
	collector.live = mheap.Sweep()
	collector.heapBytes.Store(collector.live.Bytes)
	setGoal()
	giveBack(cause.givesAllBack())
	heapLock.unlock()
	if tracing {
		traceEndCycle()
	}
	recordCycle(cause, start, before, markers)
}

//go:linkname sync_registerPoolCleanup sync.runtime_registerPoolCleanup
func sync_registerPoolCleanup(clear func()) { gcHooks.clearPools = clear }

//go:linkname boring_registerCache crypto/internal/boring/bcache.registerCache
func boring_registerCache(cache unsafe.Pointer) {
	gcHooks.clearCaches = append(gcHooks.clearCaches, (*unsafe.Pointer)(cache))
}

// withHeapStopped is for reading and changing the collector's state.
func withHeapStopped(fn func()) {
	stopTheWorld(func() {
		lockHeap()
		fn()
		heapLock.unlock()
	})
}
