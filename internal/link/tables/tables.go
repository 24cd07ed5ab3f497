// Package tables writes what the runtime needs to know about its program: frames, stack maps, names, roots,
// itabs and initialisers. Package table, in the runtime, reads it, and docs/format.md describes it.
package tables

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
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
}

// Tables is the result.
type Tables struct {
	Bytes  []byte
	Parts  []Part            // which make up Bytes
	Values map[string]uint64 // for the variables of package table, by name
	Digest []byte            // of the functions' names and lines, whatever the options

	in *Input
}

// A Part is a function's record, or else a table, whose name is in parentheses.
type Part struct {
	Name string
	Size int
}

// Variable finds one of package table's variables. It returns nil if no live code reads it.
func Variable(p *object.Program, name string) *object.Symbol {
	if s := p.Lookup(known.TableVariable+name, object.ABI0); s != nil && s.Live {
		return s
	}
	return nil
}

// Build leaves out the tables whose variables are not live.
func Build(in *Input, opts Options) *Tables {
	first, last := in.Code[0], in.Code[len(in.Code)-1]
	t := &Tables{in: in, Values: map[string]uint64{
		"textStart": first.Addr, "textEnd": last.Addr + uint64(last.Size),
		"imageStart": in.Variables[0].Addr, "imageEnd": in.Start,
	}}
	t.add(known.InitTasks, 8, t.initTasks)
	t.add("itabs", 4, t.itabs)
	t.add("typelinks", 4, t.typelinks)
	t.add("roots", 1, func() ([]byte, int) { return encodeRoots(in.Variables) })

	f := encodeFuncs(in.Code, opts)
	index := t.addRecords(f.batches)
	t.add("funcIndex", 4, func() ([]byte, int) { return index, len(index) / 8 })
	t.add("sources", 1, func() ([]byte, int) { return f.sources, 0 })
	t.add("files", 1, func() ([]byte, int) { return f.files, 0 })
	t.add("phrases", 1, func() ([]byte, int) { return f.bytes, 0 })
	if opts.Strip {
		t.Values["phrases"] = 0
	}
	return t
}

func (t *Tables) next() uint64 { return t.in.Start + uint64(len(t.Bytes)) }

// add emits a table if its variable is live. The variable gets the address and, if it has room, the count.
func (t *Tables) add(name string, align uint64, encode func() (bytes []byte, count int)) {
	if Variable(t.in.Program, name) == nil {
		return
	}
	bytes, count := encode()
	before := len(t.Bytes)
	t.Bytes = append(t.Bytes, make([]byte, -t.next()%align)...)
	t.Values[name] = t.next() | uint64(count)<<32
	t.Bytes = append(t.Bytes, bytes...)
	t.Parts = append(t.Parts, Part{"(" + name + ")", len(t.Bytes) - before})
}

// addRecords emits the functions' records, and returns the index that leads to every so many.
func (t *Tables) addRecords(batches []*batch) (index []byte) {
	t.Parts = slices.Grow(t.Parts, len(t.in.Code))
	for _, b := range batches {
		addr := t.next()
		for i, size := range b.sizes {
			function := t.in.Code[b.first+i]
			if (b.first+i)%table.GroupSize == 0 {
				index = le.AppendUint64(index, function.Addr|addr<<32)
			}
			addr, t.Parts = addr+uint64(size), append(t.Parts, Part{function.Label(), size})
		}
		t.Bytes, t.Digest = append(t.Bytes, b.encoded...), append(t.Digest, b.digest[:]...)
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
