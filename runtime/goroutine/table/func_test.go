package table_test

import (
	"debug/gosym"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/tables"
	"github.com/mote/mote/internal/linked"
	"github.com/mote/mote/runtime/goroutine/table"
)

func checkFuncs(t *testing.T, b *linked.Binary, everyPosition, hiddenLines bool) {
	first, last := b.Funcs[0], b.Funcs[len(b.Funcs)-1]
	for _, pc := range []uintptr{0, uintptr(first.Entry) - 1, uintptr(last.Entry) + uintptr(len(last.Code)), 1 << 40} {
		if table.Find(pc).Valid() {
			t.Errorf("found a function at %#x", pc)
		}
	}
	// The standard library's reader vouches for ours of the pclntab.
	reference, err := gosym.NewTable(nil, gosym.NewLineTable(b.From(b.ELF.Section(".gopclntab").Addr), first.Entry))
	check(t, err)
	for i := range b.Funcs {
		want := &b.Funcs[i]
		middle := len(want.Code) / 2
		file, line, fn := reference.PCToLine(want.Entry + uint64(middle))
		if line > 0 && (file != want.FileAt(middle) || line != want.Line.At(middle) || funcs.ShortName(fn.Name) != want.Name) {
			t.Fatalf("%s+%d: debug/gosym says %s at %s:%d", want.Name, middle, fn.Name, file, line)
		}
		c := funcCheck{t, want, table.Find(uintptr(want.Entry)), hiddenLines}
		c.header()
		c.objects()
		c.instructions(everyPosition)
	}
}

type funcCheck struct {
	*testing.T
	want *funcs.Func
	got  table.Func

	hiddenLines bool
}

func same[T comparable](c funcCheck, what string, offset int, got, want T) {
	if got != want {
		c.Fatalf("%s+%d: %s = %v, want %v", c.want.Name, offset, what, got, want)
	}
}

func (c funcCheck) header() {
	want, got := c.want, c.got
	same(c, "Entry", 0, got.Entry(), uintptr(want.Entry))
	same(c, "ArgsSize", 0, int(got.ArgsSize()), (want.ArgsSize+7)&^7)
	same(c, "IsWrapper", 0, got.Kind().IsWrapper(), want.Wrapper)
	same(c, "TopFrame", 0, got.Is(table.TopFrame), want.TopFrame)
	same(c, "SPWrite", 0, got.Is(table.SPWrite), want.SPWrite)
	resume := uintptr(0)
	if want.DeferReturn != 0 {
		resume = got.Entry() + uintptr(want.DeferReturn)
		c.stackMaps(want.DeferReturn)
	}
	same(c, "DeferReturn", 0, got.DeferReturn(), resume)
	bits, slots, ok := got.OpenDefers()
	if resume != 0 { // without it, all of the function's defers were dead code
		same(c, "OpenDefers", 0, [3]any{int(bits), int(slots), ok}, [3]any{want.DeferBits, want.DeferSlots, want.DeferBits != 0})
	}
}

func (c funcCheck) objects() {
	objects := c.got.Objects()
	same(c, "Objects.Empty", 0, objects.Empty(), len(c.want.Objects) == 0)
	for _, want := range c.want.Objects {
		got, ok := objects.Next()
		same(c, "object", 0, [3]any{int(got.Offset), int(got.Size), ok}, [3]any{want.Offset, want.Size, true})
		c.bitmap("object's pointers", 0, got.Pointers, want.Pointers, 0)
	}
	_, ok := objects.Next()
	same(c, "one more object", 0, ok, false)
}

func has(b table.Bitmap, word int) bool { return word >= 0 && b.Byte(uintptr(word/8))>>(word%8)&1 != 0 }

// bitmap checks one that starts some words after the mask does.
func (c funcCheck) bitmap(what string, offset int, got table.Bitmap, want funcs.Mask, trimmed int) {
	for word := range want.Words + 16 {
		same(c, what, offset, has(got, word-trimmed), want.Has(word))
	}
}

