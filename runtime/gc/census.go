//go:build mote

// The figures behind both MemStats and the metrics of memory. Objects are counted only in a program that links one of those.

package runtime

import (
	"internal/runtime/gc"

	"github.com/mote/mote/runtime/gc/heap"
)

// These change only in a sweep.
var survivingObjects, freedObjects heap.Census

// startCounting is called for each new P.
//
//go:noinline
func startCounting(pp *p) {
	pp.cache.Tally, mheap.Survivors = persistentNew[heap.Tally](), &survivingObjects
}

func allocatedObjects(sum *heap.Census) {
	*sum = heap.Census{}
	for _, pp := range allPs() {
		sum.Add(&pp.cache.Tally.Census)
	}
}

// countFrees is called after a sweep.
//
//go:noinline
func countFrees() {
	allocatedObjects(&freedObjects)
	freedObjects.Subtract(&survivingObjects)
}

type memoryStats struct {
	allocated, freed heap.Count

	// All of the account, and the pages that have been given back, in bytes.
	blocks, idle, released uint64
	stacks, threads        uint64
	bookkeeping, other     uint64
	stacksInUse            uint64 // of stacks
}

// read is called with the heap locked. It misses the objects in open runs, unless the tallies have caught up.
func (s *memoryStats) read() {
	s.freed = freedObjects.Count
	var inUse, pages int64
	for _, pp := range allPs() {
		s.allocated.Add(pp.cache.Tally.Count)
		inUse, pages = inUse+pp.stacks.inUse, pages+pp.stacks.fromHeap
	}
	f := mheap.Footprint()
	s.blocks, s.idle, s.released = uint64(f.Used)-uint64(pages), uint64(f.Idle), uint64(f.Mapped-f.Used-f.Idle)
	s.stacks, s.stacksInUse = uint64(pages)+uint64(stacks.mapped.Load()+stacks.persistent), uint64(inUse)
	s.bookkeeping, s.other, s.threads = uint64(f.Bookkeeping), ownStructures()-uint64(stacks.persistent), threadStacks()
}

func (s *memoryStats) objectBytes() uint64 { return s.allocated.Bytes - s.freed.Bytes }

func (s *memoryStats) total() uint64 {
	return s.blocks + s.idle + s.released + s.stacks + s.threads + s.bookkeeping + s.other
}

// byStockClass sorts objects by the size classes of stock Go, which programs know. Entry 0 is for its first class, and
// the last for larger objects.
func byStockClass(c *heap.Census) (counts [gc.NumSizeClasses]uint64) {
	class := 0
	for i, objects := range c.BySize[:heap.Sizes] {
		for uintptr(gc.SizeClassToSize[class+1]) < heap.SlotSize(i) {
			class++
		}
		counts[class] += objects
	}
	counts[len(counts)-1] = c.BySize[heap.Sizes]
	return counts
}
