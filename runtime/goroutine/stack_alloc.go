//go:build mote

// Memory for stacks.
//
// A stack is pages of the heap that belong to no block, or half of one. A small one that is freed waits on its P's
// list for its size, or on a shared one if that is full, until the next collection returns it to the heap.
// A program's first stacks, and the small ones of a program without a heap, are persistent memory instead.
//
// Everything here runs on the system stack of an M with a P.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
	"github.com/mote/mote/runtime/system/linux"
)

const (
	listedSizes = 5 // the powers of two from stackMin
	maxListed   = stackMin << (listedSizes - 1)
	stackBatch  = 2 * maxListed // bytes that move at once between a P's list and the shared one

	// The main goroutine of a program with a heap starts with this much. Its pages cost nothing until they are touched,
	// while the first move of a stack would fault in the tables.
	mainStack = maxListed

	bootStacks = mainStack + 8<<10 // these come from the boot memory, and so need no system call

	// A stack this large is a mapping of its own, so that a deep recursion does not leave every smaller one resident.
	minMappedStack = 16 << 20
)

// A freeStack lies at the top of the stack that it stands for, where the page is resident already.
type freeStack struct{ next *freeStack }

func (s *freeStack) stack(size uintptr) stack {
	hi := addressOf(s) + unsafe.Sizeof(*s)
	return stack{hi - size, hi}
}

type stackList struct {
	head  *freeStack
	bytes uintptr
}

func (l *stackList) push(s stack) {
	free := linux.At[freeStack](s.hi - unsafe.Sizeof(freeStack{}))
	free.next, l.head = l.head, free
	l.bytes += s.size()
}

func (l *stackList) pop(size uintptr) stack {
	free := l.head
	l.head = free.next
	l.bytes -= size
	return free.stack(size)
}

// A stackCache is a P's share. Its counts are in bytes, and mean something only when summed over the Ps.
type stackCache struct {
	lists           [listedSizes]stackList
	window          heap.Window
	inUse, fromHeap int64
	freed           uint64 // to the heap, since the last collection
}

var stacks struct {
	lock  mutex
	lists [listedSizes]stackList

	persistent uintptr // bytes
	mapped     atomic.Uintptr
}

func listFor(size uintptr) int { return sys.TrailingZeros64(uint64(size/stackMin)) % listedSizes }

func stackalloc(size uintptr) stack {
	c := &getg().m.p.stacks
	c.inUse += int64(size)
	if size <= maxListed {
		list, shared := &c.lists[listFor(size)], &stacks.lists[listFor(size)]
		if list.head == nil && shared.head != nil {
			moveStacks(list, shared, size)
		}
		if list.head != nil {
			return list.pop(size)
		}
	}
	var lo uintptr
	switch {
	case size >= minMappedStack || size > maxListed && !hasHeap:
		lo = sysAlloc(size)
		stacks.mapped.Add(size)
	case !hasHeap || stacks.persistent+size <= bootStacks:
		lo = uintptr(persistentalloc(size))
		atomic.Xadduintptr(&stacks.persistent, size)
	default:
		lo = c.takeFromHeap(size)
	}
	return stack{lo, lo + size}
}

func stackfree(s stack) {
	if checking {
		heap.FillPoison(s.lo, s.size())
	}
	c, size := &getg().m.p.stacks, s.size()
	c.inUse -= int64(size)
	switch {
	case size <= maxListed:
		list := &c.lists[listFor(size)]
		if list.push(s); list.bytes > 2*stackBatch {
			moveStacks(&stacks.lists[listFor(size)], list, size)
		}
	case size >= minMappedStack || !hasHeap:
		linux.Unmap(s.lo, size)
		stacks.mapped.Add(-size)
	default:
		c.freeToHeap(s)
	}
}

//go:noinline
func moveStacks(to, from *stackList, size uintptr) {
	stacks.lock.lock()
	for moved := uintptr(0); moved < stackBatch && from.head != nil; moved += size {
		to.push(from.pop(size))
	}
	stacks.lock.unlock()
}

//go:noinline
func (c *stackCache) takeFromHeap(size uintptr) (lo uintptr) {
	pages := alignUp(size, heap.PageSize) / heap.PageSize
	if size > maxListed {
		withHeap(func() { lo = mheap.TakePages(pages).Addr })
	} else if lo = c.window.Take(&mheap, pages); lo == 0 {
		withHeap(func() { mheap.Supply(&c.window, pages) })
		lo = c.window.Take(&mheap, pages)
	}
	if lo == 0 {
		outOfMemory(mheap.Refusal)
	}
	c.fromHeap += int64(pages * heap.PageSize)
	if size < heap.PageSize {
		c.lists[0].push(stack{lo + size, lo + heap.PageSize})
	}
	return lo
}

//go:noinline
func (c *stackCache) freeToHeap(s stack) {
	c.fromHeap -= int64(s.size())
	c.freed += uint64(s.size())
	withHeap(func() { mheap.FreePages(s.lo, s.size()/heap.PageSize) })
}

// flushStacks returns the free stacks to the heap, ahead of a sweep. The result is the bytes
// that have gone back since the last one.
func flushStacks() (freed uint64) {
	own := &getg().m.p.stacks
	for i := range stacks.lists {
		size := uintptr(stackMin) << i
		var kept stackList
		for _, pp := range allPs() {
			own.flush(&pp.stacks.lists[i], size, &kept)
		}
		own.flush(&stacks.lists[i], size, &kept)
		stacks.lists[i] = keepUnpaired(kept, size)
	}
	for _, pp := range allPs() {
		mheap.Close(&pp.stacks.window)
		freed, pp.stacks.freed = freed+pp.stacks.freed, 0
	}
	return freed
}

// flush empties a list. It moves to kept what is not the heap's, and the first half that it sees of any page.
func (c *stackCache) flush(list *stackList, size uintptr, kept *stackList) {
	for list.head != nil {
		if s := list.pop(size); !mheap.Contains(s.lo) || size < heap.PageSize && !mheap.PairHalf(s.lo) {
			kept.push(s)
		} else {
			bytes := alignUp(size, heap.PageSize)
			mheap.FreeBeforeSweep(s.lo&^(heap.PageSize-1), bytes/heap.PageSize)
			c.fromHeap -= int64(bytes)
			c.freed += uint64(bytes)
		}
	}
}

// keepUnpaired leaves out of a list the halves whose pages flush went on to free.
func keepUnpaired(list stackList, size uintptr) (kept stackList) {
	for list.head != nil {
		if s := list.pop(size); !mheap.Contains(s.lo) || mheap.PairHalf(s.lo) {
			kept.push(s)
		} else {
			mheap.PairHalf(s.lo) // clears the bit again
		}
	}
	return kept
}
