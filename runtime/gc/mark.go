//go:build mote

// Marking, on one thread or several.
//
// The roots are cut into jobs that markers claim in turn. A marker that runs dry says that it is hungry,
// and one with work to spare puts some in the pool. Marking is over when no marker is busy and the pool is empty.

package runtime

import (
	"internal/runtime/atomic"

	"github.com/mote/mote/runtime/gc/heap"
	"github.com/mote/mote/runtime/goroutine/table"
)

var marking struct {
	lock    mutex
	cycle   uint32 // odd while marking is open to helpers
	busy    uint32 // how many markers have work, or may find some
	markers int    // how many have joined
	pool    heap.Pool

	nextJob   atomic.Uintptr
	rootBytes atomic.Uint64
	_         [64]byte
	hungry    uint32 // every marker polls it, so it has a cache line to itself
	_         [64]byte
}

const (
	// A live heap of this size repays starting threads, and pointers of this size repay waking them.
	threadedHeap = 16 << 20
	parallelScan = 512 << 10

	goroutinesPerJob = 64
)

// A marker is a P's state for marking.
type marker struct {
	heap.Marker
	stackScan
}

// mark marks all that is reachable, and returns how many threads took part.
func mark() (markers int) {
	mk := &getg().m.p.marker
	marking.rootBytes.Store(0)
	if hasGoroutines {
		unlistDeadGs()
	}

	// Words that only may be pointers have to be checked against the last cycle's marks.
	for _, gp := range allgs {
		if gp.interrupted {
			marking.rootBytes.Add(int64(mk.scanG(gp)))
		}
	}
	mheap.ClearMarks()

	if collector.live.Bytes > threadedHeap && !lean {
		needThreads()
	}
	parallel := threads.started && expectedScan() > parallelScan && severalProcs()
	mk.Begin(&mheap, parallel)
	for !mk.guesses.Empty() {
		mk.Mark(mk.guesses.Pop())
	}

	if parallel {
		mk.markTogether()
	} else {
		mk.markAlone()
	}

	collector.rootBytes = marking.rootBytes.Load()
	if watchedKinds.Load() != 0 {
		settleWatches(mk)
	}
	if checking && !marking.pool.Empty() {
		throw("marking left work in the pool")
	}
	return marking.markers
}

// expectedScan is the bytes that the last collection scanned.
func expectedScan() uint64 { return collector.live.ScanBytes + collector.rootBytes }

func (mk *marker) markAlone() {
	marking.markers = 1
	for job := uintptr(0); mk.markRoots(job); job++ {
		mk.Drain(&marking.hungry)
	}
	mk.End()
}

//go:noinline
func (mk *marker) markTogether() {
	marking.lock.lock()
	marking.nextJob.Store(0)
	marking.cycle, marking.busy, marking.markers = marking.cycle+1, 1, 1
	cycle := marking.cycle
	marking.lock.unlock()
	recruitMarkers()
	mk.work(cycle)
	world.errand = nil
}

//go:noinline
func severalProcs() bool {
	needProcs()
	return procs.limit.Load() > 1
}

// recruitMarkers calls on the paused Ms, and starts idle Ps, whose Ms pause as soon as they have them.
func recruitMarkers() {
	world.errand = helpMark
	announce()
	wanted := expectedScan() / parallelScan
	for ; wanted > 0 && startIdleP(false); wanted-- {
	}
}

// helpMark is the errand of a paused M, which may get to it when marking is over.
func helpMark() {
	marking.lock.lock()
	cycle := marking.cycle
	open := cycle%2 == 1 && world.errand != nil
	if open {
		marking.busy++
		marking.markers++
	}
	marking.lock.unlock()
	if open {
		mk := &getg().m.p.marker
		mk.Begin(&mheap, true)
		mk.work(cycle)
	}
}

// work is one thread's part in marking together.
func (mk *marker) work(cycle uint32) {
	for mk.markRoots(marking.nextJob.Add(1) - 1) {
		mk.drain()
	}
	mk.drain() // the guesses, if others took every job
	for mk.awaitWork(cycle) {
		mk.drain()
	}
	mk.End()
}

// drain scans until mk has nothing left, and shares whenever another marker is hungry.
func (mk *marker) drain() {
	for !mk.Drain(&marking.hungry) {
		marking.lock.lock()
		mk.Give(&marking.pool)
		marking.hungry = 0
		marking.lock.unlock()
	}
}

// awaitWork reports whether it got some from the pool, as opposed to marking being over.
func (mk *marker) awaitWork(cycle uint32) bool {
	marking.lock.lock()
	marking.busy--
	for wait := backoff(0); marking.cycle == cycle; {
		if !marking.pool.Empty() {
			marking.busy++
			mk.Take(&marking.pool, marking.markers-int(marking.busy))
			marking.lock.unlock()
			return true
		}
		if marking.busy == 0 {
			// No one is left to take work, so what is marked from here on must not be given away.
			marking.cycle, marking.hungry = marking.cycle+1, 0
			break
		}
		marking.hungry = 1
		marking.lock.unlock()
		for atomic.Load(&marking.hungry) != 0 && atomic.Load(&marking.busy) != 0 && atomic.Load(&marking.cycle) == cycle {
			wait.step()
		}
		marking.lock.lock()
	}
	marking.lock.unlock()
	return false
}

// markRoots does one job, and reports whether there was one with that number.
// The first is the globals, and each of the others a batch of goroutines.
func (mk *marker) markRoots(job uintptr) bool {
	if job == 0 {
		mk.markGlobals()
		return true
	}
	first, scanned := (job-1)*goroutinesPerJob, uintptr(0)
	for i := first; i < min(first+goroutinesPerJob, allglen); i++ {
		if lowPause {
			mk.scanIfOwed(gAt(i))
			continue
		}
		if gp := gAt(i); gp.status() != _Gdead && !gp.interrupted {
			if gp != world.stopper { // its stack holds the closure that we are running; see collect
				shrinkstack(gp)
			}
			scanned += mk.scanG(gp)
		}
	}
	marking.rootBytes.Add(int64(scanned))
	return first < allglen
}

func (mk *marker) markGlobals() {
	table.EachRoot(func(base uintptr, pointers table.Bitmap) {
		eachSpan(base, mapOf(pointers), mk.MarkWords)
		marking.rootBytes.Add(int64(pointers.Words * ptrSize))
	})
	if timerQueuesUsed.Load() != 0 || bubbleQueues.list != nil {
		markTimers(&mk.Marker)
	}
}
