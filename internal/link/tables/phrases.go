// Compression of function and file names.
//
// A name splits into parts: its path and its last element, and an element into words.
// A part that occurs often enough is stored once as a phrase, and costs two bytes a use, or one if it is among the commonest.

package tables

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mote/mote/runtime/goroutine/table"
)

const (
	referenceSize = 2
	maxPhrases    = 1 << 15 // bytes that a reference can reach
)

// A phrasebook first counts texts, then chooses its phrases, and then encodes the texts.
type phrasebook struct {
	uses    map[string]int
	offsets map[string]int
	bytes   []byte

	shortCodes map[int]byte // by offset
	before     []byte       // the texts that those stand for
}

// count notes a use of a text. Its parts count only once, as if it were to be a phrase.
func (p *phrasebook) count(text string) {
	if p.uses == nil {
		p.uses = map[string]int{}
	}
	before := len(p.uses)
	if p.uses[text]++; len(p.uses) > before {
		split(text, p.count)
	}
}

// choose picks the phrases, asking for a greater gain from each until they are all within reach.
func (p *phrasebook) choose() {
	type candidate struct {
		text string
		uses int
	}
	gain := func(c candidate, size int) int { return c.uses*(size-1-referenceSize) - size }
	var candidates []candidate
	for text, uses := range p.uses {
		if uses > 1 {
			candidates = append(candidates, candidate{text, uses})
		}
	}
	// Shortest first, so that a phrase is judged at the size it has once its parts are phrases.
	slices.SortFunc(candidates, func(a, b candidate) int {
		if len(a.text) != len(b.text) {
			return cmp.Compare(len(a.text), len(b.text))
		}
		return strings.Compare(a.text, b.text)
	})
	var phrase []byte
	p.offsets = map[string]int{}
	for minGain := 1; minGain == 1 || len(p.bytes) > maxPhrases; minGain += 1 + minGain/2 {
		clear(p.offsets)
		p.bytes = p.bytes[:0]
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return gain(c, len(c.text)+1) < minGain })
		for i := 0; i < len(candidates) && len(p.bytes) <= maxPhrases; i++ {
			c := candidates[i]
			if phrase = p.encode(phrase[:0], c.text); gain(c, len(phrase)) >= minGain {
				p.offsets[c.text], p.bytes = len(p.bytes), append(p.bytes, phrase...)
			}
		}
	}

	candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
		_, chosen := p.offsets[c.text]
		return !chosen || c.uses <= table.ShortPhraseSize
	})
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.uses, a.uses) })
	shortCodes := map[int]byte{}
	for i, c := range candidates[:min(len(candidates), table.TextPlain-table.TextEscape-1)] {
		shortCodes[p.offsets[c.text]], p.before = table.TextEscape+1+byte(i), append(p.encode(nil, c.text), p.before...)
	}
	p.shortCodes = shortCodes
}

// encode appends a text as package table reads it.
func (p *phrasebook) encode(out []byte, text string) []byte {
	return append(p.appendText(out, text), table.TextEnd)
}

func (p *phrasebook) appendText(out []byte, text string) []byte {
	if offset, ok := p.offsets[text]; ok {
		if code, isShort := p.shortCodes[offset]; isShort {
			return append(out, code)
		}
		return append(out, table.TextPhrase+byte(offset>>8), byte(offset))
	}
	if split(text, func(part string) { out = p.appendText(out, part) }) {
		return out
	}
	for _, c := range []byte(text) {
		if c < table.TextPlain || c >= table.TextPhrase {
			out = append(out, table.TextEscape)
		}
		out = append(out, c)
	}
	return out
}

// split visits a text's parts, and reports whether it has any: a single word has none.
func split(text string, visit func(part string)) bool {
	if len(text) <= referenceSize {
		return false
	}
	start := len(text)
	for start > 0 && text[start-1] != '.' && text[start-1] != '/' {
		start--
	}
	if start == len(text) {
		start-- // so that a closure's name can refer to its parent's
	}
	if start > 0 {
		visit(text[:start])
	} else {
		for i := 1; i < len(text); i++ {
			if startsWord(text[i-1], text[i]) {
				visit(text[start:i])
				start = i
			}
		}
	}
	if start > 0 {
		visit(text[start:])
	}
	return start > 0
}

func startsWord(previous, c byte) bool {
	lower := func(c byte) bool { return 'a' <= c && c <= 'z' }
	letter := func(c byte) bool { return lower(c | 0x20) }
	return letter(previous) != letter(c) || lower(previous) && !lower(c)
}
