// Allocation. Each processor has a Cache: for every class a run of zeroed free slots, and a group of
// free pages from which to make blocks without a lock.

package heap

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

// A Run is the free slots from next up to end, within one block.
type Run struct{ next, end uintptr }

// Take returns a zeroed slot, or 0 if the run is used up.
func (r *Run) Take(slotSize uintptr) uintptr {
	p := r.next
	if p == r.end {
		return 0
	}
	r.next = p + slotSize
	return p
}

// Count is an amount of allocation.
type Count struct{ Objects, Bytes uint64 }

func (c *Count) Add(other Count) {
	c.Objects += other.Objects
	c.Bytes += other.Bytes
}

type Cache struct {
	Runs      [classCount]Run
	typeSlots [mediumSizes]uintptr // for each class with types, where the next slot's goes

	firstPage   uintptr
	free, dirty uint64 // bits for the 64 pages from firstPage

	// Taken counts whole runs when they open, so that the fast path counts nothing. See Allocated.
	Taken Count
}

// Take returns a zeroed slot of any class, or 0. A medium class with pointers needs the type, and others nil.
func (c *Cache) Take(class Class, slotSize uintptr, t *Type) uintptr {
	p := c.Runs[class].Take(slotSize)
	if p != 0 && t != nil {
		slot := &c.typeSlots[(class-firstMedium)/2]
		*(**Type)(unsafe.Add(nil, *slot)) = t
		*slot += wordSize
	}
	return p
}

// Refill opens the next run of a class. It fails if it needs pages: call Supply and try again.
func (c *Cache) Refill(h *Heap, class Class) bool {
	if end := c.Runs[class].end; end != 0 && c.openRun(h.blockOf(end-1), true) {
		return true
	}
	if b := h.takePartial(class); b != nil {
		return c.openRun(b, true)
	}
	pages, slots := class.blockShape()
	page, dirty, ok := c.takePages(pages)
	if !ok {
		return false
	}
	b := h.newBlock(page, pages, class, class.slotSize(), class.pointers())
	b.slots, b.cursor, b.reciprocal = slots, 0, ^uint32(0)/uint32(b.slotSize)+1
	b.types = b.objectAt(slots)
	return c.openRun(b, dirty)
}

// takePartial pops a swept block. Only a sweep pushes, so a head seen twice is the same head.
func (h *Heap) takePartial(class Class) *block {
	for {
		head := atomic.LoadUintptr(&h.partial[class])
		if head == 0 {
			return nil
		}
		if b := linux.At[block](head); atomic.CompareAndSwapUintptr(&h.partial[class], head, b.next) {
			return b
		}
	}
}

// openRun makes the next free slots of b the run of its class. This is the lazy half of sweeping.
func (c *Cache) openRun(b *block, dirty bool) bool {
	first := b.nextSlot(b.cursor, false)
	if first == b.slots {
		return false
	}
	b.cursor = b.nextSlot(first, true)
	run := Run{b.objectAt(first), b.objectAt(b.cursor)}
	if dirty {
		zero(run.next, run.end-run.next)
	}
	if b.pointers == byType {
		c.typeSlots[(b.class-firstMedium)/2] = b.types + uintptr(first)*wordSize
	}
	c.Runs[b.class] = run
	c.Taken.Add(Count{uint64(b.cursor - first), uint64(run.end - run.next)})
	return true
}

// nextSlot returns the first slot from the given one that is marked, or unmarked; or else the slot count.
func (b *block) nextSlot(slot uint32, marked bool) uint32 {
	for ; slot < b.slots; slot += 64 - slot%64 {
		wanted := *b.markWord(slot)
		if !marked {
			wanted = ^wanted
		}
		if wanted >>= slot % 64; wanted != 0 {
			return min(b.slots, slot+uint32(bits.TrailingZeros64(wanted)))
		}
	}
	return b.slots
}

// takePages cuts n adjacent pages from the cache's group.
func (c *Cache) takePages(n uintptr) (page uintptr, dirty, ok bool) {
	starts := c.free // after i rounds, the pages that begin i+1 free ones
	for range n - 1 {
		starts &= starts >> 1
	}
	if starts == 0 {
		return 0, false, false
	}
	first := uintptr(bits.TrailingZeros64(starts))
	mask := lowBits(n) << first
	c.free &^= mask
	return c.firstPage + first, c.dirty&mask != 0, true
}

