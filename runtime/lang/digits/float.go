// The shortest decimal that reads back as a given float.
//
// This is the free-format method of Steele and White. The float and the distances to the midpoints
// between it and its two neighbours are held as exact fractions. Digits are divided out one at a time
// until the digits so far, rounded down or up, lie between the midpoints.

package digits

import "math/bits"

// A Format is the layout of an IEEE 754 binary float.
type Format struct{ fractionBits, exponentBits uint8 }

// Binary32 is the format of float32.
func Binary32() Format { return Format{23, 8} }

// Binary64 is the format of float64.
func Binary64() Format { return Format{52, 11} }

// Float appends the float whose bits are given, as strconv's format 'g' with precision -1 does.
// If plus is set, the text always starts with a sign.
func (b *Buffer) Float(floatBits uint64, f Format, plus bool) {
	implicitOne := uint64(1) << (f.fractionBits & 63)
	maxExponent := 1<<(f.exponentBits&63) - 1
	fraction := floatBits & (implicitOne - 1)
	exponent := int(floatBits>>(f.fractionBits&63)) & maxExponent
	negative := floatBits>>((f.fractionBits+f.exponentBits)&63) != 0
	nan := exponent == maxExponent && fraction != 0

	if negative && !nan {
		b.Byte('-')
	} else if plus || exponent == maxExponent && !nan {
		b.Byte('+')
	}
	switch {
	case nan:
		b.Text("NaN")
	case exponent == maxExponent:
		b.Text("Inf")
	case exponent == 0 && fraction == 0:
		b.Byte('0')
	default:
		// Below a power of two, floats are twice as dense as above it.
		denserBelow := fraction == 0 && exponent > 1
		if exponent == 0 {
			exponent = 1 // subnormal
		} else {
			fraction |= implicitOne
		}
		var d decimal
		d.shortest(fraction, exponent-maxExponent>>1-int(f.fractionBits), denserBelow)
		b.decimal(&d)
	}
}

// A decimal is the number 0.ddd × 10^point. Its first and last digits are not zero.
type decimal struct {
	digits [32]byte // values 0 to 9; at most 17 are used and the rest are zero
	n      int
	point  int
}

// decimal appends d, with an exponent if it is very large or very small.
func (b *Buffer) decimal(d *decimal) {
	exponent, point := d.point-1, d.point
	scientific := exponent < -4 || exponent >= 6
	if scientific {
		point = 1
	}
	for i := min(point-1, 0); i < max(d.n, point); i++ {
		if i == point {
			b.Byte('.')
		}
		b.Byte('0' + d.digits[i&31]) // A negative i finds the unused zeros at the end.
	}
	if scientific {
		sign := byte('+')
		if exponent < 0 {
			sign, exponent = '-', -exponent
		}
		b.Byte('e')
		b.Byte(sign)
		b.Uint(uint64(exponent), 10, 2)
	}
}

// shortest sets d to the shortest decimal that rounds to mantissa × 2^exponent, and of those the nearest.
func (d *decimal) shortest(mantissa uint64, exponent int, denserBelow bool) {
	// The float is rest/unit. The midpoints are (rest-below)/unit and (rest+above)/unit.
	var v struct{ rest, below, above, unit, scratch wide }
	v.rest[0], v.below[0], v.above[0], v.unit[0] = 4*mantissa, 2, 2, 4
	if denserBelow {
		v.below[0] = 1
	}
	v.unit.shiftLeft(-exponent)
	v.rest.shiftLeft(exponent)
	v.below.shiftLeft(exponent)
	v.above.shiftLeft(exponent)

	// A midpoint reads back as its even neighbour, so an even float owns both of its midpoints.
	odd := int(mantissa & 1)
	for v.scratch.sum(&v.rest, &v.above).compare(&v.unit) >= 0 {
		v.unit.multiply(10)
		d.point++
	}
	for done := false; !done; {
		v.rest.multiply(10)
		v.below.multiply(10)
		v.above.multiply(10)
		digit := v.rest.reduce(&v.unit)
		downFits := v.below.compare(&v.rest) >= odd
		upFits := v.scratch.sum(&v.rest, &v.above).compare(&v.unit) >= odd
		upIsNearer := v.scratch.sum(&v.rest, &v.rest).compare(&v.unit)+int(digit&1) > 0
		if upFits && (!downFits || upIsNearer) {
			digit++
		}
		if d.n == 0 && digit == 0 {
			d.point--
		} else {
			d.digits[d.n&31] = digit
			d.n++
		}
		done = downFits || upFits
	}
}

// A wide is an unsigned integer, low word first, with room for 20 × 2^1076.
type wide [17]uint64

//go:noinline
func (w *wide) multiply(m uint64) {
	var carry uint64
	for i := range w {
		hi, lo := bits.Mul64(w[i], m)
		w[i], carry = bits.Add64(lo, carry, 0)
		carry += hi
	}
}

// shiftLeft does nothing if n is negative.
//
//go:noinline
func (w *wide) shiftLeft(n int) {
	for ; n > 0; n -= 63 {
		w.multiply(1 << (min(n, 63) & 63))
	}
}

// sum sets w to x+y and returns it.
//
//go:noinline
func (w *wide) sum(x, y *wide) *wide {
	var carry uint64
	for i := range w {
		w[i], carry = bits.Add64(x[i], y[i], carry)
	}
	return w
}

// compare returns the sign of w-x.
//
//go:noinline
func (w *wide) compare(x *wide) int {
	for i := len(w) - 1; i >= 0; i-- {
		if w[i] > x[i] {
			return 1
		} else if w[i] < x[i] {
			return -1
		}
	}
	return 0
}

// reduce sets w to the remainder of w/x and returns the quotient, which must be small.
func (w *wide) reduce(x *wide) (quotient byte) {
	for ; w.compare(x) >= 0; quotient++ {
		var borrow uint64
		for i := range w {
			w[i], borrow = bits.Sub64(w[i], x[i], borrow)
		}
	}
	return quotient
}
