//go:build mote

// Giving memory back to the kernel.
//
// There is no background work. Each collection releases what the program will not need before the next, and
// one more collection follows if the program grows and then goes quiet.

package runtime

// lastHeadroom is what the previous collection left between the live heap and the goal.
var lastHeadroom uint64

// giveBack releases the free memory that the program is unlikely to want before the next collection.
func giveBack(everything bool) {
	// Looking at two cycles keeps a heap whose size swings from being released and faulted in by turns.
	headroom := collector.goal - collector.live.Bytes
	keep := min(max(headroom, lastHeadroom), 2*headroom, maxAlloc)
	lastHeadroom = headroom
	if everything {
		keep = 0
	} else if collector.memoryLimit == never {
		keep += keep/4 + 2<<20 // for part-filled blocks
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
	footprint uintptr // the least since the last one
}{at: never}

const (
	idleTrimDelay  = 2000 * millisecond
	idleTrimGrowth = 16 << 20
)

// armIdleTrim sets or clears the time, with the heap locked. If trimmed is set, all free memory has just gone back.
func armIdleTrim(trimmed bool) {
	footprint := mheap.Footprint().Dirty + stacks.inUse + stacks.idle
	if trimmed || footprint < idleTrim.footprint {
		idleTrim.at, idleTrim.footprint = never, footprint
	}
	if collector.percent < 0 {
		idleTrim.at = never
	} else if footprint >= idleTrim.footprint+idleTrimGrowth {
		idleTrim.at = nanotime() + idleTrimDelay
		timerMoved(idleTrim.at)
	}
}

//go:noinline
func reclaim() { collect(reclaiming) }
