// Giving idle pages back to the kernel.
//
// The allocator does not zero a page that has been given back. So a page stays dirty unless the kernel has really
// taken it, which it does not if mlock holds it or a seccomp filter forbids the call.

package heap

import (
	"math/bits"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

// Release leaves at most keep bytes idle, unless that takes more than about the given number of system calls.
// Stale pages go first, as they may be gaps that nothing fits. Of each kind the lowest stay, which are taken soonest. Locked.
func (h *Heap) Release(keep uintptr, calls int) {
	keep /= PageSize
	h.releaseKind(stale, keep-min(keep, h.index.total(fresh)), calls/2)
	h.releaseKind(fresh, keep, calls/2)
}

func (h *Heap) releaseKind(k kind, keep uintptr, calls int) {
	x := &h.index
	if x.total(k) <= keep {
		return
	}
	var start, end uintptr // pages not yet released, gathered so that neighbours share a call
	for i := x.nthBelow(1, keep, k); i < x.capacity && calls > 0; i = x.nextGroup(i+1, k) {
		for idle := x.group(i).pages(k); idle != 0; {
			first := uintptr(bits.TrailingZeros64(idle))
			n := uintptr(bits.TrailingZeros64(^(idle >> first)))
			idle &^= lowBits(n) << first
			if page := i*groupPages + first; page != end {
				h.releaseRun(start, end-start)
				start, calls = page, calls-1
			}
			end = i*groupPages + first + n
		}
	}
	h.releaseRun(start, end-start)
}

func (h *Heap) releaseRun(page, n uintptr) {
	if n == 0 {
		return
	}
	// One locked page fails the whole call, so the groups are then tried one by one.
	all := h.discard(page, n)
	h.eachGroup(page, n, func(g *group, first uintptr, mask uint64) {
		if all || h.discard(max(first, page), uintptr(ones(mask))) {
			g.dirty &^= mask
		} else {
			g.refused |= mask
		}
	})
	h.changed(page, n)
	h.releaseDescriptors(page&^(groupPages-1), roundUp(page+n, groupPages))
}

// discard reports whether n pages now read as zeros.
func (h *Heap) discard(page, n uintptr) bool {
	addr := h.base + page*PageSize
	if h.discardWorks {
		return linux.Discard(addr, n*PageSize) == 0
	}
	// Some emulators report success and do nothing.
	*wordAt(addr) = 1
	h.discardWorks = linux.Discard(addr, n*PageSize) == 0 && *wordAt(addr) == 0
	return h.discardWorks
}

// releaseDescriptors gives back those of the groups that have no dirty page. All are unused, so it may fail.
func (h *Heap) releaseDescriptors(page, end uintptr) {
	for first := page; first < end; first = page {
		for page < end && h.groupOf(page).dirty == 0 && page/chunkPages == first/chunkPages {
			page += groupPages
		}
		if page == first {
			page += groupPages
		} else {
			linux.Discard(uintptr(unsafe.Pointer(h.descriptor(first))), (page-first)*unsafe.Sizeof(block{}))
		}
	}
}
