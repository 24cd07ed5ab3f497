//go:build mote

// Pacing: when the next collection is due.
//
// The work of a collection is in proportion to what is alive. So the heap may first grow by GOGC percent of that,
// which keeps the cost for each byte allocated constant. A memory limit can only bring the goal closer.

package runtime

import (
	"internal/stringslite"
	_ "unsafe" // for go:linkname
)

const (
	minPacedHeap = 6 << 20  // a smaller heap is paced as one of this size
	minHeadroom  = 64 << 10 // between collections, whatever the settings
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
		work := live - min(live, collector.watcherBytes) + collector.rootBytes
		headroom = max(work, minPacedHeap) / 100 * uint64(collector.percent)
	}
	if limit := uint64(collector.memoryLimit); limit != never {
		// The heap takes more than its objects do, in bookkeeping and part-filled blocks: hence the margins.
		taken := live + live/16 + uint64(stacks.inUse+persistent.bytes)
		room := limit - min(limit, taken)
		// If the limit cannot be kept, still leave the program some time to run between collections.
		headroom = min(headroom, max(room-room/8, live/16))
	}
	if checking && collector.percent >= 0 {
		headroom = min(headroom, (live+collector.rootBytes)/4)
	}
	collector.goal = live + max(headroom, minHeadroom)
}

// collectIfDue is called before the heap grows by more bytes.
func collectIfDue(more uintptr) {
	if collector.heapBytes.Load()+uint64(more) >= collector.goal && collector.goal != 0 && preemptible() {
		collect(heapGrew)
	}
}

//go:linkname setGCPercent runtime/debug.setGCPercent
func setGCPercent(percent int32) (old int32) {
	withHeapStopped(func() {
		old, collector.percent = collector.percent, max(percent, -1)
		setGoal()
		armIdleTrim(false)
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
