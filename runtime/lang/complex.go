//go:build mote

// Complex division.
//
// Smith's method divides through by the larger part of the divisor, so that no intermediate result
// overflows needlessly. Where that gives NaN in both parts, Annex G of the C standard decides whether the
// quotient is really an infinity or a zero.

package runtime

import "unsafe"

const (
	floatSignBit  = 1 << 63
	floatInfinity = 0x7ff << 52
)

func floatBits(f float64) uint64     { return *(*uint64)(unsafe.Pointer(&f)) }
func floatFromBits(b uint64) float64 { return *(*float64)(unsafe.Pointer(&b)) }
func magnitude(f float64) float64    { return floatFromBits(floatBits(f) &^ floatSignBit) }

// withSignOf returns the positive number f with the sign of another.
func withSignOf(sign, f float64) float64 {
	return floatFromBits(floatBits(f) | floatBits(sign)&floatSignBit)
}

func complex128div(x, y complex128) complex128 {
	a, b, c, d := real(x), imag(x), real(y), imag(y)
	var re, im float64
	if magnitude(c) >= magnitude(d) {
		slope := d / c
		scale := c + slope*d
		re, im = (a+b*slope)/scale, (b-a*slope)/scale
	} else {
		slope := c / d
		scale := d + slope*c
		re, im = (a*slope+b)/scale, (b*slope-a)/scale
	}
	if re == re || im == im {
		return complex(re, im)
	}

	infinity := floatFromBits(floatInfinity)
	var scale float64
	switch {
	case y == 0:
		scale = withSignOf(c, infinity)
		return complex(scale*a, scale*b)
	case direction(x) != 0 && isFiniteComplex(y):
		x, scale = direction(x), infinity
	case direction(y) != 0 && isFiniteComplex(x):
		y, scale = direction(y), 0
	default:
		return complex(re, im)
	}
	a, b, c, d = real(x), imag(x), real(y), imag(y)
	return complex(scale*(a*c+b*d), scale*(b*c-a*d))
}

func isFiniteComplex(z complex128) bool {
	infinity := floatFromBits(floatInfinity)
	return magnitude(real(z)) < infinity && magnitude(imag(z)) < infinity
}

// direction returns z with each infinite part as one and any other as zero, signs kept.
func direction(z complex128) complex128 {
	unit := func(f float64) float64 {
		if floatBits(magnitude(f)) == floatInfinity {
			return withSignOf(f, 1)
		}
		return withSignOf(f, 0)
	}
	return complex(unit(real(z)), unit(imag(z)))
}
