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

// allocCache is a P's share of the allocator.
type allocCache struct {
	reported uint64 // how much of Taken is in collector.heapBytes
	heap.Cache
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
// They take eight pages in all, which is the most that a program with no use for them can lose.
var earlyClasses = [...]struct{ slotSize, left uint16 }{
	{earlySmall, earlySmallPages * (heap.PageSize / (earlySmall + ptrSize))},
	{earlyLarge, earlyLargePages * (heap.PageSize / (earlyLarge + ptrSize))},
}

// Most of what package initialisers allocate fits the small slots, and maps and buffers the large ones.
const (
	earlySmall, earlySmallPages = 128, 5
	earlyLarge, earlyLargePages = 512, 3
)

// noPointers is the type of pointer-free objects there. No element of it fits in a slot, so none is scanned.
var noPointers = _type{Size_: heap.MaxMedium}

// allocEarly returns nil once the program has outgrown them. It needs no lock, as it stops when threads start.
func allocEarly(size uintptr, t *_type) unsafe.Pointer {
	for i := range earlyClasses {
		if early := &earlyClasses[i]; size <= uintptr(early.slotSize) {
			if early.left == 0 || threads.started || hasHeapProfile {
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
	for tries := 0; ; tries++ {
		mp := acquirem()
		c := &mp.p.cache
		p := c.Take(class, slotSize, (*heap.Type)(unsafe.Pointer(t))) // we may be on another P by now
		if p == 0 && c.refill(class) {
			p = c.Take(class, slotSize, (*heap.Type)(unsafe.Pointer(t)))
			if hasHeapProfile {
				offerObject(p)
			}
			c.report()
		}
		if p != 0 {
			object := pointerAt(p)
			releasem(mp)
			return object
		}
		makeRoom(mp, slotSize, tries)
	}
}

// refill takes the lock only if the cache is out of pages. It fails if the kernel has no more.
func (c *allocCache) refill(class heap.Class) bool {
	for ok := true; ok; {
		missing := c.Refill(&mheap, class)
		if missing == 0 {
			return true
		}
		withHeap(func() {
			mheap.Eager = mheap.Eager || c.launchesLargeProgram()
			ok = mheap.Supply(&c.Window, missing)
		})
	}
	return false
}

// launchesLargeProgram reports whether package initialisers have used up a window, in a program beside which a huge page is not much.
func (c *allocCache) launchesLargeProgram() bool {
	const largeExecutable = 2 << 20
	return !mainStarted && c.Taken >= heap.BaseAlign/2 && executableSize() >= largeExecutable && collector.memoryLimit == never
}

func allocLarge(size uintptr, t *_type, needzero bool) unsafe.Pointer {
	if size > maxAlloc {
		outOfMemory(-linux.ENOMEM)
	}
	initCPU()
	collectIfDue(size)
	object, span := takeLarge(size)
	for at := span.DirtyStart; needzero && at < span.DirtyEnd; at += zeroingStep {
		zeroSome(add(object, at-span.Addr), min(zeroingStep, span.DirtyEnd-at))
	}
	if t != nil {
		mp := acquirem()
		mheap.SetType(span.Addr, (*heap.Type)(unsafe.Pointer(t)))
		releasem(mp)
	}
	return object
}

func takeLarge(size uintptr) (object unsafe.Pointer, span heap.Span) {
	for tries := 0; ; tries++ {
		mp := acquirem()
		if withHeap(func() { span = mheap.AllocLarge(&mp.p.cache.Cache, size) }); span.Addr != 0 {
			mp.p.cache.report()
			if hasHeapProfile {
				offerObject(span.Addr)
			}
			object = pointerAt(span.Addr)
			releasem(mp)
			return object, span
		}
		makeRoom(mp, size, tries)
	}
}

// zeroingStep takes well under a millisecond, even if every page has to be faulted in.
const zeroingStep = 512 << 10

// zeroSome is a function for its stack check, at which the goroutine can be preempted.
//
//go:noinline
func zeroSome(p unsafe.Pointer, size uintptr) { memclrNoHeapPointers(p, size) }

// makeRoom is called when the kernel has refused more memory, and releases the M. It collects, and
// does so again if other goroutines have taken the room that the last collection made, or another can free more.
func makeRoom(mp *m, size uintptr, tries int) {
	const mostTries = 32
	overtaken := collector.heapBytes.Load()+collector.doomedBytes >= collector.live.Bytes+uint64(size)
	releasem(mp)
	if tries > 0 && !overtaken || tries == mostTries || !preemptible() {
		systemstack(func() { outOfMemory(mheap.Refusal) }) // from there a crash shows every goroutine, as any may be to blame
	}
	collect(kernelRefused)
}

// report tells the collector what the cache has taken, in batches to keep Ps off the shared counter.
func (c *allocCache) report() {
	const batch = 32 << 10
	if taken := c.Taken - c.reported; taken >= batch || checking {
		c.reported += taken
		collector.heapBytes.Add(int64(taken))
	}
}

// objectBase returns the start of the heap object around p, or 0.
func objectBase(p uintptr) uintptr {
	base, _ := mheap.Find(p)
	return base
}
