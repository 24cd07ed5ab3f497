//go:build mote

// Slices: make, the growth behind append, and the move of a slice from its stack buffer to the heap.
//
// Programs can see capacities, so each one here equals stock Go's. Memory between a slice's length and
// its capacity is always zero, as a program may extend the slice over it.

package runtime

import (
	"internal/runtime/gc"
	"internal/runtime/math"
	"internal/runtime/sys"
	"unsafe"
)

type slice struct {
	array unsafe.Pointer
	len   int
	cap   int
}

// arraySize returns the bytes in n elements, and whether so many could be allocated.
func arraySize(elem *_type, n int) (size uintptr, ok bool) {
	size, overflow := math.MulUintptr(elem.Size_, uintptr(n))
	return size, !overflow && size <= maxAlloc && n >= 0
}

// allocateFilling allocates pointer-free memory of which the caller will write the first used bytes.
// The rest is zero.
func allocateFilling(size, used uintptr) unsafe.Pointer {
	p := mallocgc(size, nil, false)
	if used < size {
		memclrNoHeapPointers(add(p, used), size-used)
	}
	return p
}

func newarray(elem *_type, n int) unsafe.Pointer {
	size, ok := arraySize(elem, n)
	if !ok {
		panic(plainError("runtime: allocation size out of range"))
	}
	return mallocgc(size, elem, true)
}

//go:linkname makeslice
func makeslice(elem *_type, len, cap int) unsafe.Pointer {
	size, ok := arraySize(elem, cap)
	if !ok || uint(len) > uint(cap) {
		// make([]T, n) has no capacity of its own to blame.
		if _, ok := arraySize(elem, len); !ok {
			panicmakeslicelen()
		}
		panicmakeslicecap()
	}
	return mallocgc(size, elem, true)
}

func makeslice64(elem *_type, len, cap int64) unsafe.Pointer {
	return makeslice(elem, int(len), int(cap))
}

// makeslicecopy is make followed by copy, without zeroing what is about to be overwritten.
func makeslicecopy(elem *_type, len, fromLen int, from unsafe.Pointer) unsafe.Pointer {
	size, ok := arraySize(elem, len)
	if !ok {
		panicmakeslicelen()
	}
	copied := uintptr(min(len, fromLen)) * elem.Size_
	var p unsafe.Pointer
	if elem.Pointers() {
		p = mallocgc(size, elem, true)
	} else {
		p = allocateFilling(size, copied)
	}
	memmove(p, from, copied)
	return p
}

// makeNoZero serves strings.Builder and package bytes, which never read what they did not write.
//
//go:linkname makeNoZero internal/bytealg.MakeNoZero
func makeNoZero(len int) slice {
	if uintptr(len) > maxAlloc {
		panicmakeslicelen()
	}
	size := roundupsize(uintptr(len), true)
	return slice{mallocgc(size, nil, false), len, int(size)}
}

// grownCapacity doubles a small capacity and eases towards a factor of 1.25 for large ones.
// The result is negative if it overflows.
func grownCapacity(old, needed int) int {
	const small = 256
	if needed > 2*old {
		return needed
	}
	if old < small {
		return 2 * old
	}
	for uint(old) < uint(needed) {
		old += (old + 3*small) >> 2
	}
	return old
}

// roundupsize returns the capacity in bytes that stock Go gives a slice of the given size.
// Programs can see it, so we keep it, though our own classes differ.
func roundupsize(size uintptr, noscan bool) uintptr {
	if size > gc.MaxSmallSize-gc.MallocHeaderSize {
		return max(size, alignUp(size, gc.PageSize))
	}
	header := uintptr(0)
	if !noscan && size > gc.MinSizeForMallocHeader {
		header = gc.MallocHeaderSize
	}
	var class uint8
	if size += header; size <= gc.SmallSizeMax {
		class = gc.SizeToSizeClass8[(size+gc.SmallSizeDiv-1)/gc.SmallSizeDiv]
	} else {
		class = gc.SizeToSizeClass128[(size-gc.SmallSizeMax+gc.LargeSizeDiv-1)/gc.LargeSizeDiv]
	}
	return uintptr(gc.SizeClassToSize[class]) - header
}

