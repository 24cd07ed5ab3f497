//go:build mote

// Checks on uses of package unsafe.
//
// The compiler checks unsafe.Slice and unsafe.String inline. With -gcflags=-d=checkptr it calls these
// functions instead, which also make sure that a pointer stays within the object it came from.

package runtime

import (
	"internal/runtime/math"
	"unsafe"
)

func checkUnsafeSlice(elem *_type, p unsafe.Pointer, n int) {
	if p == nil && n > 0 {
		panicunsafeslicenilptr()
	}
	if size, overflow := math.MulUintptr(elem.Size_, uintptr(n)); n < 0 || overflow || size > -uintptr(p) {
		panicunsafeslicelen()
	}
}

func unsafeslicecheckptr(elem *_type, p unsafe.Pointer, n int) {
	checkUnsafeSlice(elem, p, n)
	checkOneAllocation(p, uintptr(n)*elem.Size_, "checkptr: unsafe.Slice result straddles multiple allocations")
}

func unsafestringcheckptr(p unsafe.Pointer, n int) {
	if p == nil && n > 0 {
		panicunsafestringnilptr()
	}
	if n < 0 || uintptr(n) > -uintptr(p) {
		panicunsafestringlen()
	}
	checkOneAllocation(p, uintptr(n), "checkptr: unsafe.String result straddles multiple allocations")
}

// checkptrAlignment checks the conversion of p to a pointer to n elements.
func checkptrAlignment(p unsafe.Pointer, elem *_type, n uintptr) {
	if p == nil {
		return
	}
	// Only the collector minds about alignment on this processor.
	if elem.Pointers() && uintptr(p)%uintptr(elem.Align_) != 0 {
		throw("checkptr: misaligned pointer conversion")
	}
	checkOneAllocation(p, n*elem.Size_, "checkptr: converted pointer straddles multiple allocations")
}

// checkptrArithmetic checks that p, computed from the originals, points into the same allocation as one of them.
func checkptrArithmetic(p unsafe.Pointer, originals []unsafe.Pointer) {
	const firstPageEnd = 4096
	if p != nil && uintptr(p) < firstPageEnd {
		throw("checkptr: pointer arithmetic computed bad pointer value")
	}
	valid := allocationOf(p, 0) == 0
	for _, original := range originals {
		valid = valid || allocationOf(original, 0) == allocationOf(p, 0)
	}
	if !valid {
		throw("checkptr: pointer arithmetic result points to invalid allocation")
	}
}

func checkOneAllocation(p unsafe.Pointer, size uintptr, complaint string) {
	if size > 1 && (uintptr(p)+size < uintptr(p) || allocationOf(p, 0) != allocationOf(p, size-1)) {
		throw(complaint)
	}
}

// allocationOf identifies what p+offset points into: a heap object by its address, the running
// goroutine's stack as 1, and anything else as 0. The sum may be wild, so it is never held as a pointer.
//
//go:noinline
func allocationOf(p unsafe.Pointer, offset uintptr) uintptr {
	address := uintptr(p) + offset
	if getg().stack.contains(address) {
		return 1
	}
	return objectBase(address)
}
