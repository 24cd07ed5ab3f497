// Package pclntab writes and reads Go's standard table of functions, whose layout Go 1.26 and 1.27 share.
//
// Mote's runtime has no use for one. A -debug build carries it for go tool objdump, addr2line and pprof, and for mote's own tools.
package pclntab

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/mote/mote/internal/link/funcs"
)

var le = binary.LittleEndian

const (
	magic      = 0xfffffff1
	noFuncData = math.MaxUint32
)

// A header starts the table. Its offsets count from there.
type header struct {
	Magic                                uint32
	_                                    uint16
	MinInstruction, PointerSize          uint8
	Funcs, Files                         uint64
	_                                    uint64
	Names, Units, FileNames, Runs, Index uint64
}

// A funcRecord is followed by the offsets of its tables and of its data, 32 bits each.
type funcRecord struct {
	Entry, Name         uint32
	ArgsSize            int32
	DeferReturn         uint32
	SPDelta, File, Line uint32
	Tables, Unit        uint32
	StartLine           int32
	ID, Flags, _, Data  uint8
}

// An inlineRecord is a node of a function's tree of inlined calls.
type inlineRecord struct {
	ID              uint8
	_               [3]uint8
	Name            uint32
	Call, StartLine int32
}

// Addresses say where a table is, and what its offsets count from.
type Addresses struct {
	Table     uint64
	FuncData  uint64
	Code      uint64
	Constants uint64 // for the masks of stack objects
}

type reader struct {
	Addresses
	header
	from    func(addr uint64) []byte
	strings map[uint64]string
}

// Read decodes and checks a whole table, so that a damaged one cannot make users of the functions fail or loop.
// from returns the executable's bytes from an address on.
func Read(from func(addr uint64) []byte, at Addresses) (list []funcs.Func, err error) {
	defer func() {
		// The language checks the offsets and counts.
		if failure, isError := recover().(error); isError {
			list, err = nil, fmt.Errorf("damaged pclntab: %w", failure)
		}
	}()
	r := &reader{Addresses: at, from: from, strings: map[uint64]string{}}
	if decode(from(at.Table), &r.header); r.Magic != magic {
		return nil, fmt.Errorf("not a program of Go 1.26 or 1.27: its pclntab has version %#x", r.Magic)
	}
	index := from(at.Table + r.Index) // pairs of an entry and the offset of a record, and then the end of the code
	for i := range r.Funcs {
		entry, record, end := le.Uint32(index[8*i:]), le.Uint32(index[8*i+4:]), le.Uint32(index[8*i+8:])
		if end != entry {
			list = append(list, r.function(index[record:], at.Code+uint64(entry), int(end)-int(entry)))
		}
	}
	if len(list) == 0 {
		return nil, errors.New("damaged pclntab: there are no functions")
	}
	return list, nil
}

// decode fills a struct, and returns the bytes after it.
func decode(data []byte, into any) []byte {
	size, err := binary.Decode(data, le, into)
	if err != nil {
		panic(err)
	}
	return data[size:]
}

func (r *reader) function(data []byte, entry uint64, size int) funcs.Func {
	var record funcRecord
	offsets := decode(data, &record)
	f := funcs.Func{
		Source: funcs.Source{Name: r.funcName(record.Name), StartLine: max(int(record.StartLine), 0)},
		Entry:  entry, Code: r.from(entry)[:size], ArgsSize: max(int(record.ArgsSize), 0), DeferReturn: int(record.DeferReturn),
	}
	f.SetFlags(record.ID, record.Flags)
	r.table(&f.SPDelta, record.SPDelta)
	r.table(&f.File, record.File)
	r.table(&f.Line, record.Line)
	if n := len(f.SPDelta); n > 0 {
		f.Code = f.Code[:min(f.SPDelta[n-1].End, size)]
	}
	for i, t := range f.PCData() {
		if i < int(record.Tables) && t != nil {
			r.table(t, le.Uint32(offsets[4*i:]))
		}
	}
	for kind := range int(record.Data) {
		if offset := le.Uint32(offsets[4*(int(record.Tables)+kind):]); offset != noFuncData {
			r.data(&f, kind, r.from(r.FuncData+uint64(offset)))
		}
	}
	if highest(f.Inline) >= len(f.Inlines) {
		panic(errors.New("an inline tree is missing"))
	}
	f.DropUnplacedInlines()
	unit := r.from(r.Table + r.Units + 4*uint64(record.Unit))
	for i := range highest(f.File) + 1 {
		name := "?"
		if offset := int32(le.Uint32(unit[4*i:])); offset >= 0 {
			name = r.text(r.FileNames + uint64(offset))
		}
		f.Files = append(f.Files, name)
	}
	return f
}

func highest(t funcs.Table) int {
	value := -1
	for _, run := range t {
		value = max(value, run.Value)
	}
	return value
}

func (r *reader) table(t *funcs.Table, offset uint32) {
	if offset != 0 {
		t.Decode(r.from(r.Table + r.Runs + uint64(offset)))
	}
}

func (r *reader) data(f *funcs.Func, kind int, data []byte) {
	switch kind {
	case funcs.DataObjects:
		f.SetObjects(data, func(at int) ([]byte, uint64) {
			addr := r.Constants + uint64(le.Uint32(data[at:]))
			return r.from(addr), addr
		})
	case funcs.DataInlines:
		// The tree does not record its length, but the table that indexes it reaches every node that matters.
		for range highest(f.Inline) + 1 {
			var node inlineRecord
			data = decode(data, &node)
			source := funcs.Source{Name: r.funcName(node.Name), StartLine: max(int(node.StartLine), 0), Wrapper: node.ID == funcs.IDWrapper}
			f.Inlines = append(f.Inlines, funcs.Inline{Source: source, Call: int(node.Call)})
		}
	case funcs.DataWrapped:
		if offset := int32(le.Uint32(data)); offset >= 0 {
			f.Wrapped = r.Code + uint64(offset)
		}
	default:
		f.SetData(kind, data)
	}
}

func (r *reader) funcName(offset uint32) string {
	return funcs.ShortName(r.text(r.Names + uint64(offset)))
}

func (r *reader) text(offset uint64) string {
	text, seen := r.strings[offset]
	if !seen {
		data := r.from(r.Table + offset)
		text = string(data[:bytes.IndexByte(data, 0)])
		r.strings[offset] = text
	}
	return text
}
