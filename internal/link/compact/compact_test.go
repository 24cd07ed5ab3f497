package compact

import (
	"strings"
	"testing"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/object"
)

func TestShorten(t *testing.T) {
	const prologue, depth = "\x55" + setBP + "\x48\x81\xec\x00\x01\x00\x00", 8 + 256
	const call, cpuid, ret = "\xff\xd0", "\x0f\xa2", "\xc3"
	far, near := strings.Repeat(cpuid, 64), strings.Repeat(cpuid, 60)
	padding := strings.Repeat("\x0f\x1f\x40\x00", 2)
	for name, c := range map[string]struct {
		old, want string
		mark      int // from the start of old, or 0
	}{
		"near BP":           {old: "\x48\x8b\x84\x24\xf8\x00\x00\x00", want: "\x48\x8b\x45\xf8"},
		"near SP":           {old: "\x48\x8b\x44\x24\x08", want: "\x48\x8b\x44\x24\x08"},
		"near neither":      {old: "\x48\x8b\x84\x24\x00\x02\x00\x00", want: "\x48\x8b\x85\x00\x01\x00\x00"},
		"with an index":     {old: "\x4a\x8b\x84\xcc\xf8\x00\x00\x00", want: "\x4a\x8b\x44\xcd\xf8"},
		"with a constant":   {old: "\xc6\x84\x24\x10\x01\x00\x00\x07", want: "\xc6\x45\x10\x07"},
		"R12 is not SP":     {old: "\x49\x8b\x84\x24\xf8\x00\x00\x00", want: "\x49\x8b\x84\x24\xf8\x00\x00\x00"},
		"epilogue":          {old: "\x48\x81\xc4\x00\x01\x00\x00\x5d" + ret, want: "\xc9" + ret},
		"padding":           {old: padding + ret, want: ret},
		"PAUSE":             {old: "\xf3\x90", want: "\xf3\x90"},
		"mark":              {old: cpuid + padding + ret, mark: 3, want: cpuid + "\x90" + ret},
		"after a call":      {old: call + padding + ret, want: call + ret},
		"after a last call": {old: call + padding, want: call + "\x90"},
		"branch comes near": {old: "\x0f\x84\x80\x00\x00\x00" + padding + near + ret, want: "\x74\x78" + near + ret},
		"branch stays far":  {old: "\x0f\x84\x88\x00\x00\x00" + padding + far + ret, want: "\x0f\x84\x80\x00\x00\x00" + far + ret},
		"loop":              {old: padding + near + "\xe9\x7b\xff\xff\xff", want: near + "\xeb\x86"},
	} {
		w := rewriter{old: []byte(prologue + c.old)}
		w.spDelta = funcs.Table{{End: 1}, {End: len(prologue), Value: 8}, {End: len(w.old), Value: depth}}
		if w.gaps.Reset(len(w.old)); c.mark != 0 {
			w.marks = []int{len(prologue) + c.mark}
		}
		if !w.shorten(0, len(w.old), nil, false) {
			t.Errorf("%s: refused", name)
		} else if got := w.placeJumps(); string(got) != prologue+c.want || w.gaps.Moved(len(w.old)) != len(got) {
			t.Errorf("%s: % x, want % x", name, got[len(prologue):], c.want)
		}
	}
}

func TestOnlyAddressesWithinASymbolBecomeAbsolute(t *testing.T) {
	const lea = "\x4c\x8d\x05\x00\x00\x00\x00"
	for addend, want := range map[int64]string{0: "\x41\xb8\x00\x00\x00\x00", -1 << 30: lea} {
		w := rewriter{old: []byte(lea), spDelta: funcs.Table{{End: len(lea)}}}
		w.gaps.Reset(len(lea))
		w.shorten(0, len(lea), []object.Reloc{{At: 3, Width: 4, Kind: object.Relative, Target: &object.Symbol{Size: 8}, Addend: addend}}, false)
		if got := w.placeJumps(); string(got) != want || w.gaps.Moved(3) != len(got)-4 {
			t.Errorf("with %d added: % x, want % x", addend, got, want)
		}
	}
}
