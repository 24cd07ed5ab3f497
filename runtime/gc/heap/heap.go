// Package heap is the allocator, marker and sweeper. It knows nothing of goroutines.
//
// The heap is one range of 4 KB pages that grows upward from a base address. Its bookkeeping grows
// downward from the same address, a chunk for every 1,024 pages:
//
//	... chunk 1 | chunk 0 | page 0 | page 1 | ...
//	                      ^ base
//
// So nothing is reserved ahead of use, and arithmetic leads from a pointer to its block.
// A block is a run of pages cut into equal slots; a large object is a block with one slot.
// Objects never move. Pages can also be taken bare, as for stacks, and then belong to no block.
//
// One bit a slot serves both collector and allocator. A collection clears the bits and sets those of
// reachable objects. The allocator then bumps through the runs of clear bits, without setting any,
// and keeps a cursor in the block. Thus a slot is in use if its bit is set or it lies below the cursor.
//
// Methods of Cache need only own the cache. Methods of Heap say what they need: "locked" is one
// thread at a time, and "stopped" is while no other thread uses the heap.
package heap

import (
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

const (
	PageSize   = linux.PageSize
	wordSize   = 8
	chunkPages = 1024
	groupPages = 64 // the pages that one word of a page bitmap covers
	maxSlots   = PageSize / wordSize

	// BaseAlign is the alignment that Init asks of its address.
	BaseAlign = groupPages * PageSize
)

type Heap struct {
	base   uintptr
	mapped uintptr  // bytes from base; a multiple of BaseAlign
	_      [48]byte // every marker reads the fields above, and allocation writes those below

	chunks  uintptr
	foreign uintptr // the part of mapped that was passed over
	Refusal int     // mmap's result, when the heap last failed to grow

	// Eager has the heap grow by huge pages, up to maxEager. One takes as long to fault in as twenty small ones.
	Eager bool

	discardWorks bool
	Survivors    *Census // if set, Sweep fills it in

	concurrent [ifConcurrent]cycle

	index   index
	partial [classCount]uintptr // addresses of swept blocks with free slots, linked by next
}

// Init places an empty heap at base. From then on h must not move.
func (h *Heap) Init(base uintptr) {
	h.base = base
	h.index.start()
}

// Contains reports whether p lies in the heap's range.
func (h *Heap) Contains(p uintptr) bool { return p-h.base < h.mapped }

// A chunk describes 1,024 pages. Its size is whole pages, so that the bookkeeping can be mapped a chunk at a time.
type chunk struct {
	owners [chunkPages]uint32                // for each page its block, as a distance below base in blocks; 0 if there is none
	_      [ifConcurrent * 2 * PageSize]byte // keeps that distance whole, as blocks are larger then
	blocks [chunkPages]block                 // by first page
}

func (h *Heap) chunkOf(page uintptr) *chunk {
	return (*chunk)(unsafe.Add(nil, h.base-(page/chunkPages+1)*unsafe.Sizeof(chunk{})))
}

// A block's first cache line is all that marking reads, unless its slots are single words.
type block struct {
	start      uintptr
	slotSize   uintptr
	pointers   uint64 // which words of a slot hold pointers, or byType
	reciprocal uint32 // 2³² / slotSize, rounded up; 0 in a large object
	slots      uint32
	marks      [maxSlots / 64]uint64
	kept       [ifConcurrent]slotBits // see concurrent.go

	types  uintptr // if pointers is byType, the address of a *Type for each slot
	next   uintptr // the next partial block of the class; a large object's *Type
	pages  uintptr
	cursor uint32 // the slots below it are in use, or in a cache's run
	class  Class
	era    uint8 // see concurrent.go
}

// byType stands for a layout that differs from slot to slot.
const byType = ^uint64(0)

// blockOf returns the block that holds p, or nil.
func (h *Heap) blockOf(p uintptr) *block {
	if h.Contains(p) {
		if owner := h.ownerOf(p); owner != 0 {
			return h.blockAt(owner)
		}
	}
	return nil
}

func (h *Heap) ownerOf(p uintptr) uint32 {
	page := (p - h.base) / PageSize
	return h.chunkOf(page).owners[page%chunkPages]
}

func (h *Heap) blockAt(owner uint32) *block {
	return (*block)(unsafe.Add(nil, h.base-uintptr(owner)*unsafe.Sizeof(block{})))
}

func (h *Heap) setOwner(b *block, owner uint32) {
	first := (b.start - h.base) / PageSize
	for page := first; page < first+b.pages; page++ {
		h.chunkOf(page).owners[page%chunkPages] = owner
	}
}

func (h *Heap) descriptor(page uintptr) *block { return &h.chunkOf(page).blocks[page%chunkPages] }

// newBlock describes free pages as a block. Its marks are clear already: a block is freed only when they are.
func (h *Heap) newBlock(page, pages uintptr, class Class, slotSize uintptr, pointers uint64) *block {
	b := h.descriptor(page)
	b.start, b.pages, b.class, b.slotSize, b.pointers = h.base+page*PageSize, pages, class, slotSize, pointers
	if Concurrent {
		h.admit(b)
	}
	h.setOwner(b, uint32((h.base-uintptr(unsafe.Pointer(b)))/unsafe.Sizeof(block{})))
	return b
}

// eachBlock visits the blocks in address order. Stopped.
func (h *Heap) eachBlock(visit func(*block)) {
	for page := h.nextInUse(0); page < h.pageCount(); page = h.nextInUse(page) {
		if b := h.blockOf(h.base + page*PageSize); b != nil {
			page += b.pages
			visit(b)
		} else {
			page++ // in a window or a stack
		}
	}
}

// slotOf divides by multiplying. In the block's unused tail the result is b.slots or more.
func (b *block) slotOf(p uintptr) uint32 {
	return uint32(uint64(p-b.start) * uint64(b.reciprocal) >> 32)
}
func (b *block) objectAt(slot uint32) uintptr { return b.start + uintptr(slot)*b.slotSize }
func (b *block) markWord(slot uint32) *uint64 { return &b.marks[slot%maxSlots/64] }
func (b *block) marked(slot uint32) bool      { return *b.markWord(slot)>>(slot%64)&1 != 0 }

func (b *block) typeOf(slot uint32) *Type {
	return *(**Type)(unsafe.Add(nil, b.types+uintptr(slot)*wordSize))
}

// Find returns the slot around p, or zeros.
func (h *Heap) Find(p uintptr) (object, size uintptr) {
	if b := h.blockOf(p); b != nil && b.slotOf(p) < b.slots {
		return b.objectAt(b.slotOf(p)), b.slotSize
	}
	return 0, 0
}

// Allocated reports whether p points into an object in use, as opposed to a free slot whose stale
// contents must not be followed. Stopped, after Flush and before ClearMarks.
func (h *Heap) Allocated(p uintptr) bool {
	if Concurrent {
		return h.allocatedNow(p)
	}
	if !h.isInUse(p) || h.ownerOf(p) == 0 { // p is any number, and some pages have no bookkeeping
		return false
	}
	b := h.blockOf(p)
	slot := b.slotOf(p)
	return slot < b.cursor || slot < b.slots && b.marked(slot)
}

// Marked reports whether marking reached the object around p, which must be in one.
func (h *Heap) Marked(p uintptr) bool {
	b := h.blockOf(p)
	return b.marked(b.slotOf(p)) || Concurrent && !h.judges(b)
}

// A Type is the start of the compiler's type descriptor. An object is an array of its type.
type Type struct {
	Size     uintptr
	PtrBytes uintptr // no pointer lies beyond
	_        uint32
	Flags    uint8
	_        uintptr
	Mask     unsafe.Pointer // one bit a word, in whole uint64s; see MaskOnDemand
}

// MaskOnDemand says that Mask points to a pointer to the bits. It is set before an object has the type.
const MaskOnDemand = 1 << 4

// maskAt returns the pointer bits of the 64 words from offset, a multiple of 64 words below PtrBytes.
func (t *Type) maskAt(offset uintptr) uint64 {
	bits := t.Mask
	if t.Flags&MaskOnDemand != 0 {
		bits = *(*unsafe.Pointer)(bits)
	}
	mask := *(*uint64)(unsafe.Add(bits, offset/64))
	if words := (t.PtrBytes - offset) / wordSize; words < 64 {
		mask &= 1<<words - 1
	}
	return mask
}

func wordAt(addr uintptr) *uintptr { return (*uintptr)(unsafe.Add(nil, addr)) }

func zero(addr, size uintptr) { clear(unsafe.Slice((*byte)(unsafe.Add(nil, addr)), size)) }
