// Package digits writes numbers as text for print and for run-time errors.
//
// It gives the same text as strconv in a small fraction of the code and with no tables, because every
// program links it: any panic may have to print a number. Nothing here allocates.
package digits

// A Buffer collects text. It has room for one complex number, or for the longest message about bounds.
// The zero value is empty.
type Buffer struct {
	n     uint8
	bytes [128]byte
}

// Bytes returns the text written so far.
func (b *Buffer) Bytes() []byte { return b.bytes[:b.n%128] }

// Byte appends c.
//
//go:noinline
func (b *Buffer) Byte(c byte) {
	b.bytes[b.n%128] = c
	b.n++
}

// Text appends s.
//
//go:noinline
func (b *Buffer) Text(s string) {
	for i := range len(s) {
		b.Byte(s[i])
	}
}

// Uint appends v in a base up to 16, with leading zeros to make at least width digits.
//
//go:noinline
func (b *Buffer) Uint(v, base uint64, width int) {
	var reversed [64]byte
	n := 0
	base = max(base, 2) // so that the division links no panic
	for ; v != 0 || n < width; v /= base {
		reversed[n&63] = "0123456789abcdef"[v%base&15]
		n++
	}
	for ; n > 0; n-- {
		b.Byte(reversed[(n-1)&63])
	}
}

// Int appends v in decimal.
//
//go:noinline
func (b *Buffer) Int(v int64) {
	if v < 0 {
		b.Byte('-')
		v = -v // The smallest int64 stays as it is, which is right once read as unsigned.
	}
	b.Uint(uint64(v), 10, 1)
}
