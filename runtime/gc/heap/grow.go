// Growing the heap.
//
// Nothing is reserved, so the program may have mapped something of its own where the heap or its bookkeeping would go next.
// The heap then passes over those pages: they lie within its range, and are never free.

package heap

import (
	"math/bits"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

const (
	growStep   = 2 << 20 // once the heap is half that size; also the size of a huge page
	maxEager   = 16 << 20
	chunkBytes = chunkPages * PageSize
	maxBytes   = 1 << 31 * PageSize // the index counts pages in 32 bits
)

// grow makes the heap end in at least n free pages. If it fails, Refusal says why.
func (h *Heap) grow(n uintptr) bool {
	// Doubling gets past a mapping of any size in a few tries.
	for stride := uintptr(chunkBytes); ; stride *= 2 {
		if h.Refusal = h.mapMore((n - h.freeAtEnd()) * PageSize); h.Refusal != -linux.EEXIST {
			return h.Refusal == 0
		}
		if h.Refusal = h.passOver(h.mapped&^(chunkBytes-1) + stride); h.Refusal != 0 {
			return false
		}
	}
}

func (h *Heap) freeAtEnd() (n uintptr) {
	for n%groupPages == 0 && n < h.pageCount() {
		free := uintptr(bits.LeadingZeros64(h.groupOf(h.pageCount() - n - 1).used))
		if n += free; free == 0 {
			break
		}
	}
	return n
}

// mapMore adds at least size bytes, and returns 0 or a negated error number. As a rule it does not ask for huge pages: they make untouched
// buffers resident, and in a virtual machine the host often has to fault them in. See Heap.Eager for the exception.
func (h *Heap) mapMore(size uintptr) int {
	start := h.base + h.mapped
	end := roundUp(start+size, BaseAlign)
	huge, gap := h.Eager && size <= growStep/2 && h.mapped < maxEager, uintptr(0)
	if huge { // a huge page has to be aligned, so the heap passes over the addresses before it
		gap = -start % growStep
		end = start + gap + growStep
	} else if end-h.base > growStep/2 {
		end = roundUp(end, growStep)
	}
	if end-h.base > maxBytes {
		return -linux.ENOMEM
	}
	chunks := max(h.chunks, roundUp(end-h.base, chunkBytes)/chunkBytes)
	newChunks := (chunks - h.chunks) * unsafe.Sizeof(chunk{})
	lowest := h.base - chunks*unsafe.Sizeof(chunk{})
	if h.chunks == 0 { // the two parts touch, so one call maps both
		start, newChunks = lowest, 0
	}
	if result := linux.Map(start, end-start); result < 0 {
		return result
	}
	if newChunks != 0 {
		if result := linux.Map(lowest, newChunks); result < 0 {
			linux.Unmap(start, end-start)
			return result
		}
	}
	h.chunks = chunks
	if gap != 0 {
		h.foreign += gap
		h.extend(h.mapped+gap, group{used: ^uint64(0)})
	}
	if huge {
		linux.PreferHugePages(end-growStep, growStep)
	}
	h.extend(end-h.base, group{})
	return 0
}

// passOver gives up on the pages from the heap's end to the given one, which ends a chunk.
func (h *Heap) passOver(end uintptr) int {
	if end > maxBytes {
		return -linux.ENOMEM
	}
	for ; h.chunks < end/chunkBytes; h.chunks++ {
		// Marking looks up any pointer into the range. So either the chunk's bookkeeping is ours, or nothing may live in its pages.
		result := linux.Map(uintptr(unsafe.Pointer(h.chunkOf(h.chunks*chunkPages))), unsafe.Sizeof(chunk{}))
		if result == -linux.EEXIST {
			if Concurrent {
				h.disown(h.chunks)
			}
			result = linux.Reserve(h.base+h.chunks*chunkBytes, chunkBytes)
		}
		if result < 0 {
			return result
		}
	}
	h.foreign += end - h.mapped
	h.extend(end, group{used: ^uint64(0)})
	return 0
}

func (h *Heap) extend(end uintptr, state group) {
	known, groups := h.mapped/BaseAlign, end/BaseAlign
	h.index.reserve(groups, known)
	for i := known; i < groups; i++ {
		*h.index.group(i) = state
	}
	h.index.update(known, groups-1)
	h.mapped = end
}
