// Compression of function and file names.
//
// A name splits into parts: its path and its last element, and an element into words.
// A part that occurs often enough is stored once as a phrase, and costs two bytes a use.

package tables

import (
	"cmp"
	"maps"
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
}

// count notes a use of a text. Its parts count only once, as if it were to be a phrase.
func (p *phrasebook) count(text string) {
	if p.uses == nil {
		p.uses = map[string]int{}
	}
	if p.uses[text]++; p.uses[text] == 1 {
		split(text, p.count)
	}
}

// choose picks the phrases, asking for a greater gain from each until they are all within reach.
func (p *phrasebook) choose() {
	maps.DeleteFunc(p.uses, func(_ string, uses int) bool { return uses < 2 })
	// Shortest first, so that a phrase is judged at the size it has once its parts are phrases.
	candidates := slices.SortedFunc(maps.Keys(p.uses), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	})
	for minGain := 1; minGain == 1 || len(p.bytes) > maxPhrases; minGain += 1 + minGain/2 {
		p.offsets, p.bytes = map[string]int{}, nil
		var phrase []byte
		for _, text := range candidates {
			phrase = p.encode(phrase[:0], text)
			if gain := p.uses[text]*(len(phrase)-1-referenceSize) - len(phrase); gain >= minGain {
				p.offsets[text] = len(p.bytes)
				p.bytes = append(p.bytes, phrase...)
			}
			if len(p.bytes) > maxPhrases {
				break
			}
		}
	}
}

// encode appends a text as package table reads it.
func (p *phrasebook) encode(out []byte, text string) []byte {
	return append(p.appendText(out, text), table.TextEnd)
}

func (p *phrasebook) appendText(out []byte, text string) []byte {
	if offset, ok := p.offsets[text]; ok {
		return append(out, table.TextPhrase+byte(offset>>8), byte(offset))
	}
	if split(text, func(part string) { out = p.appendText(out, part) }) {
		return out
	}
	for _, c := range []byte(text) {
		if c <= table.TextEscape || c >= table.TextPhrase {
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
