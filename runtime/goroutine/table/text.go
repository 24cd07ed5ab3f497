// Compressed names. A text is a run of bytes in which some stand for phrases, which
// are texts themselves. It is read in place, so printing one needs no buffer.

package table

import "unsafe"

// A Text is a function's or file's name. The zero Text is the placeholder "?".
// Equal Texts spell the same, but two that spell the same need not be equal.
type Text struct{ addr uintptr }

// Each calls yield with the pieces of the text in order. The pieces stay valid for ever.
func (t Text) Each(yield func(piece string)) {
	if t.addr == 0 {
		yield("?")
		return
	}
	for p := t.addr; byteAt(p) != TextEnd; {
		first := byteAt(p)
		if first != TextEscape && !isPlain(first) {
			offset := -(ShortPhraseSize * uintptr(first-TextEscape))
			if p++; first >= TextPhrase {
				offset, p = uintptr(first-TextPhrase)<<8|uintptr(byteAt(p)), p+1
			}
			Text{uintptr(phrases) + offset}.Each(yield)
			continue
		}
		if first == TextEscape {
			p++
		}
		start := p
		for p++; isPlain(byteAt(p)); p++ {
		}
		header := [2]uintptr{start, p - start} // unsafe.String could panic
		yield(*(*string)(unsafe.Pointer(&header)))
	}
}

func isPlain(c byte) bool { return TextPlain <= c && c < TextPhrase }

// Len returns the text's length in bytes.
func (t Text) Len() (n int) {
	t.Each(func(piece string) { n += len(piece) })
	return n
}
