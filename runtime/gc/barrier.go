//go:build mote

// The write barrier, which -lowpause turns on while it marks.
//
// Marking has to find all that was reachable when it began. The program can hide such an object only by overwriting
// a pointer that no marker has read yet. So before each store of a pointer, the old value goes into the P's log, and is marked from there.
//
// The log is read as guesses, like the registers of an interrupted goroutine. So stale values in the runtime's own
// structures do no harm, and a copy of many words needs no type.
//
// No cycle may begin between a barrier and its store. So all here is nosplit, and signals ask table.InBarrier.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
)

type barrierLog struct {
	used   uintptr // in bytes
	words  [barrierLogFull/ptrSize + 8]uintptr
	marker heap.Marker // not the P's, as the log may fill up while that is at work
}

// barrierLogFull leaves room for the longest barrier.
const barrierLogFull = 504 * ptrSize

//go:nosplit
func (pp *p) barrierLog() *barrierLog { return (*barrierLog)(unsafe.Pointer(&pp.log)) }

// flushFullLog is called by the barrier, and so may have interrupted the holder of any lock.
//
//go:nosplit
func flushFullLog() {
	systemstack(func() { getg().m.p.barrierLog().flush() })
}

// flush marks what the log holds. What that leaves to scan goes to the pool if that is free, or else waits for the next flush.
//
//go:noinline
//go:nowritebarrierrec
func (log *barrierLog) flush() {
	words := log.words[:log.used/ptrSize]
	log.used = 0
	log.marker.MarkGuesses(&mheap, words)
	if atomic.Cas(&marking.lock.held, 0, 1) {
		log.marker.GiveAll(&marking.pool)
		marking.lock.held = 0
	}
}

// beforeOverwrite is the barrier for a range that may hold pointers.
//
//go:nosplit
func beforeOverwrite(p unsafe.Pointer, size uintptr) {
	if writeBarrier.enabled {
		shadeWords(uintptr(p), size)
	}
}

//go:nosplit
//go:noinline
func shadeWords(addr, size uintptr) {
	if getg().stack.contains(addr) {
		return // a running goroutine's stack has been scanned
	}
	for end := addr + size&^(ptrSize-1); addr < end; addr += ptrSize {
		if word := *wordAt(addr); mheap.Contains(word) {
			shade(word)
		}
	}
}

//go:nosplit
func movePointers(to, from unsafe.Pointer, size uintptr) {
	beforeOverwrite(to, size)
	memmove(to, from, size)
}

// The compiler calls these two before its own copying and clearing of large values.

//go:nosplit
func wbMove(t *_type, to, _ unsafe.Pointer) { beforeOverwrite(to, t.PtrBytes) }

//go:nosplit
func wbZero(t *_type, p unsafe.Pointer) { beforeOverwrite(p, t.PtrBytes) }
