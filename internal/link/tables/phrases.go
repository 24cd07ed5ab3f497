// Compression of function and file names.
//
// A name splits into parts: its path and its last element, and an element into words.
// A part that occurs often enough is stored once as a phrase, and costs two bytes a use, or one if it is among the commonest.

package tables

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/runtime/goroutine/table"
)

const (
	referenceSize = 2
	maxPhrases    = 1 << 15 // bytes that a reference can reach
)

// A Phrasebook first counts texts, then chooses its phrases, and then encodes the texts.
type Phrasebook struct {
	uses    map[string]int
	offsets map[string]int
	bytes   []byte

	shortCodes map[string]byte
	before     []byte // the texts that those stand for
}

// Count notes the names of the functions among the symbols.
func (p *Phrasebook) Count(symbols []*object.Symbol) {
	p.uses = make(map[string]int, len(symbols)/2)
	for _, s := range symbols {
		if s.Kind == object.Code {
			p.count(funcs.ShortName(s.Name))
		}
	}
}

// count notes a use of a text. Its parts count only once, as if it were to be a phrase.
func (p *Phrasebook) count(text string) {
	if p.uses == nil {
		p.uses = map[string]int{}
	}
	before := len(p.uses)
	if p.uses[text]++; len(p.uses) > before {
		split(text, p.count)
	}
}

type candidate struct {
	text string
	uses int
}

// gain returns the bytes saved if the candidate becomes a phrase of some size.
func (c candidate) gain(size int) int { return c.uses*(size-1-referenceSize) - size }

// choose picks the phrases, asking for a greater gain from each until they are all within reach.
func (p *Phrasebook) choose() {
	var candidates, chosen []candidate
	p.offsets = map[string]int{}
	for text, uses := range p.uses {
		if c := (candidate{text, uses}); c.gain(len(text)+1) > 0 {
			candidates = append(candidates, c)
		}
	}
	// Shortest first, so that a phrase is judged at the size it has once its parts are phrases.
	slices.SortFunc(candidates, func(a, b candidate) int {
		if len(a.text) != len(b.text) {
			return cmp.Compare(len(a.text), len(b.text))
		}
		return strings.Compare(a.text, b.text)
	})
	for minGain := 1; minGain == 1 || len(p.bytes) > maxPhrases; minGain += 1 + minGain/2 {
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.gain(len(c.text)+1) < minGain })
		chosen = p.fill(candidates, minGain)
	}
	p.shorten(chosen)
}

// fill starts the phrases afresh with the candidates that gain enough, and returns those. It stops if they get too many.
func (p *Phrasebook) fill(candidates []candidate, minGain int) (chosen []candidate) {
	var phrase []byte
	p.bytes = p.bytes[:0]
	clear(p.offsets)
	for i := 0; i < len(candidates) && len(p.bytes) <= maxPhrases; i++ {
		c := candidates[i]
		if phrase = p.encode(phrase[:0], c.text); c.gain(len(phrase)) >= minGain {
			p.offsets[c.text], p.bytes, chosen = len(p.bytes), append(p.bytes, phrase...), append(chosen, c)
		}
	}
	return chosen
}

// shorten gives the commonest phrases codes of one byte, which the others then use too.
func (p *Phrasebook) shorten(chosen []candidate) {
	common := slices.DeleteFunc(slices.Clone(chosen), func(c candidate) bool { return c.uses <= table.ShortPhraseSize })
	slices.SortStableFunc(common, func(a, b candidate) int { return cmp.Compare(b.uses, a.uses) })
	common = common[:min(len(common), table.TextPlain-table.TextEscape-1)]
	p.shortCodes = map[string]byte{}
	for i, c := range common {
		p.shortCodes[c.text] = table.TextEscape + 1 + byte(i)
	}
	p.fill(chosen, math.MinInt)
	for _, c := range slices.Backward(common) {
		p.before = append(appendReference(p.before, p.offsets[c.text]), table.TextEnd)
	}
}

func appendReference(out []byte, offset int) []byte {
	return append(out, table.TextPhrase+byte(offset>>8), byte(offset))
}

// encode appends a text as package table reads it.
func (p *Phrasebook) encode(out []byte, text string) []byte {
	return append(p.appendText(out, text), table.TextEnd)
}

func (p *Phrasebook) appendText(out []byte, text string) []byte {
	if offset, ok := p.offsets[text]; ok {
		if code, isShort := p.shortCodes[text]; isShort {
			return append(out, code)
		}
		return appendReference(out, offset)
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
