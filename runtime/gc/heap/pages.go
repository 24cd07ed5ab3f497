// Taking and freeing pages. The lowest that fit are taken, which lets the top of the heap drain.

package heap

import (
	"math/bits"
	"unsafe"
)

func (h *Heap) pageCount() uintptr          { return h.mapped / PageSize }
func (h *Heap) groupOf(page uintptr) *group { return h.index.group(page / groupPages) }

// lowBits returns n ones, for n from 1 to 64.
func lowBits(n uintptr) uint64 { return ^uint64(0) >> ((64 - n) % 64) }

func roundUp(n, powerOfTwo uintptr) uintptr { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }

// eachGroup visits the groups that n pages touch, with the first page of each and the pages' bits in it.
func (h *Heap) eachGroup(page, n uintptr, visit func(g *group, first uintptr, mask uint64)) {
	for end := page + n; page < end; {
		count := min(end-page, groupPages-page%groupPages)
		visit(h.groupOf(page), page-page%groupPages, lowBits(count)<<(page%groupPages))
		page += count
	}
}

// changed tells the index about n pages.
func (h *Heap) changed(page, n uintptr) { h.index.update(page/groupPages, (page+n-1)/groupPages) }

// nextInUse returns the first page from the given one that is in use, or else one past the heap.
func (h *Heap) nextInUse(page uintptr) uintptr {
	for page < h.pageCount() {
		if rest := h.groupOf(page).pages(inUse) >> (page % groupPages); rest != 0 {
			return page + uintptr(bits.TrailingZeros64(rest))
		}
		page = h.index.nextGroup(page/groupPages+1, inUse) * groupPages
	}
	return page
}

func (h *Heap) isInUse(p uintptr) bool {
	page := (p - h.base) / PageSize
	return h.Contains(p) && h.groupOf(page).pages(inUse)>>(page%groupPages)&1 != 0
}

// findPages returns the lowest run of n free pages, growing the heap if there is none. Locked.
func (h *Heap) findPages(n uintptr) (page uintptr, ok bool) {
	if page, ok = h.index.findFree(n); !ok && h.grow(n) {
		return h.index.findFree(n)
	}
	return page, ok
}

// A Span is a run of pages just taken, with the part of it that may not be zero.
type Span struct{ Addr, DirtyStart, DirtyEnd uintptr }

// TakePages returns n pages, or an Addr of 0 if the kernel has no more memory. Unless
// they become a block, the collector ignores them and the caller has to free them. Locked.
func (h *Heap) TakePages(n uintptr) (s Span) {
	page, ok := h.findPages(n)
	if !ok {
		return Span{}
	}
	s.Addr = h.base + page*PageSize
	s.DirtyStart = s.Addr + n*PageSize
	h.eachGroup(page, n, func(g *group, first uintptr, mask uint64) {
		if dirty := g.dirty & mask; dirty != 0 {
			s.DirtyStart = min(s.DirtyStart, h.base+(first+uintptr(bits.TrailingZeros64(dirty)))*PageSize)
			s.DirtyEnd = h.base + (first+uintptr(bits.Len64(dirty)))*PageSize
		}
		g.take(mask)
	})
	h.changed(page, n)
	return s
}

// FreePages takes back n pages that are in no block. Locked.
func (h *Heap) FreePages(addr, n uintptr) {
	h.FreeBeforeSweep(addr, n)
	h.changed((addr-h.base)/PageSize, n)
}

// FreeBeforeSweep is FreePages for many at once: they can be found again only after the sweep. Stopped.
func (h *Heap) FreeBeforeSweep(addr, n uintptr) {
	h.eachGroup((addr-h.base)/PageSize, n, func(g *group, _ uintptr, mask uint64) { g.used &^= mask })
}

// PairHalf flips a bit that belongs to the page around addr, and reports whether it was set. Calling it once for
// each free half of a page finds the pages that are wholly free. The caller leaves all bits clear. Stopped.
func (h *Heap) PairHalf(addr uintptr) bool {
	page := (addr - h.base) / PageSize
	g, bit := h.groupOf(page), uint64(1)<<(page%groupPages)
	g.halves ^= bit
	return g.halves&bit == 0
}

// A Window holds the free pages among 64 in a row, for one processor to take without a lock.
type Window struct {
	firstPage   uintptr
	free, dirty uint64
}

// take cuts n adjacent pages from the window.
func (w *Window) take(n uintptr) (page uintptr, dirty, ok bool) {
	starts := runStarts(w.free, n)
	if starts == 0 {
		return 0, false, false
	}
	first := uintptr(bits.TrailingZeros64(starts))
	mask := lowBits(n) << first
	w.free &^= mask
	return w.firstPage + first, w.dirty&mask != 0, true
}

// Take is TakePages from the window. It returns 0 if that needs Supply first.
func (w *Window) Take(h *Heap, n uintptr) uintptr {
	if page, _, ok := w.take(n); ok {
		return h.base + page*PageSize
	}
	return 0
}

// Supply moves a window to where it starts with n free pages. It fails if the kernel has no more memory. Locked.
func (h *Heap) Supply(w *Window, n uintptr) bool {
	h.Close(w)
	page, ok := h.findPages(n)
	if !ok {
		return false
	}
	// The window may straddle two groups. Rotating takes each group's bits to their place among the window's.
	w.firstPage, n = page, min(groupPages, h.pageCount()-page)
	h.eachGroup(page, n, func(g *group, _ uintptr, mask uint64) {
		mask &^= g.used
		w.free |= bits.RotateLeft64(mask, -int(page))
		w.dirty |= bits.RotateLeft64(mask&g.dirty, -int(page))
		g.take(mask)
	})
	h.changed(page, n)
	return true
}

// Close frees the pages that are left in a window. Locked.
func (h *Heap) Close(w *Window) {
	if w.free != 0 {
		n := min(groupPages, h.pageCount()-w.firstPage)
		free := bits.RotateLeft64(w.free, int(w.firstPage))
		clean := bits.RotateLeft64(w.free&^w.dirty, int(w.firstPage))
		h.eachGroup(w.firstPage, n, func(g *group, _ uintptr, mask uint64) {
			g.used &^= free & mask
			g.dirty &^= clean & mask
		})
		h.changed(w.firstPage, n)
	}
	w.free, w.dirty = 0, 0
}

// Footprint is the heap's memory in bytes.
type Footprint struct {
	Mapped      uintptr // all pages
	Used        uintptr // pages in blocks, windows or stacks
	Idle        uintptr // pages that are free and not released
	Bookkeeping uintptr // as much as may be resident
}

// Footprint needs the heap locked or stopped.
func (h *Heap) Footprint() Footprint {
	const perGroup = groupPages * (unsafe.Sizeof(block{}) + unsafe.Sizeof(chunk{}.owners[0]))
	x := &h.index
	return Footprint{
		Mapped:      h.mapped - h.foreign,
		Used:        x.total(inUse) * PageSize,
		Idle:        (x.total(dirty) - x.total(inUse)) * PageSize,
		Bookkeeping: x.total(warmGroups)*perGroup + h.mapped/BaseAlign*indexBytesPerGroup,
	}
}
