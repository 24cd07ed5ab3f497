//go:build mote

// UTF-8, for range loops over strings and for conversions between strings and runes.
//
//	0xxxxxxx                             up to U+007F
//	110xxxxx 10xxxxxx                    up to U+07FF
//	1110xxxx 10xxxxxx 10xxxxxx           up to U+FFFF, except the surrogates
//	11110xxx 10xxxxxx 10xxxxxx 10xxxxxx  up to U+10FFFF
//
// Only the shortest form of a rune is valid. Whatever is invalid, in either direction, becomes U+FFFD.

package runtime

import "unsafe"

const (
	runeSelf  = 0x80 // runes below this are their own encoding
	runeError = '\uFFFD'
	maxRune   = 0x10ffff
)

func isSurrogate(r rune) bool { return r&^0x7ff == 0xd800 }

// decoderune returns the rune at s[i], which is not ASCII, and the index after it.
func decoderune(s string, i int) (r rune, next int) {
	p, left := add(stringData(s), uintptr(i)), len(s)-i
	// With the marker bit flipped, a continuation byte is its six bits of payload and any other is larger.
	payload := func(offset uintptr) rune { return rune(*(*byte)(add(p, offset)) ^ 0x80) }

	switch lead := rune(*(*byte)(p)); {
	case lead < 0xe0:
		if lead >= 0xc2 && left >= 2 && payload(1) < 0x40 {
			return lead&0x1f<<6 | payload(1), i + 2
		}
	case lead < 0xf0:
		if left >= 3 && payload(1)|payload(2) < 0x40 {
			if r := lead&0xf<<12 | payload(1)<<6 | payload(2); r >= 0x800 && !isSurrogate(r) {
				return r, i + 3
			}
		}
	case left >= 4 && payload(1)|payload(2)|payload(3) < 0x40:
		if r := lead&0xf<<18 | payload(1)<<12 | payload(2)<<6 | payload(3); r >= 0x10000 && r <= maxRune {
			return r, i + 4
		}
	}
	return runeError, i + 1
}

// countrunes is len([]rune(s)). It passes over ASCII eight bytes at a time.
func countrunes(s string) int {
	n := len(s)
	for i := 0; i < len(s); {
		if s[i] >= runeSelf {
			_, next := decoderune(s, i)
			n -= next - i - 1
			i = next
		} else if len(s)-i >= 8 && *(*uint64)(add(stringData(s), uintptr(i)))&0x8080808080808080 == 0 {
			i += 8
		} else {
			i++
		}
	}
	return n
}

func encodedLength(r rune) int {
	switch u := uint32(r); {
	case u < runeSelf:
		return 1
	case u < 0x800:
		return 2
	case u < 0x10000 || u > maxRune:
		return 3
	}
	return 4
}

// encodeRune writes r at p. The size is encodedLength(r).
func encodeRune(p unsafe.Pointer, r rune, size int) {
	if size == 1 {
		*(*byte)(p) = byte(r)
	} else {
		encodeLongRune(p, r, size)
	}
}

func encodeLongRune(p unsafe.Pointer, r rune, size int) {
	tail := func(shift uint) byte { return 0x80 | byte(r>>shift)&0x3f }
	switch size {
	case 2:
		b := (*[2]byte)(p)
		b[0], b[1] = 0xc0|byte(r>>6), tail(0)
	case 3:
		if uint32(r) > maxRune || isSurrogate(r) {
			r = runeError
		}
		b := (*[3]byte)(p)
		b[0], b[1], b[2] = 0xe0|byte(r>>12), tail(6), tail(0)
	default:
		b := (*[4]byte)(p)
		b[0], b[1], b[2], b[3] = 0xf0|byte(r>>18), tail(12), tail(6), tail(0)
	}
}
