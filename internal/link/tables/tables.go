// Package tables writes what the runtime needs to know about its program: frames, stack maps, names, roots,
// itabs and initialisers. Package table, in the runtime, reads it, and docs/format.md describes it.
package tables

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/runtime/goroutine/table"
)

var le = binary.LittleEndian

// Options select what the tables hold.
type Options struct {
	Strip         bool // no names or lines
	Debug         bool // the lines of the runtime's hidden functions too
	EveryPosition bool // for a profiler, which samples any instruction
}

// Input is a program that has been laid out. Each list is in order of address.
type Input struct {
	Program                    *object.Program
	Variables, Code, Constants []*object.Symbol
	Inits                      []*object.Symbol // in the order to run them
	Start                      uint64           // where the tables go, just after the constants
	Functions                  *Functions       // the description of Code
}

// Tables is the result.
type Tables struct {
	Parts  []Part // one after another
	Size   uint64
	Values map[string]uint64 // for the variables of package table, by name
	Digest []byte            // of the functions' names and lines, whatever the options

	in *Input
}

// A Part is a table, or the records of some functions.
type Part struct {
	Name  string
	Bytes []byte

	Functions []*object.Symbol
	Sizes     []int // of their records
}

// Append adds a part, and returns its address. Nothing is aligned, which amd64 does not ask for.
func (t *Tables) Append(part Part) uint64 {
	addr := t.in.Start + t.Size
	t.Parts, t.Size = append(t.Parts, part), t.Size+uint64(len(part.Bytes))
	return addr
}

// Variable finds one of package table's variables. It returns nil if no live code reads it.
func Variable(p *object.Program, name string) *object.Symbol {
	if s := p.Lookup(known.TableVariable+name, object.ABI0); s != nil && s.Live {
		return s
	}
	return nil
}

// Build leaves out the tables whose variables are not live.
func Build(in *Input) *Tables {
	first, last := in.Code[0], in.Code[len(in.Code)-1]
	t := &Tables{in: in, Values: map[string]uint64{
		"textStart": first.Addr, "textEnd": last.Addr + uint64(last.Size),
		"imageStart": in.Variables[0].Addr, "imageEnd": in.Start,
	}}
	f := in.Functions
	parallel.Do(func() { f.encodeAll(in.Code) }, func() {
		t.add(known.InitTasks, t.initTasks)
		t.add("itabs", t.itabs)
		t.add("typelinks", t.typelinks)
		t.add("roots", func() ([]byte, int) { return encodeRoots(in.Variables) })
		t.add("barriers", t.barriers)
	})
	index := t.addRecords(f.batches)
	t.add("funcIndex", func() ([]byte, int) { return index, len(index) / 8 })
	t.add("sources", func() ([]byte, int) { return f.sources, 0 })
	t.add("files", func() ([]byte, int) { return f.files, 0 })
	t.add("phrases", func() ([]byte, int) { return slices.Concat(f.before, f.bytes), 0 })
	if t.Values["phrases"] += uint64(len(f.before)); f.strip {
		t.Values["phrases"] = 0
	}
	return t
}

// add emits a table if its variable is live. The variable gets the address and, if it has room, the count.
func (t *Tables) add(name string, encode func() (bytes []byte, count int)) {
	if Variable(t.in.Program, name) == nil {
		return
	}
	bytes, count := encode()
	t.Values[name] = t.Append(Part{Name: name, Bytes: bytes}) | uint64(count)<<32
}

// addRecords emits the functions' records, and returns the index that leads to every so many.
func (t *Tables) addRecords(batches []*batch) (index []byte) {
	for _, b := range batches {
		functions := t.in.Code[b.first:][:len(b.sizes)]
		addr := t.Append(Part{Bytes: b.encoded, Functions: functions, Sizes: b.sizes})
		for i, function := range functions {
			if (b.first+i)%table.GroupSize == 0 {
				index = le.AppendUint64(index, function.Addr|addr<<32)
			}
			addr += uint64(b.sizes[i])
		}
		t.Digest = append(t.Digest, b.digest[:]...)
	}
	return index
}

func (t *Tables) initTasks() (list []byte, count int) {
	for _, init := range t.in.Inits {
		list = le.AppendUint64(list, init.Addr)
	}
	return list, len(t.in.Inits)
}

// sortedList returns 32 bits for each of the constants that have a flag, in the order of their keys.
func sortedList[K cmp.Ordered](t *Tables, flag object.Flags, base uint64, key func(*object.Symbol) K) (list []byte, count int) {
	type entry struct {
		key  K
		addr uint64
	}
	var entries []entry
	for _, s := range t.in.Constants {
		if s.Is(flag) {
			entries = append(entries, entry{key(s), s.Addr})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.addr, b.addr)) })
	for _, e := range entries {
		list = le.AppendUint32(list, uint32(e.addr-base))
	}
	return list, len(entries)
}

func (t *Tables) itabs() ([]byte, int) {
	return sortedList(t, object.Itab, 0, func(itab *object.Symbol) uint64 {
		return itab.TargetAt(object.ItabInterface).Addr<<32 | itab.TargetAt(object.ItabType).Addr
	})
}

func (t *Tables) typelinks() ([]byte, int) {
	return sortedList(t, object.Typelink, t.in.Code[0].Addr, func(s *object.Symbol) string { return s.Descriptor().String() })
}
