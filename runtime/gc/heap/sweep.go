// Sweeping reads only block descriptors: a block with no mark is freed, and one with some goes on its
// class's list. Free slots are found and zeroed later, when a cache opens a run.

package heap

import (
	"math/bits"
	"unsafe"
)

// Survivors is the bytes that a collection found reachable.
type Survivors struct {
	Bytes     uint64
	ScanBytes uint64 // the part in objects with pointers
}

// Sweep ends a collection. Stopped.
func (h *Heap) Sweep() Survivors {
	var s sweeper
	s.begin(h, &h.partial)
	h.eachBlock(func(b *block) { h.sweep(&s, b) })
	h.index.refresh(1, h.index.capacity*groupPages)
	return s.live
}

// A sweeper makes the lists of partial blocks. It keeps them in address order, which lets high pages drain.
type sweeper struct {
	live  Survivors
	tails [classCount]*uintptr
}

func (s *sweeper) begin(h *Heap, lists *[classCount]uintptr) {
	if h.Survivors != nil {
		*h.Survivors = Census{}
	}
	for class := range classCount {
		lists[class], s.tails[class] = 0, &lists[class]
	}
}

func (h *Heap) sweep(s *sweeper, b *block) {
	marked := b.markCount()
	if marked == 0 {
		h.free(b)
		return
	}
	bytes := uint64(marked) * uint64(b.slotSize)
	if s.live.Bytes += bytes; h.Survivors != nil {
		h.Survivors.count(b.class, b.slotSize, uint64(marked))
	}
	if b.pointers != 0 {
		s.live.ScanBytes += bytes
	}
	b.cursor = 0
	if marked < b.slots {
		tail := &s.tails[b.class]
		**tail = uintptr(unsafe.Pointer(b))
		b.next, *tail = 0, &b.next
	}
}

func (b *block) markCount() (n uint32) {
	for _, word := range b.marks[:(b.slots+63)/64] {
		n += uint32(bits.OnesCount64(word))
	}
	return n
}

func (h *Heap) free(b *block) {
	h.setOwner(b, 0)
	h.FreeBeforeSweep(b.start, b.pages)
}

// MarkedBytes returns the size of the objects that are marked so far. Stopped.
func (h *Heap) MarkedBytes() (bytes uint64) {
	h.eachBlock(func(b *block) { bytes += uint64(b.markCount()) * uint64(b.slotSize) })
	return bytes
}