// roundedCapacity returns how many elements fit the allocation that size bytes would get.
func roundedCapacity(size, elemSize uintptr, noscan bool) uintptr {
	size = roundupsize(size, noscan)
	if elemSize&(elemSize-1) == 0 {
		return size >> (sys.TrailingZeros64(uint64(elemSize)) & 63)
	}
	return size / elemSize
}

// growslice moves a slice to a larger array, to make room for added elements that bring its length to
// newLen. The caller writes those elements.
//
//go:linkname growslice
func growslice(old unsafe.Pointer, newLen, oldCap, added int, elem *_type) slice {
	const tooLong = errorString("growslice: len out of range")
	if newLen < 0 {
		panic(tooLong)
	}
	if elem.Size_ == 0 {
		return slice{unsafe.Pointer(&zerobase), newLen, newLen}
	}
	size, ok := arraySize(elem, grownCapacity(oldCap, newLen))
	if !ok {
		panic(tooLong)
	}
	cap := roundedCapacity(size, elem.Size_, !elem.Pointers())
	var p unsafe.Pointer
	if elem.Pointers() {
		p = mallocgc(cap*elem.Size_, elem, true)
	} else {
		p = allocateFilling(cap*elem.Size_, uintptr(newLen)*elem.Size_)
	}
	if kept := uintptr(newLen - added); kept != 0 {
		memmove(p, old, kept*elem.Size_)
	}
	return slice{p, newLen, int(cap)}
}

// growsliceBuf is growslice for a slice that may stay in buf, on the caller's stack, while it fits.
// Its capacity follows the heap's sizes, so that moveSlice wastes nothing.
func growsliceBuf(old unsafe.Pointer, newLen, oldCap, added int, elem *_type, buf unsafe.Pointer, bufLen int) slice {
	if uint(newLen) > uint(bufLen) {
		return growslice(old, newLen, oldCap, added, elem)
	}
	if old != buf {
		memmove(buf, old, uintptr(newLen-added)*elem.Size_)
	}
	used := uintptr(newLen) * elem.Size_
	cap := roundedCapacity(used, elem.Size_, !elem.Pointers())
	if size := cap * elem.Size_; used < size {
		memclrNoHeapPointers(add(buf, used), size-used)
	}
	return slice{buf, newLen, int(cap)}
}

// The moveSlice functions copy a slice out of its stack buffer at the point where it escapes.
// The NoCap forms are used when the program has not looked at the capacity, which is then ours to choose.

func moveSlice(elem *_type, old unsafe.Pointer, len, cap int) slice {
	return slice{copyToHeap(elem, old, uintptr(cap)*elem.Size_, uintptr(cap)*elem.Size_), len, cap}
}

func moveSliceNoScan(elemSize uintptr, old unsafe.Pointer, len, cap int) slice {
	return slice{copyToHeap(nil, old, uintptr(cap)*elemSize, uintptr(cap)*elemSize), len, cap}
}

func moveSliceNoCap(elem *_type, old unsafe.Pointer, len int) slice {
	used := uintptr(len) * elem.Size_
	cap := roundedCapacity(used, elem.Size_, false)
	return slice{copyToHeap(elem, old, cap*elem.Size_, used), len, int(cap)}
}

func moveSliceNoCapNoScan(elemSize uintptr, old unsafe.Pointer, len int) slice {
	used := uintptr(len) * elemSize
	cap := roundedCapacity(used, elemSize, true)
	return slice{copyToHeap(nil, old, cap*elemSize, used), len, int(cap)}
}

// copyToHeap returns an array of size bytes that starts with the used bytes at old. Nil stays nil.
// If elem is nil, the array holds no pointers.
func copyToHeap(elem *_type, old unsafe.Pointer, size, used uintptr) unsafe.Pointer {
	if old == nil {
		return nil
	}
	p := mallocgc(size, elem, elem != nil || used < size)
	memmove(p, old, used)
	return p
}
