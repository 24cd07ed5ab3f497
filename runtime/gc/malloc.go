//go:build mote

// Allocation: the compiler's entry points, over package heap.
//
// The fast path bumps a pointer in the P's cache. It makes no call, so nothing can come between reading
// the P and using it. Collections start only on the slow path, when a run is used up.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/runtime/gc"
	"internal/runtime/math"
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
)

const maxAlloc = 1 << 48

// zerobase is the address of every object of size zero.
var zerobase uintptr

var (
	mheap    heap.Heap
	heapLock mutex

	// allocateBytes is set once the heap is in use, for code that has to work without it too.
	allocateBytes func(size uintptr) unsafe.Pointer

	// sampleAlloc, if the heap is profiled, sees every object that is large or the first of a run.
	sampleAlloc func(object uintptr)
)

// allocCache is a P's share of the allocator.
type allocCache struct {
	reported uint64 // how much of Taken.Bytes is in collector.heapBytes
	heap.Cache
}

// initHeap is called with heapLock held. It maps nothing: the heap does as it grows.
func initHeap() {
	// The heap lies far from the kernel's own choices, at one of 65,536 places within the 512 GB that share an upper
	// page table with the code. It starts just past a lowest table's first address, so that a small program's
	// heap and bookkeeping share that too.
	const lowest, pageTableSpan = 0x20_0000_0000, 2 << 20
	random := uintptr(startupRand[0]^startupRand[8]) | uintptr(startupRand[1]^startupRand[9])<<8
	mheap.Init(lowest + random*pageTableSpan + heap.BaseAlign)
	initCPU()
	initCollector()
	allocateBytes = func(size uintptr) unsafe.Pointer { return mallocgc(size, nil, true) }
}

//go:nosplit
func newobject(t *_type) unsafe.Pointer {
	if size := t.Size_; size-1 < heap.MaxSmall {
		pointers := uint8(0)
		if t.PtrBytes != 0 {
			pointers = *t.GCData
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
	case t != nil && t.TFlag&abi.TFlagGCMaskOnDemand != 0:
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

func newarray(t *_type, n int) unsafe.Pointer {
	size, overflow := math.MulUintptr(t.Size_, uintptr(n))
	if overflow || size > maxAlloc || n < 0 {
		panic(plainError("runtime: allocation size out of range"))
	}
	return mallocgc(size, t, true)
}

func allocSlow(class heap.Class, slotSize uintptr, t *_type) unsafe.Pointer {
	collectIfDue(0)
	for retried := false; ; retried = true {
		mp := acquirem()
		c := &mp.p.cache
		p := c.Take(class, slotSize, (*heap.Type)(unsafe.Pointer(t))) // we may be on another P by now
		if p == 0 && (c.Refill(&mheap, class) || c.supply(class) && c.Refill(&mheap, class)) {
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

func (c *allocCache) supply(class heap.Class) bool {
	lockHeap()
	ok := mheap.Supply(&c.Cache, class)
	heapLock.unlock()
	return ok
}

func lockHeap() {
	heapLock.lock()
	if allocateBytes == nil {
		initHeap()
	}
}

func allocLarge(size uintptr, t *_type, needzero bool) unsafe.Pointer {
	if size > maxAlloc {
		outOfMemory()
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
		outOfMemory()
	}
	collect(forcedByMemory)
}

// report tells the collector what the cache has taken, in batches to keep Ps off the shared counter.
func (c *allocCache) report() {
	const batch = 32 << 10
	if taken := c.Taken.Bytes - c.reported; taken >= batch || checking {
		c.reported += taken
		collector.heapBytes.Add(int64(taken))
	}
}

// roundupsize returns the capacity in bytes that stock Go gives a slice of the given size.
// Programs can see it, so we keep it, though our own classes differ.
func roundupsize(size uintptr, noscan bool) uintptr {
	if size > gc.MaxSmallSize-gc.MallocHeaderSize {
		return max(size, alignUp(size, gc.PageSize))
	}
	header := uintptr(0)
	if !noscan && size > gc.MinSizeForMallocHeader {
		header = gc.MallocHeaderSize
	}
	var class uint8
	if size += header; size <= gc.SmallSizeMax {
		class = gc.SizeToSizeClass8[(size+gc.SmallSizeDiv-1)/gc.SmallSizeDiv]
	} else {
		class = gc.SizeToSizeClass128[(size-gc.SmallSizeMax+gc.LargeSizeDiv-1)/gc.LargeSizeDiv]
	}
	return uintptr(gc.SizeClassToSize[class]) - header
}

// scannable returns a type with a pointer mask that describes the same memory as an array of t.
// The compiler and reflect leave out the masks of large types.
func scannable(t *_type) *_type {
	for t.TFlag&abi.TFlagGCMaskOnDemand != 0 && t.Kind() == abi.Array {
		t = t.Elem()
	}
	if slot := (*atomic.UnsafePointer)(unsafe.Pointer(t.GCData)); t.TFlag&abi.TFlagGCMaskOnDemand != 0 && slot.Load() == nil {
		// The slot is hidden from the collector. Types are never freed, as reflect caches them all.
		words := int(t.PtrBytes/ptrSize+63) / 64
		mask := persistentalloc(uintptr(words) * 8)
		addPointerBits(sliceAt[uint64](mask, words), t, 0)
		slot.StoreNoWB(mask)
	}
	return t
}

func addPointerBits(mask []uint64, t *_type, offset uintptr) {
	switch {
	case t.PtrBytes == 0:
	case t.TFlag&abi.TFlagGCMaskOnDemand == 0:
		for i := range t.PtrBytes / ptrSize {
			word := offset/ptrSize + i
			mask[word/64] |= uint64(*(*byte)(add(unsafe.Pointer(t.GCData), i/8))>>(i%8)&1) << (word % 64)
		}
	case t.Kind() == abi.Array:
		for i := range t.ArrayType().Len {
			addPointerBits(mask, t.Elem(), offset+i*t.Elem().Size_)
		}
	default:
		for _, field := range t.StructType().Fields {
			addPointerBits(mask, field.Typ, offset+field.Offset)
		}
	}
}

// objectBase returns the start of the heap object around p, or 0.
func objectBase(p uintptr) uintptr {
	base, _ := mheap.Find(p)
	return base
}
