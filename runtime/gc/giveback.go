//go:build mote

// Giving memory back to the kernel.
//
// There is no background work. Each collection releases what the program will not need before the next. If no
// next one comes, a quiet collection does: it releases all that is free, and lets finalizers close lost files.

package runtime

import _ "unsafe" // for go:linkname

// lastHeadroom is what the previous collection left between the live heap and the goal.
var lastHeadroom uint64

// giveBack releases the idle pages that the program is unlikely to want before the next collection, in
// which it may need as many for stacks as it has just freed. The heap is locked.
func giveBack(everything bool, freedStacks uint64) {
	const calls = 2048 // a few milliseconds' worth; scattered pages take several collections
	keep := idleWanted()
	lastHeadroom = collector.goal - collector.live.Bytes
	if everything {
		release(0, never)
	} else {
		release(keep+freedStacks, calls)
	}

	footprint := account.inUse.Load() + account.idle
	if everything {
		quiet.footprint = footprint
	}
	quiet.grown = false
	if noteFootprint(footprint); !quiet.grown {
		planQuietCollection()
	}
}

// idleWanted is what objects are likely to need of the idle pages.
func idleWanted() uint64 {
	const slack = 2 << 20 // and a quarter more, for part-filled blocks

	// Looking at two cycles keeps a heap whose size swings from being released and faulted in by turns.
	headroom := collector.goal - collector.live.Bytes
	keep := min(max(headroom, lastHeadroom), 2*min(headroom, maxAlloc))
	return keep + keep/4 + slack
}

// The quiet collection is no timer, because it must not hide a deadlock. The monitor sees to it, or else the alarm.
var quiet = struct {
	at        int64
	footprint uint64 // the least since the last one
	grown     bool
}{at: never}

// A program that has grown may have needed the memory only for a while, so its quiet collection comes sooner. That is one
// more pause, whose length follows the footprint before. So growth has to be a multiple of that: more than the
// default pacing adds, or a quiet server would have such a pause for each ordinary one.
const (
	quietAfterGrowth = 2000 * millisecond
	growthFactor     = 3
	leastGrowth      = 16 << 20
)

// forcegcperiod is the longest time from one collection to the next. Tests shorten it.
//
//go:linkname forcegcperiod
var forcegcperiod int64 = 120_000 * millisecond

// noteFootprint is called with the heap locked.
func noteFootprint(bytes uint64) {
	quiet.footprint = min(quiet.footprint, bytes)
	if !quiet.grown && bytes >= growthFactor*quiet.footprint+leastGrowth {
		quiet.grown = true
		planQuietCollection()
	}
}

// planQuietCollection is called with the heap locked.
func planQuietCollection() {
	retry := int64(1000 * millisecond) // the alarm may ring at a moment when the goroutine cannot be stopped
	delay := forcegcperiod
	if quiet.grown {
		delay = min(delay, quietAfterGrowth)
	}
	wanted := collector.percent >= 0 && (quiet.grown || collector.cycles != 0)
	if lowPause && cycleCanStall() {
		wanted, delay, retry = true, stallTime, stallTime
	}
	if quiet.at = never; wanted {
		quiet.at = nanotime() + delay
	}
	if hasThreads && !threads.started && !threads.alone {
		if wanted {
			setAlarm(delay, retry) // without it, the collection waits until the program sleeps
		} else {
			dropAlarm()
		}
	}
}

// collectIfQuiet is called by the scheduler, and reports whether it did.
func collectIfQuiet() bool {
	due := quiet.at != never && nanotime() >= quiet.at
	if due {
		collectQuietly()
	}
	return due
}

//go:noinline
func collectQuietly() { collect(wentQuiet) }
