//go:build mote

// The account of memory: one sum of the pages that the program holds, whatever they hold.
//
// Objects and stacks both take their pages from the heap, under its lock. Whoever has taken or freed some settles the
// account before unlocking. The memory limit, the giving back of idle pages and the statistics all go by it.

package runtime

import (
	"internal/runtime/atomic"

	"github.com/mote/mote/runtime/base/vec"
	"github.com/mote/mote/runtime/gc/heap"
)

var (
	mheap     heap.Heap
	heapLock  mutex
	heapInUse bool
)

// account is in bytes, as of the last settling. Resident memory is at most the sum of the two, and the executable.
var account struct {
	inUse atomic.Uint64 // pages of objects and stacks, and the runtime's own structures
	idle  uint64        // free pages that the kernel has not got back
}

// threadResident is about what a thread touches of its two stacks.
const threadResident = 16 << 10

// withHeap calls fn with the heap locked. It does so on the system stack, because growing a stack takes pages too.
func withHeap(fn func()) {
	systemstack(func() {
		if lowPause {
			lockHeapInTurn()
		} else {
			heapLock.lock()
		}
		if !heapInUse {
			initHeap()
		}
		fn()
		settleAccount()
		heapLock.unlock()
	})
}

// initHeap maps nothing: the heap does as it grows.
//
//go:noinline
func initHeap() {
	// The heap lies far from the kernel's own choices, at one of 65,536 places within the 512 GB that share an upper
	// page table with the code. It starts just past a lowest table's first address, so that a small program's
	// heap and bookkeeping share that too.
	const lowest, pageTableSpan = 0x20_0000_0000, 2 << 20
	mheap.Init(lowest + uintptr(cheaprandn(1<<16))*pageTableSpan + heap.BaseAlign)
	initCollector()
	heapInUse = true
}

// ownStructures is the memory that the runtime uses outside the heap, stacks aside.
func ownStructures() uint64 { return uint64(persistent.bytes) + uint64(atomic.Loadint64(&vec.Mapped)) }

func threadStacks() uint64 { return uint64(threads.count) * threadResident }

func countMemory() {
	f := mheap.Footprint()
	account.inUse.Store(uint64(f.Used+f.Bookkeeping+stacks.mapped.Load()) + ownStructures() + threadStacks())
	account.idle = uint64(f.Idle)
}

// settleAccount also gives back the idle pages that the memory limit has no more room for. Those just
// taken are still untouched, so they come in exchange.
func settleAccount() {
	countMemory()
	if room := collector.target - min(collector.target, account.inUse.Load()); account.idle > room {
		release(room, never)
	}
	noteFootprint(account.inUse.Load() + account.idle)
}

// release leaves at most keep bytes idle, if so many system calls can do it. The heap is locked.
func release(keep uint64, calls int) {
	if hasMetrics {
		timeRelease(keep, calls)
	} else {
		mheap.Release(uintptr(keep), calls)
	}
	countMemory()
}
