package table_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/mote/mote/internal/linked"
	"github.com/mote/mote/runtime/goroutine/table"
)

func checkProgram(t *testing.T, b *linked.Binary) {
	checkAttributes(t, b)
	checkRoots(t, b)
	checkTypes(t, b)
	inits := table.InitTasks()
	if sys, os := slices.Index(inits, address(t, b, "syscall.init.0")), slices.Index(inits, address(t, b, "os.init")); sys < 0 || os < sys {
		t.Errorf("syscall is initialised at step %d and os at step %d", sys, os)
	}
	start, end := table.StaticData()
	if table.TextStart() != address(t, b, "runtime.text") || start > address(t, b, "runtime.g0") || end != address(t, b, "runtime.erodata") {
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
		"os.runtime_args":              {table.Normal, table.NoPreempt},
		"reflect.Value.Field":          {table.Normal, table.NoPreempt},
		"reflect.methodValueCall.abi0": {table.ReflectStub, table.NoPreempt},
		"runtime.gopanic":              {table.Gopanic, hidden},
		"runtime.sigpanic":             {table.Sigpanic, hidden},
		"runtime.panicwrap":            {table.Panicwrap, hidden},
		"runtime.asyncPreempt":         {table.AsyncPreempt, hidden},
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
	if !slices.IsSorted(got) || len(slices.Compact(slices.Clone(got))) != len(got) {
		t.Fatal("EachRoot gives pointers twice or out of order")
	}
	for name, isPointer := range map[string]func(word uint32) bool{
		"main.allPointers": func(uint32) bool { return true },
		"main.pairs":       func(word uint32) bool { return word%3 == 0 },
		"main.sparse":      func(word uint32) bool { return word == 0 || word == 1+1<<23 },
		"main.nested":      func(word uint32) bool { return word%(1+1<<16)%2 == 1 },
		"main.wide":        func(word uint32) bool { return word%1001 == 1000 },
	} {
		s, _ := b.Symbol(name)
		start := uint32(s.Value / 8)
		var want []uint32
		for word := range uint32(s.Size / 8) {
			if isPointer(word) {
				want = append(want, start+word)
			}
		}
		first, _ := slices.BinarySearch(got, start)
		end, _ := slices.BinarySearch(got, start+uint32(s.Size/8))
		if len(want) == 0 || !slices.Equal(got[first:end], want) {
			t.Errorf("%s has %d pointers, which differ from the %d that it should have", name, end-first, len(want))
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
	types, itabs := map[uintptr]bool{}, 0
	for _, s := range b.Symbols {
		if strings.HasPrefix(s.Name, "type:") {
			types[uintptr(s.Value)] = true
		} else if strings.HasPrefix(s.Name, "go:itab.") {
			itabs++
			key := (*[2]uintptr)(table.At(uintptr(s.Value)))
			if got := table.FindItab(key[0], key[1]); got != uintptr(s.Value) || table.FindItab(key[0], key[1]+1) != 0 {
				t.Errorf("FindItab gives %#x for %s at %#x", got, s.Name, s.Value)
			}
		}
	}
	if itabs < 10 || len(table.Typelinks()) < 100 {
		t.Errorf("only %d itabs and %d typelinks", itabs, len(table.Typelinks()))
	}
	for _, offset := range table.Typelinks() {
		if !types[table.TextStart()+uintptr(offset)] {
			t.Fatalf("the typelink %#x is no type", offset)
		}
	}
}
