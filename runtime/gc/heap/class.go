// Size classes.
//
// Up to eight words, a class is one exact layout: the number of words and which are pointers.
// Allocating such an object records nothing, and marking it reads no type. Beyond that there are eight
// sizes to each doubling, with pointers or without, and a block with pointers ends in its slots' types.

package heap

import "math/bits"

// A Class below firstMedium is 1<<words | pointer bits. From there on each size has two, the odd one with pointers.
type Class uint16

const (
	MaxSmall  = 8 * wordSize
	MaxMedium = 32 << 10

	large       Class = 0
	firstMedium Class = 2 << (MaxSmall / wordSize)
	mediumSizes       = 8 * 9 // nine doublings lead from MaxSmall to MaxMedium
	classCount        = firstMedium + 2*mediumSizes
)

// SmallClass returns the class for 1 to 8 words with the given pointer bits.
// The remainders change nothing, and spare the fast path a check of the shift and one of the index.
func SmallClass(words uintptr, pointers uint8) Class {
	return (1<<(words%16) | Class(pointers)) % firstMedium
}

// MediumClass returns the class and slot size for an object of over MaxSmall and at most MaxMedium bytes.
func MediumClass(size uintptr, hasPointers bool) (Class, uintptr) {
	// As in a float, the leading four bits of the size choose the class.
	shift := uint(bits.Len64(uint64(size-1))-4) % 64
	eighths := (size - 1) >> shift // 8 to 15
	class := firstMedium + 2*Class(uintptr(shift-4)*8+eighths)
	if hasPointers {
		class++
	}
	return class, (eighths + 1) << shift
}

func (c Class) slotSize() uintptr {
	if c < firstMedium {
		return uintptr(bits.Len16(uint16(c))-1) * wordSize
	}
	step := uintptr(c-firstMedium) / 2
	return (9 + step%8) << (3 + step/8)
}

func (c Class) pointers() uint64 {
	switch {
	case c < firstMedium:
		return uint64(c) &^ (1 << (c.slotSize() / wordSize))
	case c%2 == 1:
		return byType
	}
	return 0
}

// blockShape returns the fewest pages that waste at most an eighth, and the slots that they hold.
func (c Class) blockShape() (pages uintptr, slots uint32) {
	footprint := uint32(c.slotSize())
	if c.pointers() == byType {
		footprint += wordSize
	}
	size := uint32(PageSize)
	for size%footprint > size/8 {
		size += PageSize
	}
	return uintptr(size / PageSize), size / footprint
}
