//go:build mote

// Allocation: the compiler's entry points, over package heap.
//
// The fast path bumps a pointer in the P's cache. It makes no call, so nothing can come between reading
// the P and using it. Collections start only on the slow path, when a run is used up.
//
// Package heap deals in addresses, which keep nothing alive. So from taking a slot until its address has become
// a pointer, no collection may run: the fast path has no stack check there, and the slow paths hold the M.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
	"github.com/mote/mote/runtime/system/linux"
)

const maxAlloc = 1 << 48

// zerobase is the address of every object of size zero.
var zerobase uintptr

var (
	mheap     heap.Heap
	heapLock  mutex
	heapInUse bool

	// sampleAlloc, if the heap is profiled, sees every object that is large or the first of a run.
	sampleAlloc func(object uintptr)
)

// allocCache is a P's share of the allocator.
type allocCache struct {
	reported uint64 // how much of Taken.Bytes is in collector.heapBytes
	heap.Cache
}

// initHeap is called with heapLock held. It maps nothing: the heap does as it grows.
//
//go:noinline
func initHeap() {
	// The heap lies far from the kernel's own choices, at one of 65,536 places within the 512 GB that share an upper
	// page table with the code. It starts just past a lowest table's first address, so that a small program's
	// heap and bookkeeping share that too.
	const lowest, pageTableSpan = 0x20_0000_0000, 2 << 20
	mheap.Init(lowest + uintptr(cheaprandn(1<<16))*pageTableSpan + heap.BaseAlign)
	initCollector()
	heapInUse = true
}

// allocateBytes is for code that has to work without the heap too.
//
//go:noinline
func allocateBytes(size uintptr) unsafe.Pointer { return mallocgc(size, nil, true) }

//go:nosplit
func newobject(t *_type) unsafe.Pointer {
	if size := t.Size_; 0 < size && size <= heap.MaxSmall {
		pointers := uint8(0)
		if t.PtrBytes != 0 {
			pointers = *t.GCData // a type this small has a mask, of one byte
		}
		if p := takeSmall(wordsFor(size), pointers); p != 0 {
			return add(nil, p)
		}
	}
	return mallocgc(t.Size_, t, true)
}

func wordsFor(size uintptr) uintptr { return (size + ptrSize - 1) / ptrSize }

// takeSmall is the fast path, and is inlined. It returns 0 if the run is used up.
func takeSmall(words uintptr, pointers uint8) uintptr {
	return getg().m.p.cache.Runs[heap.SmallClass(words, pointers)].Take(words * ptrSize)
}

// mallocgc allocates an array of t, which may be nil if there are no pointers. Only a large
// pointer-free object may come unzeroed.
//
//go:linkname mallocgc
func mallocgc(size uintptr, t *_type, needzero bool) unsafe.Pointer {
	if t != nil && t.PtrBytes == 0 {
		t = nil
	}
	switch {
	case size == 0:
		return unsafe.Pointer(&zerobase)
	case size <= heap.MaxSmall:
		pointers := uint8(0)
		if t != nil {
			for offset := uintptr(0); offset+t.Size_ <= size; offset += t.Size_ {
				pointers |= *t.GCData << (offset / ptrSize % 8)
			}
		}
		words := wordsFor(size)
		if p := takeSmall(words, pointers); p != 0 {
			return add(nil, p)
		}
		if p := allocEarly(size, t); p != nil {
			return p
		}
		return allocSlow(heap.SmallClass(words, pointers), words*ptrSize, nil)
	case t != nil && lacksMask(t):
		t = scannable(t)
	}
	if size > heap.MaxMedium {
		return allocLarge(size, t, needzero || t != nil)
	}
	class, slotSize := heap.MediumClass(size, t != nil)
	if p := getg().m.p.cache.Take(class, slotSize, (*heap.Type)(unsafe.Pointer(t))); p != 0 {
		return add(nil, p)
	}
	if p := allocEarly(size, t); p != nil {
		return p
	}
	return allocSlow(class, slotSize, t)
}

