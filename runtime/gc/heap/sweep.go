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
func (h *Heap) Sweep() (live Survivors) {
	if h.Survivors != nil {
		*h.Survivors = Census{}
	}
	var tails [classCount]*uintptr // lists are kept in address order, which lets high pages drain
	for class := range classCount {
		tails[class] = &h.partial[class]
	}
	h.eachBlock(func(b *block) {
		marked := b.markCount()
		if marked == 0 {
			h.free(b)
			return
		}
		bytes := uint64(marked) * uint64(b.slotSize)
		if live.Bytes += bytes; h.Survivors != nil {
			h.Survivors.count(b.class, b.slotSize, uint64(marked))
		}
		if b.pointers != 0 {
			live.ScanBytes += bytes
		}
		b.cursor = 0
		if marked < b.slots {
			*tails[b.class] = uintptr(unsafe.Pointer(b))
			tails[b.class] = &b.next
		}
	})
	for _, tail := range &tails {
		*tail = 0
	}
	h.index.refresh(1, h.index.capacity*groupPages)
	return live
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
