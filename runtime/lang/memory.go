//go:build mote

// Copying and clearing memory, and storing pointers.
//
// The collector runs only while the program is stopped, so it need not be told of any store. The typed
// forms that the compiler and the library call are therefore the plain ones under other names.
// Only with -lowpause do they first pass a write barrier; see barrier.go.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// memmove copies n bytes between ranges that may overlap.
// If to, from and n are all multiples of 8, no other thread sees half of a word.
//
//go:linkname memmove
//go:noescape
func memmove(to, from unsafe.Pointer, n uintptr)

// memclrNoHeapPointers zeroes n bytes. Despite its name it may clear pointers: it keeps words whole too.
//
//go:linkname memclrNoHeapPointers
//go:noescape
func memclrNoHeapPointers(p unsafe.Pointer, n uintptr)

// Those two jump here, with their registers as they stand, if useAVX2 is set.
func moveWide()
func clearWide()

// How memmove and memclrNoHeapPointers treat long ranges. Both work before initCPU has set these.
var (
	useAVX2        bool // 32 bytes at a time
	avoidStringOps bool // a vector loop beats REP MOVSQ and REP STOSQ at every size
)

//go:nosplit
func memclrHasPointers(p unsafe.Pointer, n uintptr) {
	if lowPause {
		beforeOverwrite(p, n)
	}
	memclrNoHeapPointers(p, n)
}

//go:linkname typedmemmove
//go:nosplit
func typedmemmove(t *_type, to, from unsafe.Pointer) {
	if lowPause {
		beforeOverwrite(to, t.PtrBytes)
	}
	memmove(to, from, t.Size_)
}

//go:linkname typedmemclr
//go:nosplit
func typedmemclr(t *_type, p unsafe.Pointer) {
	if lowPause {
		beforeOverwrite(p, t.PtrBytes)
	}
	memclrNoHeapPointers(p, t.Size_)
}

//go:linkname typedslicecopy
//go:nosplit
func typedslicecopy(elem *_type, to unsafe.Pointer, toLen int, from unsafe.Pointer, fromLen int) int {
	if lowPause && elem.Pointers() {
		n := min(toLen, fromLen)
		movePointers(to, from, uintptr(n)*elem.Size_)
		return n
	}
	return slicecopy(to, toLen, from, fromLen, elem.Size_)
}

func slicecopy(to unsafe.Pointer, toLen int, from unsafe.Pointer, fromLen int, elemSize uintptr) int {
	n := min(toLen, fromLen)
	memmove(to, from, uintptr(n)*elemSize)
	return n
}

// zeroVal is the zero value of every type that fits: what a map gives for a missing key, for one.
//
//go:linkname zeroVal
var zeroVal [abi.ZeroValSize]byte

// staticuint64s holds i at index i, in read-only memory, so that small values need no allocation to
// become interfaces or one-byte strings.
var staticuint64s [256]uint64

// KeepAlive marks x as reachable until this call, so that no finalizer or cleanup for it runs earlier.
func KeepAlive(x any) {
	// The compiler treats direct calls specially. This body serves calls through a function value.
	if writeBarrier.never {
		println(x)
	}
}

// writeBarrier is enabled only while a -lowpause build marks. Compiled code tests its first 32 bits.
//
//go:linkname writeBarrier
var writeBarrier struct {
	enabled bool
	_       [3]byte
	never   bool // false, but the compiler cannot tell
	_       [11]byte
}

//go:linkname storePointer internal/runtime/atomic.storePointer
//go:nosplit
func storePointer(slot *unsafe.Pointer, p unsafe.Pointer) {
	if lowPause {
		atomicwb(slot, p)
	}
	atomic.StorepNoWB(unsafe.Pointer(slot), p)
}

//go:linkname casPointer internal/runtime/atomic.casPointer
//go:nosplit
func casPointer(slot *unsafe.Pointer, old, new unsafe.Pointer) bool {
	if lowPause {
		atomicwb(slot, new)
	}
	return atomic.Casp1(slot, old, new)
}

//go:linkname sync_atomic_StorePointer sync/atomic.StorePointer
//go:nosplit
func sync_atomic_StorePointer(slot *unsafe.Pointer, p unsafe.Pointer) { storePointer(slot, p) }

//go:linkname sync_atomic_CompareAndSwapPointer sync/atomic.CompareAndSwapPointer
//go:nosplit
func sync_atomic_CompareAndSwapPointer(slot *unsafe.Pointer, old, new unsafe.Pointer) bool {
	return casPointer(slot, old, new)
}

//go:linkname sync_atomic_SwapPointer sync/atomic.SwapPointer
//go:nosplit
func sync_atomic_SwapPointer(slot *unsafe.Pointer, p unsafe.Pointer) unsafe.Pointer {
	if lowPause {
		atomicwb(slot, p)
	}
	return pointerAt(atomic.Xchguintptr((*uintptr)(unsafe.Pointer(slot)), uintptr(p)))
}

// pointerAt turns an address into a pointer. The compiler may go on holding it as an integer, so until
// it is stored or returned, it neither keeps an object alive nor follows a stack that moves.
//
//go:nosplit
func pointerAt(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }
