package link

import (
	"testing"

	"github.com/mote/mote/internal/link/x86"
)

func TestSpilledWords(t *testing.T) {
	const body, call = "\x49\x3b\x66\x10\x76\x01\xc3", "\xe8\x00\x00\x00\x00"
	const spillAX, reloadAX = "\x48\x89\x44\x24\x08", "\x48\x8b\x44\x24\x08"
	for name, c := range map[string]struct {
		spills, reloads string
		words           int
	}{
		"none":          {"", "", 0},
		"only padding":  {"\x66\x90", "", 0},
		"word":          {spillAX, reloadAX, 1},
		"word and byte": {spillAX + "\x88\x5c\x24\x10", reloadAX + "\x0f\xb6\x5c\x24\x10", 2},
		"padded":        {spillAX + "\x66\x90", reloadAX + "\x0f\x1f\x00", 1},
		"shared word":   {"\x89\x44\x24\x08\x89\x5c\x24\x0c", "\x8b\x44\x24\x08\x8b\x5c\x24\x0c", 0},
		"further up":    {"\x48\x89\x44\x24\x10", "\x48\x8b\x44\x24\x10", 0},
		"float":         {spillAX + "\xf2\x0f\x11\x44\x24\x10", reloadAX + "\xf2\x0f\x10\x44\x24\x10", 0},
	} {
		code := []byte(body + c.spills + call + c.reloads)
		code = append(code, byte(x86.ShortJump), byte(-len(code)-2))
		if words := spilledWords(code, len(body+c.spills)); words != c.words {
			t.Errorf("%s: %d words, want %d", name, words, c.words)
		}
	}
}
