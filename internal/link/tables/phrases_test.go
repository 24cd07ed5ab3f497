package tables

import (
	"math/rand/v2"
	"testing"

	"github.com/mote/mote/runtime/goroutine/table"
)

// expand follows docs/format.md.
func expand(text []byte, book *Phrasebook) (spelt []byte) {
	for i := 0; text[i] != table.TextEnd; i++ {
		switch c := text[i]; {
		case c >= table.TextPhrase:
			i++
			spelt = append(spelt, expand(book.bytes[int(c&0x7f)<<8|int(text[i]):], book)...)
		case table.TextEscape < c && c < table.TextPlain:
			spelt = append(spelt, expand(book.before[len(book.before)-3*int(c-1):], book)...)
		case c == table.TextEscape:
			i++
			fallthrough
		default:
			spelt = append(spelt, text[i])
		}
	}
	return spelt
}

// The names have any bytes, and more repeated words than references can reach.
func TestPhrasesOfManyNames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 6000)
	for i := range words {
		word := []byte{"./_A\x00\x01\x1f\xc3"[random.IntN(8)]}
		for range 4 + random.IntN(10) {
			word = append(word, 'a'+byte(random.IntN(26)))
		}
		words[i] = string(word)
	}
	var book Phrasebook
	names := make([]string, 10000)
	for i := range names {
		for range random.IntN(5) {
			names[i] += words[random.IntN(len(words))]
		}
		book.count(names[i])
	}
	book.choose()
	plain, packed := 0, len(book.bytes)
	for _, name := range names {
		text := book.encode(nil, name)
		if got := string(expand(text, &book)); got != name {
			t.Fatalf("%q came back as %q", name, got)
		}
		plain, packed = plain+len(name)+1, packed+len(text)
	}
	if len(book.bytes) > maxPhrases || packed >= plain {
		t.Errorf("%d bytes became %d, with %d of phrases", plain, packed, len(book.bytes))
	}
}
