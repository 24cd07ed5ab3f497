// The index of pages: a bitmap, and over it a binary tree in which each node sums up the pages below it.
//
// So a run of free pages, the next page in use and the totals are all found without looking at the rest of the heap.
// Node 1 is the root, the children of node i are 2i and 2i+1, and the leaves stand for groups of 64 pages.

package heap

import (
	"math/bits"
	"unsafe"

	"github.com/mote/mote/runtime/base/vec"
	"github.com/mote/mote/runtime/system/linux"
)

// A group is the state of 64 pages, one bit each:
//
//	used  dirty
//	 0     0     free, and not resident
//	 0     1     free and resident: idle
//	 1     1     in a block, a window or a stack
//	 1     0     someone else's; see grow.go
type group struct {
	used, dirty uint64
	refused     uint64 // idle pages that the kernel would not take back since the last sweep
	resting     uint64 // idle at the last sweep, and not taken since
	stale       uint64 // those that were resting at the last sweep too
	halves      uint64 // see PairHalf
}

func (g *group) take(mask uint64) {
	g.used, g.dirty, g.resting, g.stale = g.used|mask, g.dirty|mask, g.resting&^mask, g.stale&^mask
}

// age is called once in each sweep.
func (g *group) age() { g.refused, g.stale, g.resting = 0, g.resting, g.dirty&^g.used }

// pages returns those of a kind.
func (g *group) pages(k kind) uint64 {
	releasable := g.dirty &^ g.used &^ g.refused
	switch k {
	case inUse:
		return g.used & g.dirty
	case dirty:
		return g.dirty
	case fresh:
		return releasable &^ g.stale
	case stale:
		return releasable & g.stale
	}
	return min(g.dirty, 1)
}

// A summary counts pages. The zero value fits addresses that the heap has not reached.
type summary struct {
	head, tail, longest uint32 // runs of free pages: the first, the last and the longest
	counts              [kinds]uint32
}

type kind uint8

const (
	inUse kind = iota
	dirty
	fresh      // idle, but wanted lately
	stale      // idle from one sweep to the next
	warmGroups // those with a dirty page, whose block descriptors may be resident
	kinds
)

// firstGroups fit in the index itself, so that a small program maps no memory for it.
const firstGroups = 8

type index struct {
	capacity uintptr // in groups; a power of two
	memory   uintptr // that many groups, and then twice as many nodes
	first    struct {
		groups [firstGroups]group
		nodes  [2 * firstGroups]summary
	}
}

const indexBytesPerGroup = unsafe.Sizeof(index{}.first) / firstGroups

func (x *index) start() { x.capacity, x.memory = firstGroups, uintptr(unsafe.Pointer(&x.first)) }

func (x *index) group(i uintptr) *group { return linux.At[group](x.memory + i*unsafe.Sizeof(group{})) }

func (x *index) node(i uintptr) *summary {
	return linux.At[summary](x.memory + x.capacity*unsafe.Sizeof(group{}) + i*unsafe.Sizeof(summary{}))
}

func (x *index) total(k kind) uintptr { return uintptr(x.node(1).counts[k]) }

// reserve makes room for n groups, of which the first known are in use.
func (x *index) reserve(n, known uintptr) {
	if n <= x.capacity {
		return
	}
	old, oldSize := x.memory, x.capacity*indexBytesPerGroup
	x.capacity = 1 << bits.Len64(uint64(n-1))
	result := linux.Map(0, x.capacity*indexBytesPerGroup)
	if result < 0 {
		vec.Exhausted(result)
	}
	x.memory = uintptr(result)
	for i := range known {
		*x.group(i) = *linux.At[group](old + i*unsafe.Sizeof(group{}))
	}
	if known != 0 {
		x.update(0, known-1)
	}
	if old != uintptr(unsafe.Pointer(&x.first)) {
		linux.Unmap(old, oldSize)
	}
}