// Supply swaps the cache's pages for the free ones among 64 that start with room for a block of class.
// It fails if the kernel has no more memory. Locked.
func (h *Heap) Supply(c *Cache, class Class) bool {
	h.returnPages(c)
	pages, _ := class.blockShape()
	page, ok := h.findPages(pages)
	if !ok {
		return false
	}
	// The cache's 64 pages may straddle two groups. Rotating takes each group's bits to their place among the cache's.
	c.firstPage = page
	h.eachGroup(page, min(groupPages, h.pageCount()-page), func(g *group, _ uintptr, mask uint64) {
		mask &^= g.used
		c.free |= bits.RotateLeft64(mask, -int(page))
		c.dirty |= bits.RotateLeft64(mask&g.dirty, -int(page))
		g.used |= mask
		g.dirty |= mask
	})
	return true
}

// returnPages frees the pages that a cache has not used.
func (h *Heap) returnPages(c *Cache) {
	if c.free != 0 {
		free := bits.RotateLeft64(c.free, int(c.firstPage))
		clean := bits.RotateLeft64(c.free&^c.dirty, int(c.firstPage))
		h.eachGroup(c.firstPage, min(groupPages, h.pageCount()-c.firstPage), func(g *group, _ uintptr, mask uint64) {
			g.used &^= free & mask
			g.dirty &^= clean & mask
		})
		// Searches of every size may have skipped these pages, and runs that they now complete.
		for n := range h.firstFit {
			h.firstFit[n] = min(h.firstFit[n], c.firstPage-min(c.firstPage, fitSizes))
		}
	}
	c.free, c.dirty = 0, 0
}

// A Large is a new large object, with the part of it that may not be zero.
type Large struct{ Addr, dirtyStart, dirtyEnd uintptr }

// Zero is apart from AllocLarge so that it can run outside the lock.
func (l Large) Zero() {
	if l.dirtyStart < l.dirtyEnd {
		zero(l.dirtyStart, l.dirtyEnd-l.dirtyStart)
	}
}

// AllocLarge makes a block for one object, of type t if it has pointers. Addr is 0 if the kernel has
// no more memory. Locked.
func (h *Heap) AllocLarge(c *Cache, size uintptr, t *Type) Large {
	size = roundUp(size, PageSize)
	page, ok := h.findPages(size / PageSize)
	if !ok {
		return Large{}
	}
	b := h.newBlock(page, size/PageSize, large, size, 0)
	b.slots, b.cursor, b.reciprocal = 1, 1, 0
	if t != nil { // It is never on a list, so next can be its array of one type.
		b.pointers, b.types, b.next = byType, uintptr(unsafe.Pointer(&b.next)), uintptr(unsafe.Pointer(t))
	}
	object := Large{Addr: b.start, dirtyStart: b.start + size}
	h.eachGroup(page, b.pages, func(g *group, first uintptr, mask uint64) {
		if dirty := g.dirty & mask; dirty != 0 {
			object.dirtyStart = min(object.dirtyStart, h.base+(first+uintptr(bits.TrailingZeros64(dirty)))*PageSize)
			object.dirtyEnd = h.base + (first+uintptr(bits.Len64(dirty)))*PageSize
		}
		g.used |= mask
		g.dirty |= mask
	})
	c.Taken.Add(Count{1, uint64(size)})
	return object
}

// Allocated returns exactly what the cache has handed out in its life.
func (c *Cache) Allocated() Count {
	count := c.Taken
	for class := range classCount {
		if unused := c.Runs[class].end - c.Runs[class].next; unused != 0 {
			count.Bytes -= uint64(unused)
			count.Objects -= uint64(unused / class.slotSize())
		}
	}
	return count
}

// Flush takes back a cache's runs and pages, ahead of a collection. Stopped.
func (h *Heap) Flush(c *Cache) {
	c.Taken = c.Allocated()
	for class := range classCount {
		if run := &c.Runs[class]; run.end != 0 {
			if b := h.blockOf(run.end - 1); run.next != run.end {
				b.cursor = b.slotOf(run.next)
			}
			*run = Run{}
		}
	}
	h.returnPages(c)
}
