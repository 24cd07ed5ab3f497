package table_test

import (
	"slices"
	"testing"

	"github.com/mote/mote/internal/linked"
	"github.com/mote/mote/runtime/goroutine/table"
)

func checkProgram(t *testing.T, b *linked.Binary) {
	checkAttributes(t, b)
	checkRoots(t, b)
	checkTypes(t, b)
	inits := table.InitTasks()
	if sys, os := slices.Index(inits, address(t, b, "syscall.init")), slices.Index(inits, address(t, b, "os.init")); sys < 0 || os < sys {
		t.Errorf("syscall is initialised at step %d and os at step %d", sys, os)
	}
	start, end := table.StaticData()
	if start != table.TextStart() || start != address(t, b, "runtime.text") || end < address(t, b, "runtime.enoptrbss") {
		t.Errorf("StaticData() = %#x, %#x", start, end)
	}
	pc := address(t, b, "main.main") + 40
	if n := testing.AllocsPerRun(1, func() { table.Find(pc).SiteAt(pc).Name().Len() }); n != 0 {
		t.Errorf("a lookup allocates %v times", n)
	}
}

func address(t *testing.T, b *linked.Binary, name string) uintptr {
	t.Helper()
	s, ok := b.Symbol(name)
	if !ok {
		t.Fatalf("the subject has no %s", name)
	}
	return uintptr(s.Value)
}

func find(t *testing.T, b *linked.Binary, name string) table.Func {
	return table.Find(address(t, b, name))
}

func checkAttributes(t *testing.T, b *linked.Binary) {
	const hidden = table.Internal | table.NoPreempt | table.Hidden
	for name, want := range map[string]struct {
		kind  table.Kind
		flags table.Flags
	}{
		"main.main":                    {table.Normal, 0},
		"main.keep":                    {table.Normal, 0},
		"fmt.(*pp).printArg":           {table.Normal, 0},
		"main.unsplit":                 {table.Normal, table.NoPreempt},
		"syscall.runtime_envs":         {table.Normal, table.NoPreempt},
		"reflect.Value.Field":          {table.Normal, table.NoPreempt},
		"reflect.methodValueCall.abi0": {table.ReflectStub, table.NoPreempt},
		"runtime.gopanic":              {table.Gopanic, hidden},
		"runtime.sigpanic":             {table.Sigpanic, hidden},
		"runtime.panicwrap":            {table.Panicwrap, hidden},
		"runtime.asyncPreempt.abi0":    {table.AsyncPreempt, hidden},
		"runtime.goexit.abi0":          {table.Normal, hidden | table.TopFrame},
		"runtime.(*Frames).Next":       {table.Normal, hidden &^ table.Hidden},
		"runtime.errorString.Error":    {table.Normal, hidden},
		"cmpbody":                      {table.Normal, hidden},
	} {
		f := find(t, b, name)
		var flags table.Flags
		for flag := table.TopFrame; flag != 0; flag <<= 1 {
			if f.Is(flag) {
				flags |= flag
			}
		}
		if f.Kind() != want.kind || flags != want.flags || f.SiteAt(f.Entry()).Hidden() != f.Is(table.Hidden) {
			t.Errorf("%s has kind %d and flags %08b, want %d and %08b", name, f.Kind(), flags, want.kind, want.flags)
		}
	}
}

func checkRoots(t *testing.T, b *linked.Binary) {
	var got []uint32
	stored := map[uintptr]uintptr{}
	table.EachRoot(func(base uintptr, pointers table.Bitmap) {
		stored[pointers.Addr] = pointers.Words / 8
		for word := range int(pointers.Words) {
			if has(pointers, word) {
				got = append(got, uint32(base/8)+uint32(word))
			}
		}
	})
	if !slices.Equal(got, b.Pointers) {
		t.Fatalf("EachRoot gives %d pointers that differ from the linker's %d", len(got), len(b.Pointers))
	}
	for name, want := range map[string]int{"main.allPointers": 1 << 18, "main.pairs": 1 << 16, "main.sparse": 2, "main.nested": 3 << 15} {
		s, _ := b.Symbol(name)
		first, _ := slices.BinarySearch(got, uint32(s.Value/8))
		end, _ := slices.BinarySearch(got, uint32((s.Value+s.Size)/8))
		if end-first != want {
			t.Errorf("%s has %d pointers, want %d", name, end-first, want)
		}
	}
	var size uintptr
	for _, n := range stored {
		size += n
	}
	if size > 4096 {
		t.Errorf("the roots' bitmaps take %d bytes", size)
	}
}

func checkTypes(t *testing.T, b *linked.Binary) {
	start, end := table.Types()
	if start != address(t, b, "runtime.types") || end != address(t, b, "runtime.etypes") {
		t.Errorf("Types() = %#x, %#x", start, end)
	}
	links := table.Typelinks()
	if len(links) != len(b.Typelinks)/4 || (len(links) == 0) == (table.TypeDescriptorsLen() == 0) {
		t.Errorf("%d typelinks and %d bytes of descriptors", len(links), table.TypeDescriptorsLen())
	}
	if len(b.Itabs) < 10 {
		t.Errorf("only %d itabs", len(b.Itabs))
	}
	for _, itab := range b.Itabs {
		inter, typ := uintptr(itab.Inter), uintptr(itab.Type)
		if inter < start || inter >= end || typ < start || typ >= end {
			t.Fatalf("%#x is not an itab", itab.Addr)
		}
		if got := table.FindItab(inter, typ); got != uintptr(itab.Addr) || table.FindItab(inter, typ+1) != 0 {
			t.Errorf("FindItab(%#x, %#x) = %#x, want %#x", inter, typ, got, itab.Addr)
		}
	}
}