// update brings the tree up to date after the groups from first to last have changed.
func (x *index) update(first, last uintptr) {
	for i := first; i <= last; i++ {
		x.summarise(i)
	}
	first, last = (x.capacity+first)/2, (x.capacity+last)/2
	for half := uint32(groupPages); first != 0; first, last, half = first/2, last/2, 2*half {
		for i := first; i <= last; i++ {
			x.merge(i, half)
		}
	}
}

// refresh is update for all groups below a node that had dirty pages. It follows a sweep.
func (x *index) refresh(node, pages uintptr) {
	switch {
	case x.node(node).counts[dirty] == 0:
	case node >= x.capacity:
		x.group(node - x.capacity).age()
		x.summarise(node - x.capacity)
	default:
		x.refresh(2*node, pages/2)
		x.refresh(2*node+1, pages/2)
		x.merge(node, uint32(pages/2))
	}
}

func (x *index) summarise(i uintptr) {
	g, s := x.group(i), x.node(x.capacity+i)
	s.head, s.tail, s.longest = uint32(bits.TrailingZeros64(g.used)), uint32(bits.LeadingZeros64(g.used)), 0
	for free := ^g.used; free != 0; {
		free >>= bits.TrailingZeros64(free)
		run := bits.TrailingZeros64(^free)
		s.longest, free = max(s.longest, uint32(run)), free>>run
	}
	for k := range kinds {
		s.counts[k] = ones(g.pages(k))
	}
}

func ones(mask uint64) uint32 { return uint32(bits.OnesCount64(mask)) }

// merge sums up a node's children, which have half pages each.
func (x *index) merge(node uintptr, half uint32) {
	s, low, high := x.node(node), x.node(2*node), x.node(2*node+1)
	s.head, s.tail, s.longest = low.head, high.tail, max(low.longest, high.longest, low.tail+high.head)
	if low.head == half {
		s.head += high.head
	}
	if high.tail == half {
		s.tail += low.tail
	}
	for k := range kinds {
		s.counts[k] = low.counts[k] + high.counts[k]
	}
}

// findFree returns the first page of the lowest run of n free ones.
func (x *index) findFree(n uintptr) (page uintptr, ok bool) {
	if uintptr(x.node(1).longest) < n {
		return 0, false
	}
	node := uintptr(1)
	for half := x.capacity * groupPages / 2; node < x.capacity; half /= 2 {
		switch low, high := x.node(2*node), x.node(2*node+1); {
		case uintptr(low.longest) >= n:
			node = 2 * node
		case uintptr(low.tail+high.head) >= n:
			return page + half - uintptr(low.tail), true
		default:
			node, page = 2*node+1, page+half
		}
	}
	return page + uintptr(bits.TrailingZeros64(runStarts(^x.group(node-x.capacity).used, n))), true
}

// runStarts returns the bits of mask at which n ones begin, for n from 1 to 64.
func runStarts(mask uint64, n uintptr) uint64 {
	for known := uintptr(1); known < n; known *= 2 {
		mask &= mask >> min(known, n-known)
	}
	return mask
}

// nextGroup returns the first group from the given one that has pages of a kind, or else the capacity.
func (x *index) nextGroup(from uintptr, k kind) uintptr {
	if from >= x.capacity {
		return x.capacity
	}
	node := x.capacity + from
	for x.node(node).counts[k] == 0 {
		for node%2 == 1 { // climb until there is a sibling to the right
			node /= 2
		}
		if node == 0 {
			return x.capacity
		}
		node++
	}
	return x.nthBelow(node, 0, k)
}

// nthBelow returns the group that has page number n, from 0, of those of a kind below a node.
func (x *index) nthBelow(node, n uintptr, k kind) uintptr {
	for node < x.capacity {
		if node *= 2; n >= uintptr(x.node(node).counts[k]) {
			n -= uintptr(x.node(node).counts[k])
			node++
		}
	}
	return node - x.capacity
}
