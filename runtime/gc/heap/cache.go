// Allocation. Each processor has a Cache: for every class a run of zeroed free slots, and a window of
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

type Cache struct {
	Runs      [classCount]Run
	typeSlots [mediumSizes]uintptr // for each class with types, where the next slot's goes

	Window Window
	Tally  *Tally // may be set before first use

	// Taken counts the bytes of whole runs when they open, so that the fast path counts nothing.
	Taken uint64
}

// Take returns a zeroed slot of any class, or 0. A medium class with pointers needs the type, and others nil.
func (c *Cache) Take(class Class, slotSize uintptr, t *Type) uintptr {
	p := c.Runs[class].Take(slotSize)
	if p != 0 && t != nil {
		slot := &c.typeSlots[(class-firstMedium)/2]
		if Concurrent {
			*wordAt(*slot) = uintptr(unsafe.Pointer(t)) // a write barrier would keep alive whatever stale word was here
		} else {
			*(**Type)(unsafe.Add(nil, *slot)) = t
		}
		*slot += wordSize
	}
	return p
}

// Refill opens the next run of a class and returns 0, or else returns how many pages it needs in its window.
func (c *Cache) Refill(h *Heap, class Class) (missing uintptr) {
	if end := c.Runs[class].end; end != 0 && c.openRun(h.blockOf(end-1), true) {
		return 0
	}
	if b := h.takePartial(class); b != nil && c.openRun(b, true) {
		return 0
	}
	pages, slots := class.blockShape()
	page, dirty, ok := c.Window.take(pages)
	if !ok {
		return pages
	}
	b := h.newBlock(page, pages, class, class.slotSize(), class.pointers())
	b.slots, b.cursor, b.reciprocal = slots, 0, ^uint32(0)/uint32(b.slotSize)+1
	b.types = b.objectAt(slots)
	c.openRun(b, dirty)
	return 0
}

// takePartial pops a swept block. Only a sweep pushes, so a head seen twice is the same head.
func (h *Heap) takePartial(class Class) *block {
	for {
		head := atomic.LoadUintptr(&h.partial[class])
		if head == 0 {
			return nil
		}
		if b := linux.At[block](head); atomic.CompareAndSwapUintptr(&h.partial[class], head, b.next) {
			if Concurrent {
				h.readmit(b)
			}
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
	c.replaceRun(b.class, run)
	c.Taken += uint64(run.end - run.next)
	return true
}

// nextSlot returns the first slot from the given one that is marked, or unmarked; or else the slot count.
func (b *block) nextSlot(slot uint32, marked bool) uint32 {
	for ; slot < b.slots; slot += 64 - slot%64 {
		wanted := *b.markWord(slot)
		if Concurrent {
			wanted = b.survivors()[slot%maxSlots/64]
		}
		if !marked {
			wanted = ^wanted
		}
		if wanted >>= slot % 64; wanted != 0 {
			return min(b.slots, slot+uint32(bits.TrailingZeros64(wanted)))
		}
	}
	return b.slots
}

// AllocLarge makes a block for one object. Zeroing it takes time, and is left to the caller. Until SetType
// it counts as having no pointers. Addr is 0 if the kernel has no more memory. Locked.
func (h *Heap) AllocLarge(c *Cache, size uintptr) Span {
	size = roundUp(size, PageSize)
	object := h.TakePages(size / PageSize)
	if object.Addr != 0 {
		b := h.newBlock((object.Addr-h.base)/PageSize, size/PageSize, large, size, 0)
		b.slots, b.cursor, b.reciprocal = 1, 1, 0
		if c.Taken += uint64(size); c.Tally != nil {
			c.Tally.count(large, size, 1)
		}
	}
	return object
}

// SetType says where a large object's pointers are, once it is zeroed.
func (h *Heap) SetType(object uintptr, t *Type) {
	b := h.blockOf(object) // It is never on a list, so next can be its array of one type.
	b.types, b.next = uintptr(unsafe.Pointer(&b.next)), uintptr(unsafe.Pointer(t))
	b.pointers = byType // last, as a concurrent marker may be looking
}

// Flush takes back a cache's runs and pages, ahead of a collection. Stopped.
func (h *Heap) Flush(c *Cache) {
	for class := range classCount {
		if run := &c.Runs[class]; run.end != 0 {
			if b := h.blockOf(run.end - 1); run.next != run.end {
				b.cursor = b.slotOf(run.next)
			}
			c.replaceRun(class, Run{})
		}
	}
	h.Close(&c.Window)
}
