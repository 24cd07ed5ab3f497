// What the heap needs for marking and sweeping to run beside allocation.
//
// One bit a slot no longer does, since the allocator needs the last cycle's marks while this cycle's are being set.
// So a block has a second bitmap, kept, to which the sweep moves the marks.
//
// Objects that are allocated during marking survive it. Rather than mark each, a cache marks all the free slots of a block
// when it takes the block, and the sweep unmarks those that the cursor never reached. No marker ever looks inside such an object.
//
// From the end of marking to the end of the sweep, caches take only new blocks. These belong to a new era,
// and the cycle passes no judgement on them.

package heap

import (
	"sync/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/base/vec"
	"github.com/mote/mote/runtime/system/linux"
)

type slotBits = [maxSlots / 64]uint64

// A cycle is the heap's state in a concurrent collection.
type cycle struct {
	marking     bool
	era, judged uint8   // that of new blocks, and that of the blocks which the marks decide about
	disowned    uintptr // a bitmap of the chunks whose bookkeeping is someone else's memory, or 0

	nextGroup uintptr // to sweep
	sweeper   sweeper
	partial   [classCount]uintptr // as far as the sweep has got
}

func (h *Heap) cycle() *cycle         { return (*cycle)(unsafe.Pointer(&h.concurrent)) }
func (b *block) survivors() *slotBits { return (*slotBits)(unsafe.Pointer(&b.kept)) }

func (h *Heap) judges(b *block) bool { return b.era == h.cycle().judged }

// BeginMarking needs all caches flushed, and the last sweep finished. Stopped.
func (h *Heap) BeginMarking() {
	c := h.cycle()
	c.marking, c.judged = true, c.era
}

// admit prepares a new block, before any marker can find it.
func (h *Heap) admit(b *block) {
	if b.era = h.cycle().era; h.cycle().marking {
		for i := range b.marks {
			b.marks[i] = ^uint64(0)
		}
	}
}

// readmit prepares a partial block for allocation.
func (h *Heap) readmit(b *block) {
	if h.cycle().marking {
		for i, kept := range b.survivors()[:(b.slots+63)/64] {
			atomic.OrUint64(&b.marks[i], ^kept)
		}
	}
}

// allocatedNow is Allocated without a lock. It may err about a slot that a cache has taken during marking, which is marked anyway.
func (h *Heap) allocatedNow(p uintptr) bool {
	if !h.Contains(p) {
		return false
	}
	if chunk := (p - h.base) / chunkBytes; h.cycle().disowned != 0 && *h.disownedWord(chunk)>>(chunk%64)&1 != 0 {
		return false
	}
	b := h.blockOf(p)
	if b == nil {
		return false
	}
	slot := b.slotOf(p)
	return slot < b.cursor || slot < b.slots && b.survivors()[slot%maxSlots/64]>>(slot%64)&1 != 0
}

func (h *Heap) disownedWord(chunk uintptr) *uintptr {
	return wordAt(h.cycle().disowned + chunk/64*wordSize)
}

// disown records what the index knows too, but the index may move at any time. Locked.
func (h *Heap) disown(chunk uintptr) {
	if h.cycle().disowned == 0 {
		result := linux.Map(0, maxBytes/chunkBytes/8)
		if result < 0 {
			vec.Exhausted(result)
		}
		h.cycle().disowned = uintptr(result)
	}
	*h.disownedWord(chunk) |= 1 << (chunk % 64)
}

// itemCost is what Drain charges for each item besides the bytes of a typed one, which makes it the size of a typical small object.
const itemCost = 32

// MarkGuesses marks the objects in use that any of the words point into. Other markers may be running.
//
//go:noinline
func (m *Marker) MarkGuesses(h *Heap, words []uintptr) {
	m.Begin(h, true)
	for _, p := range words {
		if h.allocatedNow(p) {
			m.Mark(p)
		}
	}
}

func (p *Pool) Len() int { return p.work.Len() }

// GiveAll moves all of m's work to the pool.
func (m *Marker) GiveAll(p *Pool) {
	for i := range m.stack.Len() {
		p.work.Push(*m.stack.At(i))
	}
	for ; m.out != m.in; m.out++ {
		p.work.Push(m.queue[m.out%prefetchDepth])
	}
	m.End()
}

// EndMarking needs all caches flushed. Stopped.
func (h *Heap) EndMarking() {
	c := h.cycle()
	c.marking, c.era, c.nextGroup, c.sweeper.live = false, c.era+1, 0, Survivors{}
	h.partial = [classCount]uintptr{}
	c.sweeper.begin(h, &c.partial)
}

// Dead reports whether p is in an object that the coming sweep will free. Once that has begun, the answer means nothing.
func (h *Heap) Dead(p uintptr) bool {
	b := h.blockOf(p)
	return b != nil && h.judges(b) && !b.marked(b.slotOf(p))
}

// Revive spares from the sweep a dead object whose referents are marked. It returns the object's size.
func (h *Heap) Revive(p uintptr) uintptr {
	b := h.blockOf(p)
	slot := b.slotOf(p)
	*b.markWord(slot) |= 1 << (slot % 64)
	return b.slotSize
}

// unmarkUnused takes back the marks that admit and readmit gave to slots which no object has taken.
// It returns the number of dead objects.
func (b *block) unmarkUnused() (dead uint32) {
	for i, used := range b.survivors() {
		if below := int(b.cursor) - 64*i; below > 0 {
			used |= lowBits(uintptr(min(below, 64)))
		}
		if b.marks[i] &= used; used != b.marks[i] {
			dead += ones(used &^ b.marks[i])
		}
	}
	return dead
}

// UnmarkUnused makes the marks exact, for MarkedBytes and Verify. Stopped, with all caches flushed.
func (h *Heap) UnmarkUnused() { h.eachBlock(func(b *block) { b.unmarkUnused() }) }

// SweepSome sweeps the blocks that start in the next few groups of pages, or reports that the sweep is done.
// It adds the dead to freed, if that is not nil. Locked.
func (h *Heap) SweepSome(groups uintptr, freed *Census) (live Survivors, done bool) {
	c := h.cycle()
	first := h.index.nextGroup(c.nextGroup, dirty)
	if first >= h.mapped/BaseAlign {
		for class, head := range &c.partial {
			if head != 0 {
				atomic.StoreUintptr(&h.partial[class], head)
			}
		}
		return c.sweeper.live, true
	}
	c.nextGroup = min(first+groups, h.mapped/BaseAlign)
	page := first * groupPages
	for page < c.nextGroup*groupPages {
		if p := h.base + page*PageSize; h.isInUse(p) && h.ownerOf(p) != 0 { // some other pages have no bookkeeping
			b := h.blockOf(p)
			page = (b.start-h.base)/PageSize + b.pages // a new block may have begun before this page
			h.sweepOnce(b, freed)
		} else {
			page++
		}
	}
	for i := first; i < c.nextGroup; i++ {
		h.index.group(i).age()
	}
	h.index.update(first, (page-1)/groupPages)
	return Survivors{}, false
}

func (h *Heap) sweepOnce(b *block, freed *Census) {
	if h.judges(b) {
		if dead := b.unmarkUnused(); freed != nil {
			freed.count(b.class, b.slotSize, uint64(dead))
		}
		h.sweep(&h.cycle().sweeper, b)
		*b.survivors(), b.marks, b.era = b.marks, slotBits{}, h.cycle().era
	}
}
