//go:build mote

// The collector's cycle and its pacing.
//
// A collection stops the world, marks, and sweeps whole blocks. Nothing runs meanwhile, so compiled code needs
// no write barrier. The next one is due when the heap has grown by GOGC percent.

package runtime

import (
	"internal/runtime/atomic"
	"internal/stringslite"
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
	headroom     uint64     // between live and goal, last time
	cycles       uint32
	forced       uint32
	first        int64 // when the first collection began
	history      *gcHistory
}

// Parts of the runtime and library with work to do in a collection plug in here at first use.
var gcHooks struct {
	clearPools  func()
	clearCaches []*unsafe.Pointer
	markTimers  func(*heap.Marker)

	markFinalized   func(*heap.Marker)
	settleWatchers  func()
	startFinalizers func()

	settleSamples func()
	countPause    func(nanoseconds uint64)
}

// minHeadroom is the least allocation between collections at GOGC=100.
const minHeadroom = 6 << 20

type gcCause uint8

const (
	heapGrew gcCause = iota
	forcedByProgram
	forcedByMemory // give back all that is free
)

func initCollector() {
	collector.percent, collector.memoryLimit = 100, never
	if text := gogetenv("GOGC"); text == "off" || hasPrefix(text, "-") {
		collector.percent = -1
	} else if n, ok := parseCount(text); ok && n < 1<<31 {
		collector.percent = int32(n)
	}
	if text := gogetenv("GOMEMLIMIT"); text != "" && text != "off" {
		var ok bool
		if collector.memoryLimit, ok = parseByteCount(text); !ok {
			print("GOMEMLIMIT=", text, "\n")
			fatal("malformed GOMEMLIMIT; see `go doc runtime/debug.SetMemoryLimit`")
		}
	}
	setGoal()
}

// parseByteCount parses a number with an optional unit: B, KiB, MiB, GiB or TiB.
func parseByteCount(text string) (int64, bool) {
	shift := 0
	if digits, ok := stringslite.CutSuffix(text, "iB"); ok && digits != "" {
		shift = 10 * (1 + stringslite.IndexByte("KMGT", digits[len(digits)-1]))
		if text = digits[:len(digits)-1]; shift == 0 {
			return 0, false
		}
	} else {
		text = stringslite.TrimSuffix(text, "B")
	}
	n, ok := parseCount(text)
	return n << shift, ok && n <= never>>shift
}

func setGoal() {
	live, headroom := collector.live.Bytes, uint64(never)
	if collector.percent >= 0 {
		headroom = max(live-min(live, collector.watcherBytes)+collector.rootBytes, minHeadroom) / 100 * uint64(collector.percent)
	}
	if collector.memoryLimit != never {
		// If the limit cannot be kept, still leave the program some time to run between collections.
		taken := live + live/16 + uint64(stacks.inUse+persistent.bytes)
		room := uint64(collector.memoryLimit) - min(uint64(collector.memoryLimit), taken)
		headroom = min(headroom, max(room-room/8, live/16))
	}
	if checking && collector.percent >= 0 {
		headroom = min(headroom, (live+collector.rootBytes)/4)
	}
	const least = 64 << 10
	collector.goal = live + max(headroom, least)
}

func collectIfDue(more uintptr) {
	if collector.heapBytes.Load()+uint64(more) >= collector.goal && collector.goal != 0 && preemptible() {
		collect(heapGrew)
	}
}

// GC collects garbage, and returns when that is done.
func GC() {
	collect(forcedByProgram)
	if procs.limit.Load()-sched.idleCount.Load() > 1 {
		// Paused threads take a moment to wake. A loop of GC calls would stop them again before they ran.
		linux.Sleep(200 * microsecond)
	}
	if systemGoroutines.Load() != 0 {
		weak_Gosched() // nothing promises it, but programs count on finalizers having run after a call or two
	}
}

//go:linkname freeOSMemory runtime/debug.freeOSMemory
func freeOSMemory() { collect(forcedByMemory) }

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
	if gcHooks.startFinalizers != nil {
		gcHooks.startFinalizers()
	}
}

func shrinkOwnStack() { shrinkstack(getg().m.curg) }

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
	giveBack(cause == forcedByMemory)
	heapLock.unlock()
	if tracing {
		traceEndCycle()
	}
	recordCycle(cause, start, before, markers)
}

// giveBack releases the free memory that the program is unlikely to want before the next collection.
func giveBack(everything bool) {
	// Looking at two cycles keeps a heap whose size swings from being released and faulted in by turns.
	headroom := collector.goal - collector.live.Bytes
	keep := min(max(headroom, collector.headroom), 2*headroom, maxAlloc)
	collector.headroom = headroom
	if everything {
		keep = 0
	} else if collector.memoryLimit == never {
		keep += keep/4 + 2<<20
	}
	mheap.Release(uintptr(keep))

	freeGs.lock.lock()
	for gp := freeGs.list.head; freeGs.stacked != 0; gp = gp.schedlink {
		freeGs.stacked--
		gp.dropStack()
	}
	freeGs.lock.unlock()
	trimStacks(everything)
	armIdleTrim(everything)
}

// idleTrim is one more collection, some time after the program has grown and then gone quiet.
// It is no timer, because it must not hide a deadlock. The M that waits for timers runs it.
var idleTrim = struct {
	at        int64
	run       func()
	footprint uintptr // after the last
}{at: never}

const (
	idleTrimDelay  = 2000 * millisecond
	idleTrimGrowth = 16 << 20
)

func armIdleTrim(trimmed bool) {
	footprint := mheap.Footprint().Dirty + stacks.inUse + stacks.idle
	if trimmed || footprint < idleTrim.footprint {
		idleTrim.at, idleTrim.footprint = never, footprint
	}
	if footprint >= idleTrim.footprint+idleTrimGrowth && collector.percent >= 0 {
		idleTrim.at, idleTrim.run = nanotime()+idleTrimDelay, freeOSMemory
		timerMoved(idleTrim.at)
	}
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

//go:linkname setGCPercent runtime/debug.setGCPercent
func setGCPercent(percent int32) (old int32) {
	withHeapStopped(func() {
		old, collector.percent = collector.percent, max(percent, -1)
		setGoal()
	})
	return old
}

//go:linkname setMemoryLimit runtime/debug.setMemoryLimit
func setMemoryLimit(limit int64) (old int64) {
	withHeapStopped(func() {
		if old = collector.memoryLimit; limit >= 0 {
			collector.memoryLimit = limit
			setGoal()
		}
	})
	return old
}
