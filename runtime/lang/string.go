//go:build mote

// Strings: concatenation, and conversion from and to bytes and runes.
//
// When a result does not escape, the compiler passes a buffer in the caller's frame, which is used if the
// result fits. Otherwise buf is nil, and the result must not point into the stack.

package runtime

import "unsafe"

// The layout of a string. The linker describes strings to debuggers with the second type.
type (
	stringStruct struct {
		str unsafe.Pointer
		len int
	}
	stringStructDWARF struct {
		str *byte
		len int
	}
)

// A tmpBuf is the buffer that the compiler offers for a result.
type tmpBuf [32]byte

// stringAt is unsafe.String without the checks.
func stringAt(p unsafe.Pointer, n int) string {
	return *(*string)(unsafe.Pointer(&stringStruct{p, n}))
}

func stringData(s string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(s)) }

// cut splits s around the first sep. It is far smaller than the vector search in package bytealg.
//
//go:noinline
func cut(s string, sep byte) (before, after string, found bool) {
	for i := range len(s) {
		if s[i] == sep {
			return s[:i], s[i+1:], true
		}
	}
	return s, "", false
}

func hasPrefix(s, prefix string) bool { return len(s) >= len(prefix) && s[:len(prefix)] == prefix }

// stringSpace returns n bytes of undefined content.
func stringSpace(buf *tmpBuf, n int) unsafe.Pointer {
	if buf != nil && n <= len(buf) {
		return unsafe.Pointer(buf)
	}
	return mallocgc(uintptr(n), nil, false)
}

// byteSpace returns a slice of n bytes of undefined content, whose spare capacity is zero.
func byteSpace(buf *tmpBuf, n int) slice {
	if buf != nil && n <= len(buf) {
		*buf = tmpBuf{}
		return slice{unsafe.Pointer(buf), n, len(buf)}
	}
	size := roundupsize(uintptr(n), true)
	return slice{allocateFilling(size, uintptr(n)), n, int(size)}
}

// copyString copies s to p.
func copyString(p unsafe.Pointer, s string) { memmove(p, stringData(s), uintptr(len(s))) }

// copyStrings copies the parts to p, end to end.
func copyStrings(p unsafe.Pointer, parts []string) {
	offset := uintptr(0)
	for _, part := range parts {
		// Skipping empty parts also avoids a pointer just past the end, into some other object.
		if part != "" {
			copyString(add(p, offset), part)
			offset += uintptr(len(part))
		}
	}
}

// totalLength also returns the last part that is not empty.
func totalLength(parts []string) (n int, last string) {
	for _, part := range parts {
		if part != "" {
			n, last = n+len(part), part
		}
		if n < 0 {
			throw("string concatenation too long")
		}
	}
	return n, last
}

func concatstrings(buf *tmpBuf, parts []string) string {
	n, last := totalLength(parts)
	// A lone part serves as the result, unless it is on the stack and the result escapes.
	if n == len(last) && (buf != nil || !getg().stack.contains(uintptr(stringData(last)))) {
		return last
	}
	p := stringSpace(buf, n)
	copyStrings(p, parts)
	return stringAt(p, n)
}

// concatstring2 is the commonest case by far, and does without the loops.
func concatstring2(buf *tmpBuf, a, b string) string {
	n := len(a) + len(b)
	if a == "" || b == "" || n < 0 {
		return concatstrings(buf, []string{a, b})
	}
	p := stringSpace(buf, n)
	copyString(p, a)
	copyString(add(p, uintptr(len(a))), b)
	return stringAt(p, n)
}

func concatstring3(buf *tmpBuf, a, b, c string) string {
	return concatstrings(buf, []string{a, b, c})
}

func concatstring4(buf *tmpBuf, a, b, c, d string) string {
	return concatstrings(buf, []string{a, b, c, d})
}

func concatstring5(buf *tmpBuf, a, b, c, d, e string) string {
	return concatstrings(buf, []string{a, b, c, d, e})
}

// concatbytes is []byte(a + b + ...) in one step.
func concatbytes(buf *tmpBuf, parts []string) slice {
	n, _ := totalLength(parts)
	if n == 0 {
		return slice{array: unsafe.Pointer(&zerobase)}
	}
	result := byteSpace(buf, n)
	copyStrings(result.array, parts)
	return result
}

func concatbyte2(buf *tmpBuf, a, b string) slice       { return concatbytes(buf, []string{a, b}) }
func concatbyte3(buf *tmpBuf, a, b, c string) slice    { return concatbytes(buf, []string{a, b, c}) }
func concatbyte4(buf *tmpBuf, a, b, c, d string) slice { return concatbytes(buf, []string{a, b, c, d}) }

func concatbyte5(buf *tmpBuf, a, b, c, d, e string) slice {
	return concatbytes(buf, []string{a, b, c, d, e})
}

//go:linkname slicebytetostring
func slicebytetostring(buf *tmpBuf, from *byte, n int) string {
	switch n {
	case 0:
		return ""
	case 1:
		return oneByteString(*from)
	}
	p := stringSpace(buf, n)
	memmove(p, unsafe.Pointer(from), uintptr(n))
	return stringAt(p, n)
}

func oneByteString(c byte) string { return stringAt(smallInteger(c), 1) }

func stringtoslicebyte(buf *tmpBuf, s string) slice {
	result := byteSpace(buf, len(s))
	copyString(result.array, s)
	return result
}

func stringtoslicerune(buf *[32]rune, s string) []rune {
	n := countrunes(s)
	var runes []rune
	if buf != nil && n <= len(buf) {
		*buf = [32]rune{}
		runes = buf[:n]
	} else {
		used := 4 * uintptr(n)
		size := roundupsize(used, true)
		runes = sliceAt[rune](allocateFilling(size, used), int(size/4))[:n]
	}
	i := 0
	for _, r := range s {
		runes[i] = r
		i++
	}
	return runes
}

func slicerunetostring(buf *tmpBuf, runes []rune) string {
	n := 0
	for _, r := range runes {
		n += encodedLength(r)
	}
	p, written := stringSpace(buf, n), 0
	for _, r := range runes {
		size := encodedLength(r)
		if written+size > n {
			break // Another goroutine is changing the runes.
		}
		encodeRune(add(p, uintptr(written)), r, size)
		written += size
	}
	return stringAt(p, written)
}

// intstring is string(rune(v)).
func intstring(buf *[4]byte, v int64) string {
	if uint64(v) < runeSelf {
		return oneByteString(byte(v))
	}
	r := rune(min(uint64(v), maxRune+1))
	size := encodedLength(r)
	p := unsafe.Pointer(buf)
	if p == nil {
		p = mallocgc(uintptr(size), nil, false)
	}
	encodeRune(p, r, size)
	return stringAt(p, size)
}

func strmin(a, b string) string {
	if b < a {
		return b
	}
	return a
}

func strmax(a, b string) string {
	if b > a {
		return b
	}
	return a
}
