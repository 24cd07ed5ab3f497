// The fields that modules read at fixed offsets. runtime/goroutine/g.go says which and why.

package tests

import (
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestStockOffsets(t *testing.T) {
	fields := []string{
		"g.stack.lo", "g.stack.hi", "g.stackguard0", "g._panic", "g._defer", "g.m",
		"g.sched.sp", "g.sched.pc", "g.sched.g", "g.sched.ctxt", "g.syscallsp", "g.syscallpc", "g.atomicstatus", "g.goid",
		"m.p", "p.id", "sched.nmspinning",
	}
	ourNames := strings.NewReplacer("nmspinning", "searching")
	for _, release := range []string{harness.Go126, harness.Go127} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			toolchain := harness.Toolchain{Release: release}
			stock := runtimeLayouts(t, build(t, toolchain.Reference(), "./examples/hello"))
			ours := runtimeLayouts(t, build(t, toolchain.With("-debug"), "./examples/hello"))
			for _, field := range fields {
				want, wantSize := stock.find(t, field)
				if !*onStock {
					field = ourNames.Replace(field)
				}
				// A wider integer will do, as its low bytes come first.
				if got, size := ours.find(t, field); got != want || size < wantSize {
					t.Errorf("%s has %d bytes at offset %d, but on stock Go %d at %d", field, size, got, wantSize, want)
				}
			}
		})
	}
}

// layouts holds the runtime's struct types, and the types of its variables, by name.
type layouts map[string]dwarf.Type

func runtimeLayouts(t *testing.T, binary string) layouts {
	file, err := elf.Open(binary)
	must(t, err)
	defer file.Close()
	data, err := file.DWARF()
	must(t, err)
	found := layouts{}
	for reader := data.Reader(); ; {
		entry, err := reader.Next()
		must(t, err)
		if entry == nil {
			return found
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		name, inRuntime := strings.CutPrefix(name, "runtime.")
		switch {
		case inRuntime && entry.Tag == dwarf.TagStructType:
			found[name], err = data.Type(entry.Offset)
		case inRuntime && entry.Tag == dwarf.TagVariable:
			found[name], err = data.Type(entry.Val(dwarf.AttrType).(dwarf.Offset))
		}
		must(t, err)
	}
}

// find follows a path such as g.sched.sp.
func (l layouts) find(t *testing.T, path string) (offset, size int64) {
	names := strings.Split(path, ".")
	typ := l[names[0]]
	for _, name := range names[1:] {
		for alias, ok := typ.(*dwarf.TypedefType); ok; alias, ok = typ.(*dwarf.TypedefType) {
			typ = alias.Type
		}
		record, ok := typ.(*dwarf.StructType)
		if !ok {
			t.Fatalf("%s: no struct holds %s", path, name)
		}
		at := slices.IndexFunc(record.Field, func(f *dwarf.StructField) bool { return f.Name == name })
		if at < 0 {
			t.Fatalf("%s: no field %s", path, name)
		}
		offset, typ = offset+record.Field[at].ByteOffset, record.Field[at].Type
	}
	return offset, typ.Size()
}
