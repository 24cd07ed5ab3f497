//go:build mote

// The heap profile.
//
// It is on only in a program that links a reader of it: its gate then runs startHeapProfile at
// start. The allocator's slow path offers objects to a heap.Sampler, and after each marking the
// chosen ones are checked for life. The profile shows the state at the last collection, because newer
// garbage would pass for memory in use.

package runtime

import (
	"internal/profilerecord"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/base/vec"
	"github.com/mote/mote/runtime/gc/heap"
)

// MemProfileRate is the mean number of bytes allocated between samples of the heap profile.
// With 1 every object is recorded, and with 0 none. Set it once, as early as possible.
var MemProfileRate int = 512 << 10

type heapTally struct {
	allocs, frees int64 // up to the last collection
	recent        int64 // allocations since
}

type sampledObject struct {
	addr  uintptr
	tally *heapTally
}

type heapSampler struct {
	rate int // what MemProfileRate was when it started
	heap.Sampler
}

var heapProfile struct {
	stacks   stackTable[heapTally]
	objects  vec.Vec[sampledObject] // not known to be dead; guarded by the table's lock
	samplers [maxProcs]*heapSampler
}

// startHeapProfile runs before the package initialisers, and again after them. That closes the
// runs that they opened, so a rate set at the top of main holds from the next object on.
//
//go:noinline
func startHeapProfile() {
	mp := acquirem()
	restartSampler(mp.p)
	releasem(mp)
}

func restartSampler(pp *p) *heapSampler {
	s := heapProfile.samplers[pp.id]
	if s == nil {
		s = persistentNew[heapSampler]()
		heapProfile.samplers[pp.id] = s
	}
	s.rate = MemProfileRate
	s.Restart(&mheap, &pp.cache.Cache, nextSampleGap())
	return s
}

// offerObject is called with preemption off.
//
//go:noinline
func offerObject(addr uintptr) {
	pp := getg().m.p
	s := heapProfile.samplers[pp.id]
	if s == nil || s.rate != MemProfileRate {
		s = restartSampler(pp)
	}
	if s.rate > 0 && s.Chooses(&mheap, &pp.cache.Cache, addr, nextSampleGap) {
		withCallers(0, func(pcs []uintptr) {
			_, size := mheap.Find(addr)
			heapProfile.stacks.lock.lock()
			tally := heapProfile.stacks.tally(pcs, size)
			tally.recent++
			heapProfile.objects.Push(sampledObject{addr, tally})
			heapProfile.stacks.lock.unlock()
		})
	}
}

func nextSampleGap() uintptr {
	if MemProfileRate <= 1 {
		return 0
	}
	return uintptr(min(exponential()*float64(MemProfileRate), maxAlloc))
}

// exponential draws from the distribution with mean 1, by von Neumann's method, which needs no
// logarithm: a falling series of uniform numbers that starts at x has an odd length with probability e⁻ˣ.
func exponential() float64 {
	for whole := 0.0; ; whole++ {
		first, odd := cheaprand64(), true
		for last, next := first, cheaprand64(); next < last; last, next = next, cheaprand64() {
			odd = !odd
		}
		if odd {
			return whole + float64(first)/(1<<64)
		}
	}
}

// settleSamples runs when marking is over.
//
//go:noinline
func settleSamples() {
	objects := &heapProfile.objects
	for i := objects.Len() - 1; i >= 0; i-- {
		object := objects.At(i)
		object.tally.allocs += object.tally.recent
		object.tally.recent = 0
		if !mheap.Marked(object.addr) {
			object.tally.frees++
			*object = objects.Pop()
		}
	}
	if !lowPause { // which does it in flushCaches
		for _, pp := range allPs() { // the runs that they cut short are gone
			restartSampler(pp)
		}
	}
}

// readHeapProfile counts the records, and visits them if there are at most room.
//
//go:noinline
func readHeapProfile(room int, inuseZero bool, visit func(i int, pcs []uintptr, size, allocs, frees int64)) (n int, ok bool) {
	each := func(copying bool) (n int) {
		for e := heapProfile.stacks.newest; e != nil; e = e.older {
			allocs := e.tally.allocs
			if collector.cycles == 0 { // better to show garbage than nothing
				allocs = e.tally.recent
			}
			if inuseZero || allocs != e.tally.frees {
				if copying {
					visit(n, e.pcs, int64(e.size), allocs, e.tally.frees)
				}
				n++
			}
		}
		return n
	}
	heapProfile.stacks.lock.lock()
	if n = each(false); n <= room {
		each(true)
	}
	heapProfile.stacks.lock.unlock()
	return n, n <= room
}

// A MemProfileRecord describes the sampled objects of one size that one call stack allocated.
type MemProfileRecord struct {
	AllocBytes, FreeBytes     int64
	AllocObjects, FreeObjects int64
	Stack0                    [32]uintptr // ends at the first zero
}

// InUseBytes returns the size of the objects that are not freed.
func (r *MemProfileRecord) InUseBytes() int64 { return r.AllocBytes - r.FreeBytes }

// InUseObjects returns the number of objects that are not freed.
func (r *MemProfileRecord) InUseObjects() int64 { return r.AllocObjects - r.FreeObjects }

// Stack returns the part of r.Stack0 that is in use.
func (r *MemProfileRecord) Stack() []uintptr { return untilZero(r.Stack0[:]) }

// MemProfile returns the number of records in the heap profile, and copies them if p has room.
// Those whose objects are all freed count only if inuseZero is set.
func MemProfile(p []MemProfileRecord, inuseZero bool) (n int, ok bool) {
	return readHeapProfile(len(p), inuseZero, func(i int, pcs []uintptr, size, allocs, frees int64) {
		p[i] = MemProfileRecord{allocs * size, frees * size, allocs, frees, shortStack(pcs)}
	})
}

//go:linkname pprof_memProfileInternal
func pprof_memProfileInternal(p []profilerecord.MemProfileRecord, inuseZero bool) (n int, ok bool) {
	return readHeapProfile(len(p), inuseZero, func(i int, pcs []uintptr, size, allocs, frees int64) {
		p[i] = profilerecord.MemProfileRecord{AllocObjects: allocs, FreeObjects: frees, Stack: pcs}
		setObjectSize(&p[i], size)
	})
}
