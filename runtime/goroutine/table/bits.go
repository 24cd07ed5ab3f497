// Bit streams and bitmaps. Bits are numbered from the low end of each byte.

package table

import (
	"math/bits"
	"unsafe"
)

// at turns an address in the image, which never moves, into a pointer.
func at(addr uintptr) unsafe.Pointer { return unsafe.Add(nil, addr) }

func byteAt(addr uintptr) uint8 { return *(*uint8)(at(addr)) }

func uint32At(addr uintptr) uintptr { return uintptr(*(*uint32)(at(addr))) }

// A cursor is the address of a bit: eight times a byte's address, plus the bit's number.
type cursor uintptr

func cursorAt(addr uintptr) cursor { return cursor(addr * 8) }

// peek returns at least the next 57 bits. The linker keeps the eight bytes mapped.
func (c cursor) peek() uintptr { return *(*uintptr)(at(uintptr(c / 8))) >> (c % 8) }

// take reads a field of n bits.
func (c *cursor) take(n uintptr) uintptr {
	field := c.peek() & (1<<(n&63) - 1)
	*c += cursor(n)
	return field
}

// number reads an Exp-Golomb code: z zeros, a one, and order+z bits.
//
//go:nosplit
//go:noinline
func (c *cursor) number(order Order) uintptr {
	zeros := uintptr(bits.TrailingZeros64(uint64(c.peek())))
	*c += cursor(zeros + 1)
	width := zeros + uintptr(order)
	return c.take(width) + 1<<(width&63) - 1<<(order&63)
}

// signed reads a number that stands for 0, -1, 1, -2 and so on.
//
//go:nosplit
//go:noinline
func (c *cursor) signed(order Order) int {
	n := int(c.number(order))
	return n>>1 ^ -(n & 1)
}

// A Bitmap says which of a run of words hold pointers.
type Bitmap struct {
	Addr  uintptr // of the byte with the first bit
	Words uintptr
	shift uint8 // the first bit's number; bitmaps made outside this package start at 0
}

// bitmap reads a bitmap in place.
func (c *cursor) bitmap(words uintptr) Bitmap {
	b := Bitmap{uintptr(*c / 8), words, uint8(*c % 8)}
	*c += cursor(words)
	return b
}

// Byte returns the bits of words 8i to 8i+7, with zeros beyond Words.
//
//go:nosplit
func (b Bitmap) Byte(i uintptr) uint8 {
	if 8*i >= b.Words {
		return 0
	}
	window := uint(byteAt(b.Addr + i))
	if b.shift != 0 {
		window = uint(*(*uint16)(at(b.Addr + i))) >> (b.shift & 7)
	}
	if left := b.Words - 8*i; left < 8 {
		window &= 1<<left - 1
	}
	return uint8(window)
}
