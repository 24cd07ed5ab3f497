// The page allocator: first fit in a bitmap.
//
// Pages come free only in a sweep or when a cache returns some. In between, a search never needs to look
// below where the last one of its size succeeded.

package heap

import (
	"math/bits"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

const (
	fitSizes = 32      // longer runs share the last starting point
	growStep = 2 << 20 // once the heap is half that size
)

// A group is the state of 64 pages, one bit each.
type group struct {
	used  uint64 // in a block or a cache
	dirty uint64 // handed out since the kernel last zeroed it
}

func (h *Heap) pageCount() uintptr { return h.mapped / PageSize }

func (h *Heap) groupOf(page uintptr) *group {
	return &h.chunkOf(page).groups[page%chunkPages/groupPages]
}

// lowBits returns n ones, for n from 1 to 64.
func lowBits(n uintptr) uint64 { return ^uint64(0) >> ((64 - n) % 64) }

// eachGroup visits the groups that n pages touch, with the first page of each and the pages' bits in it.
func (h *Heap) eachGroup(page, n uintptr, visit func(g *group, first uintptr, mask uint64)) {
	for end := page + n; page < end; {
		count := min(end-page, groupPages-page%groupPages)
		visit(h.groupOf(page), page-page%groupPages, lowBits(count)<<(page%groupPages))
		page += count
	}
}

// eachRun visits the runs of ones in mask.
func eachRun(mask uint64, visit func(first, n uintptr)) {
	for mask != 0 {
		first := uintptr(bits.TrailingZeros64(mask))
		n := uintptr(bits.TrailingZeros64(^(mask >> first)))
		visit(first, n)
		mask &^= lowBits(n) << first
	}
}

// nextPage returns the first page from the given one that is used, or free; or else limit.
func (h *Heap) nextPage(page, limit uintptr, used bool) uintptr {
	for page < limit {
		wanted := h.groupOf(page).used
		if !used {
			wanted = ^wanted
		}
		if wanted >>= page % groupPages; wanted != 0 {
			return min(limit, page+uintptr(bits.TrailingZeros64(wanted)))
		}
		page += groupPages - page%groupPages
	}
	return limit
}

// findPages returns the lowest run of n free pages, growing the heap if there is none. Locked.
//
// It steps from one free run to the next. No run of fit pages lies below firstFit[fit], so it starts there,
// and moves that hint along until it passes such a run: one that a smaller request could still use.
func (h *Heap) findPages(n uintptr) (page uintptr, ok bool) {
	fit := min(n, fitSizes)
	passed := false
	for end := h.firstFit[fit]; ; {
		page = h.nextPage(end, h.pageCount(), false)
		if !passed {
			h.firstFit[fit] = page
		}
		if end = h.nextPage(page, min(page+n, h.pageCount()), true); end-page == n {
			return page, true
		}
		if end == h.pageCount() { // the last run, which growth makes longer
			return page, h.grow((page + n - end) * PageSize)
		}
		passed = passed || end-page >= fit
	}
}

// grow maps at least size more bytes. It does not ask for huge pages: they make untouched buffers resident,
// and in a virtual machine the host often has to fault them in, which costs more than they save.
func (h *Heap) grow(size uintptr) bool {
	start := h.base + h.mapped
	end := roundUp(start+size, BaseAlign)
	if end-h.base > growStep/2 {
		end = roundUp(end, growStep)
	}
	chunks := roundUp(end-h.base, chunkPages*PageSize) / (chunkPages * PageSize)
	newChunks := (chunks - h.chunks) * unsafe.Sizeof(chunk{})
	lowest := h.base - chunks*unsafe.Sizeof(chunk{})
	if h.mapped == 0 { // the two parts touch, so one call maps both
		start, newChunks = lowest, 0
	}
	if linux.Map(start, end-start) < 0 {
		return false
	}
	if newChunks != 0 && linux.Map(lowest, newChunks) < 0 {
		linux.Unmap(start, end-start)
		return false
	}
	if h.chunks == 0 {
		h.chunkOf(0).groups[0] = group{} // a write costs one fault, and a read and then a write two
	}
	h.chunks, h.mapped = chunks, end-h.base
	return true
}

func roundUp(n, powerOfTwo uintptr) uintptr { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }

// Release gives the kernel all free memory but the lowest keep bytes, which first fit reuses soonest. Stopped.
func (h *Heap) Release(keep uintptr) {
	var start, end uintptr // pages not yet released, gathered so that neighbours share a call
	flush := func() {
		if start == end {
			return
		}
		if linux.Discard(h.base+start*PageSize, (end-start)*PageSize) < 0 {
			h.eachGroup(start, end-start, func(g *group, _ uintptr, mask uint64) { g.dirty |= mask })
			return
		}
		for page := roundUp(start, chunkPages); page+chunkPages <= end; page += chunkPages {
			// The first few blocks share a page with the groups, and stay.
			blocks := roundUp(uintptr(unsafe.Pointer(&h.chunkOf(page).blocks)), PageSize)
			linux.Discard(blocks, unsafe.Sizeof(chunk{}.blocks))
		}
	}
	for page := uintptr(0); page < h.pageCount(); page += groupPages {
		g := h.groupOf(page)
		idle := g.dirty &^ g.used
		if keep > 0 {
			keep -= min(keep, uintptr(bits.OnesCount64(idle))*PageSize)
			continue
		}
		g.dirty &^= idle
		eachRun(idle, func(first, n uintptr) {
			if page+first != end {
				flush()
				start = page + first
			}
			end = page + first + n
		})
	}
	flush()
}

// Footprint is the heap's memory in bytes.
type Footprint struct {
	Mapped      uintptr // all pages
	Used        uintptr // pages in blocks or caches
	Dirty       uintptr // pages that are used, or free and not released
	Bookkeeping uintptr
}

// Footprint needs the heap locked or stopped.
func (h *Heap) Footprint() Footprint {
	f := Footprint{Mapped: h.mapped, Bookkeeping: h.chunks * unsafe.Sizeof(chunk{})}
	for page := uintptr(0); page < h.pageCount(); page += groupPages {
		g := h.groupOf(page)
		f.Used += uintptr(bits.OnesCount64(g.used)) * PageSize
		f.Dirty += uintptr(bits.OnesCount64(g.dirty|g.used)) * PageSize
	}
	return f
}
