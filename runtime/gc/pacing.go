//go:build mote

// Pacing: when the next collection is due.
//
// The work of a collection is in proportion to what is alive. So the heap may first grow by GOGC percent of that,
// which keeps the cost for each byte allocated constant. That is the goal, in bytes of objects.
//
// A memory limit adds a ceiling, on the pages in the account. If what survives a collection fits under the limit, the ceiling
// holds, whatever that costs. If not, no number of collections can help, and they get at most half of the time.

package runtime

import (
	"internal/stringslite"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/goroutine/table"
)

const (
	minPacedHeap = 6 << 20  // a smaller heap is paced as one of this size
	minHeadroom  = 64 << 10 // between collections, whatever the settings

	// These are fractions of the memory limit.
	leastMargin, mostMargin = 64, 8 // left for what the account misses, which is mostly the executable
	leastRoom               = 32    // between collections, even if that goes a little over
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
		smaller, _, known := cut("KMGT", digits[len(digits)-1])
		if !known {
			return 0, false
		}
		text, shift = digits[:len(digits)-1], 10*(len(smaller)+1)
	} else {
		text = stringslite.TrimSuffix(text, "B")
	}
	n, ok := parseCount(text)
	return n << shift, ok && n <= never>>shift
}

func setGoal() {
	live, headroom := collector.live.Bytes, uint64(never)
	if collector.percent >= 0 {
		// What has only been kept for a finalizer is about to go. It sets no pace, and uses up to half of the headroom.
		doomed := min(live, collector.doomedBytes)
		headroom = max(live-doomed+collector.rootBytes, minPacedHeap) / 100 * uint64(collector.percent)
		headroom -= min(doomed, headroom/2)
		if checking {
			headroom = min(headroom, (live+collector.rootBytes)/4)
		}
	}
	collector.goal = live + max(headroom, minHeadroom)

	limit := uint64(collector.memoryLimit)
	collector.target = limit - min(max(executableSize(), limit/leastMargin), limit/mostMargin)
	collector.ceiling = max(collector.target, collector.survived+max(limit/leastRoom, minHeadroom))
}

// executableSize is that of the code and constants, which lie above the variables.
func executableSize() uint64 {
	_, end := table.StaticData()
	return uint64(end - table.TextStart())
}

// nextGC returns the size of the heap at which the next collection is expected.
func nextGC() uint64 {
	if collector.memoryLimit == never {
		return collector.goal
	}
	return min(collector.goal, collector.live.Bytes+collector.ceiling-collector.survived)
}

// collectIfDue is called before the heap grows by more bytes.
func collectIfDue(more uintptr) {
	if lowPause {
		payForAllocation(more)
	} else if (collector.heapBytes.Load()+uint64(more) >= collector.goal && collector.goal != 0 || overCeiling(more)) && preemptible() {
		collect(heapGrew)
	}
}

// collectForStack is called before a stack of the given size is taken, where no lock is held. Stacks are no garbage,
// so they count only towards the ceiling.
func collectForStack(size uintptr) {
	if hasHeap && account.inUse.Load()+uint64(size) > collector.ceiling {
		collectIfOverCeiling(size)
	}
}

//go:noinline
func collectIfOverCeiling(more uintptr) {
	if overCeiling(more) && getg().m.locks == 0 {
		collect(heapGrew)
	}
}

func overCeiling(more uintptr) bool {
	if account.inUse.Load()+uint64(more) <= collector.ceiling || collector.ceiling == 0 {
		return false
	}
	if collector.survived+uint64(more) > uint64(collector.memoryLimit) && nanotime() < collector.restUntil {
		collector.restedAfter = collector.cycles
		return false
	}
	return true
}

//go:linkname setGCPercent runtime/debug.setGCPercent
func setGCPercent(percent int32) (old int32) {
	withHeap(func() {
		old, collector.percent = collector.percent, max(percent, -1)
		setGoal()
		planQuietCollection()
	})
	if lowPause && percent < 0 {
		finishCycle() // the caller counts on no collection running from here on
	}
	return old
}

//go:linkname setMemoryLimit runtime/debug.setMemoryLimit
func setMemoryLimit(limit int64) (old int64) {
	withHeap(func() {
		if old = collector.memoryLimit; limit >= 0 {
			collector.memoryLimit = limit
			setGoal()
		}
	})
	return old
}
