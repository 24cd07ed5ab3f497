// Sweeping reads only block descriptors: a block with no mark is freed, and one with some goes on its
// class's list. Free slots are found and zeroed later, when a cache opens a run.

package heap

import (
	"math/bits"
	"unsafe"
)

// Survivors is what a collection found reachable.
type Survivors struct {
	Count
	ScanBytes uint64 // the part in objects with pointers
}

// Sweep ends a collection. Stopped.
func (h *Heap) Sweep() (live Survivors) {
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
		live.Add(Count{uint64(marked), bytes})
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
	h.firstFit = [len(h.firstFit)]uintptr{}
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
	h.eachGroup((b.start-h.base)/PageSize, b.pages, func(g *group, _ uintptr, mask uint64) { g.used &^= mask })
}
