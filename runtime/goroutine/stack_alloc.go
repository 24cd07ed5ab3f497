//go:build mote

// Memory for stacks: a free list for each power of two.
//
// A collection gives back whatever has lain free since the one before.

package runtime

import (
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
	"github.com/mote/mote/runtime/system/linux"
)

const (
	stackOrders = 14       // 2 KB to 16 MB; a larger stack is unmapped as soon as it is free
	bootStacks  = 16 << 10 // the first stacks come from the boot memory, and so need no system call
	minStackRun = 128 << 10
)

// A freeStack lies at the bottom of the memory that it describes.
type freeStack struct {
	next *freeStack
	size uintptr
}

var stacks struct {
	lock      mutex
	region    region
	free      [stackOrders]*freeStack
	inUse     uintptr // bytes
	idle      uintptr // bytes on the free lists
	leastIdle uintptr // since the last collection
}

func stackOrder(size uintptr) int { return sys.TrailingZeros64(uint64(size / stackMin)) }

func stackalloc(size uintptr) stack {
	stacks.lock.lock()
	var lo uintptr
	if order := stackOrder(size); order < stackOrders && stacks.free[order] != nil {
		lo = addressOf(stacks.free[order])
		stacks.free[order] = stacks.free[order].next
		stacks.idle -= size
		stacks.leastIdle = min(stacks.leastIdle, stacks.idle)
	} else if stacks.region.end == 0 && stacks.inUse+stacks.idle+size <= bootStacks { // the region is not mapped yet
		lo = uintptr(persistentalloc(size))
	} else {
		lo = stacks.region.take(size)
	}
	stacks.inUse += size
	stacks.lock.unlock()
	return stack{lo, lo + size}
}

func stackfree(s stack) {
	if checking {
		heap.FillPoison(s.lo, s.size())
	}
	stacks.lock.lock()
	stacks.inUse -= s.size()
	shelveStack(s)
	stacks.lock.unlock()
}

func shelveStack(s stack) {
	order := stackOrder(s.size())
	if order >= stackOrders {
		linux.Unmap(s.lo, s.size())
		return
	}
	free := linux.At[freeStack](s.lo)
	*free = freeStack{stacks.free[order], s.size()}
	stacks.free[order] = free
	stacks.idle += s.size()
}

// trimStacks gives back free stacks, if many have gone unused or if told to. The world is stopped.
func trimStacks(force bool) {
	const worthSorting = 1 << 20
	stacks.lock.lock()
	if force || stacks.leastIdle > max(worthSorting, stacks.idle/2) {
		unmapFreeStacks()
		stacks.leastIdle = 0 // what is left is scattered, so let a cycle pass
	} else {
		stacks.leastIdle = stacks.idle
	}
	stacks.lock.unlock()
}

// unmapFreeStacks unmaps long runs of neighbours. Unmapping short ones would use up the kernel's
// allowance of mappings.
func unmapFreeStacks() {
	var list *freeStack
	for order, free := range stacks.free {
		list, stacks.free[order] = mergeStacks(list, sortStacks(free)), nil
	}
	stacks.idle = 0
	for list != nil {
		first, run := list, stack{addressOf(list), addressOf(list)}
		for ; list != nil && addressOf(list) == run.hi; list = list.next {
			run.hi += list.size
		}
		pages := stack{alignUp(run.lo, linux.PageSize), run.hi &^ (linux.PageSize - 1)}
		if run.size() >= minStackRun {
			linux.Unmap(pages.lo, pages.size())
			for _, edge := range [...]stack{{run.lo, pages.lo}, {pages.hi, run.hi}} {
				if edge.size() != 0 {
					shelveStack(edge)
				}
			}
			continue
		}
		for first != list {
			s := stack{addressOf(first), addressOf(first) + first.size}
			first = first.next
			shelveStack(s)
		}
	}
}

// sortStacks is a merge sort by address, in which runs[i] holds 2^i stacks or none.
func sortStacks(list *freeStack) (sorted *freeStack) {
	var runs [48]*freeStack
	for list != nil {
		run, i := list, 0
		list, run.next = list.next, nil
		for ; runs[i] != nil; i++ {
			run, runs[i] = mergeStacks(runs[i], run), nil
		}
		runs[i] = run
	}
	for _, run := range &runs {
		sorted = mergeStacks(sorted, run)
	}
	return sorted
}

func mergeStacks(a, b *freeStack) (merged *freeStack) {
	tail := (**freeStack)(noescape(unsafe.Pointer(&merged)))
	for a != nil && b != nil {
		if addressOf(b) < addressOf(a) {
			a, b = b, a
		}
		*tail, tail, a = a, &a.next, a.next
	}
	if a == nil {
		a = b
	}
	*tail = a
	return merged
}