// A short program allocates a few objects in each of many classes, and would fault in a page for each.
// So the first objects share two classes, which can hold anything that fits because they record its type.
var earlyClasses = [...]struct{ slotSize, left uint16 }{{128, 150}, {512, 21}}

// noPointers is the type of pointer-free objects there. No element of it fits in a slot, so none is scanned.
var noPointers = _type{Size_: heap.MaxMedium}

// allocEarly returns nil once the program has outgrown them. It needs no lock, as it stops when threads start.
func allocEarly(size uintptr, t *_type) unsafe.Pointer {
	for i := range earlyClasses {
		if early := &earlyClasses[i]; size <= uintptr(early.slotSize) {
			if early.left == 0 || threads.started || sampleAlloc != nil {
				break
			}
			early.left--
			if t == nil {
				t = &noPointers
			}
			class, slotSize := heap.MediumClass(uintptr(early.slotSize), true)
			return allocSlow(class, slotSize, t)
		}
	}
	return nil
}

// allocSlow opens a new run of the class, and takes its first slot.
func allocSlow(class heap.Class, slotSize uintptr, t *_type) unsafe.Pointer {
	collectIfDue(0)
	for retried := false; ; retried = true {
		mp := acquirem()
		c := &mp.p.cache
		p := c.Take(class, slotSize, (*heap.Type)(unsafe.Pointer(t))) // we may be on another P by now
		if p == 0 && c.refill(class) {
			p = c.Take(class, slotSize, (*heap.Type)(unsafe.Pointer(t)))
			if sampleAlloc != nil {
				sampleAlloc(p)
			}
			c.report()
		}
		object := pointerAt(p)
		releasem(mp)
		if object != nil {
			return object
		}
		makeRoom(retried)
	}
}

// refill takes the lock only if the cache is out of pages. It fails if the kernel has no more.
func (c *allocCache) refill(class heap.Class) bool {
	for !c.Refill(&mheap, class) {
		lockHeap()
		ok := mheap.Supply(&c.Cache, class)
		heapLock.unlock()
		if !ok {
			return false
		}
	}
	return true
}

// lockHeap also sets the heap up, at its first use.
func lockHeap() {
	heapLock.lock()
	if !heapInUse {
		initHeap()
	}
}

func allocLarge(size uintptr, t *_type, needzero bool) unsafe.Pointer {
	if size > maxAlloc {
		outOfMemory(-linux.ENOMEM)
	}
	collectIfDue(size)
	for retried := false; ; retried = true {
		mp := acquirem()
		lockHeap()
		large := mheap.AllocLarge(&mp.p.cache.Cache, size, (*heap.Type)(unsafe.Pointer(t)))
		if size >= idleTrimGrowth/2 {
			armIdleTrim(false) // no collection may follow to notice the growth
		}
		heapLock.unlock()
		mp.p.cache.report()
		if sampleAlloc != nil && large.Addr != 0 {
			sampleAlloc(large.Addr)
		}
		if needzero {
			large.Zero()
		}
		object := pointerAt(large.Addr)
		releasem(mp)
		if object != nil {
			return object
		}
		makeRoom(retried)
	}
}

// makeRoom is called when the kernel refuses more memory.
func makeRoom(retried bool) {
	if retried || !preemptible() {
		systemstack(func() { outOfMemory(-linux.ENOMEM) }) // from there a crash shows every goroutine, as any may be to blame
	}
	reclaim()
}

// report tells the collector what the cache has taken, in batches to keep Ps off the shared counter.
func (c *allocCache) report() {
	const batch = 32 << 10
	if taken := c.Taken.Bytes - c.reported; taken >= batch || checking {
		initCPU() // a program that allocates this much will repay it
		c.reported += taken
		collector.heapBytes.Add(int64(taken))
	}
}

// objectBase returns the start of the heap object around p, or 0.
func objectBase(p uintptr) uintptr {
	base, _ := mheap.Find(p)
	return base
}