func (c funcCheck) stackMaps(offset int) {
	index := c.want.MapIndex.At(offset)
	if offset == 0 {
		index = -1
	}
	locals, args := c.got.StackMaps(c.got.Entry() + uintptr(offset))
	wantLocals := c.want.Locals.At(index)
	c.bitmap("locals", offset, locals, wantLocals, wantLocals.Words-int(locals.Words))
	c.bitmap("args", offset, args, c.want.Args.At(index), 0)
}

func (c funcCheck) instructions(everyPosition bool) {
	code := c.want.Code
	c.stackMaps(0)
	c.sites(0)
	for offset := range code {
		pc := c.got.Entry() + uintptr(offset)
		same(c, "Find", offset, table.Find(pc), c.got)
		same(c, "SPDelta", offset, int(c.got.SPDelta(pc)), max(c.want.SPDelta.At(offset), 0))
	}
	for offset, size := 0, 0; offset < len(code); offset += size {
		inst, _ := x86asm.Decode(code[offset:], 64)
		size = max(inst.Len, 1)
		if last := offset + size - 1; inst.Op == x86asm.CALL {
			c.stackMaps(last)
			c.sites(last)
			if want := c.want.Bounds.At(last); want >= 0 {
				same(c, "Bounds", last, c.got.Bounds(c.got.Entry()+uintptr(last)), want)
			}
		} else if everyPosition || usesPointer(inst) {
			c.sites(offset)
		}
		if inline := c.want.InlineAt(offset); !c.got.Is(table.NoPreempt) {
			hidden := c.got.SiteAt(c.got.Entry() + uintptr(offset)).Hidden()
			same(c, "Hidden", offset, hidden, inline != nil && tables.IsHidden(inline.Name))
		}
	}
}

func usesPointer(inst x86asm.Inst) bool {
	for _, arg := range inst.Args {
		if mem, ok := arg.(x86asm.Mem); ok && mem.Base != x86asm.RSP && mem.Base != x86asm.RBP && mem.Base != x86asm.RIP {
			return inst.Op != x86asm.LEA && inst.Op != x86asm.NOP
		}
	}
	return false
}

func spell(text table.Text) string {
	var s strings.Builder
	text.Each(func(piece string) { s.WriteString(piece) })
	return s.String()
}

// sites checks every logical frame at an offset.
func (c funcCheck) sites(offset int) {
	site := c.got.SiteAt(c.got.Entry() + uintptr(offset))
	shown := func(offset int) int {
		if c.got.Is(table.Hidden) {
			return c.want.Outermost(offset)
		}
		return offset
	}
	for offset = shown(offset); ; site = site.Parent() {
		source, inline := c.want.Source, c.want.InlineAt(offset)
		if inline != nil {
			source = inline.Source
		}
		if c.got.Is(table.Hidden) && !c.hiddenLines {
			same(c, "Name", offset, site.Name(), c.got.Name())
			return
		}
		file, line := c.want.FileAt(offset), max(c.want.Line.At(offset), 0)
		at := shown(int(site.PC() - c.got.Entry()))
		same(c, "inlined call at Site.PC", offset, c.want.InlineAt(at), inline)
		same(c, "line at Site.PC", offset, max(c.want.Line.At(at), 0), line)
		same(c, "SiteAt(Site.PC)", offset, c.got.SiteAt(site.PC()), site)
		same(c, "Inlined", offset, site.Inlined(), inline != nil)
		same(c, "IsWrapper", offset, site.Kind().IsWrapper(), source.Wrapper)
		if table.Stripped() {
			source, file, line = funcs.Source{Name: "?"}, "?", 0
		}
		gotFile, gotLine := site.Position()
		same(c, "Name", offset, spell(site.Name()), source.Name)
		same(c, "Name.Len", offset, site.Name().Len(), len(source.Name))
		same(c, "StartLine", offset, site.StartLine(), source.StartLine)
		same(c, "file", offset, spell(gotFile), file)
		same(c, "line", offset, gotLine, line)
		if inline == nil {
			return
		}
		offset = inline.Call
	}
}
