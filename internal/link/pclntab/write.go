// Writing the table.

package pclntab

import (
	"encoding/binary"
	"slices"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/object"
)

// A pool holds each distinct run of bytes once.
type pool struct {
	bytes   []byte
	offsets map[string]uint32
	align   int
}

func newPool(align int) *pool { return &pool{offsets: map[string]uint32{}, align: align} }

func (p *pool) add(bytes []byte) uint32 {
	offset, seen := p.offsets[string(bytes)]
	if !seen {
		p.bytes = padded(p.bytes, p.align)
		offset, p.bytes = uint32(len(p.bytes)), append(p.bytes, bytes...)
		p.offsets[string(bytes)] = offset
	}
	return offset
}

func (p *pool) addText(text string) uint32 { return p.add(append([]byte(text), 0)) }

func padded(bytes []byte, align int) []byte {
	return append(bytes, make([]byte, -len(bytes)&(align-1))...)
}

type writer struct {
	Addresses
	names, fileNames, runs, data *pool

	units       []byte // for each object, the offsets of its files' names
	unitOffsets map[*object.File]uint32
	records     []byte
}

// Write returns the table for the functions, which are in order of address. It sets at.FuncData.
func Write(code []*object.Symbol, at *Addresses) []byte {
	// The function data come first, so that the masks among them have addresses from the start.
	at.FuncData = at.Table + uint64(binary.Size(header{}))
	w := &writer{Addresses: *at, names: newPool(1), fileNames: newPool(1), runs: newPool(1), data: newPool(8), unitOffsets: map[*object.File]uint32{}}
	w.runs.add([]byte{0}) // offset 0 means no table

	var f funcs.Func
	var index []byte
	indexSize := 8*len(code) + 8
	for _, s := range code {
		f.Load(s)
		index = le.AppendUint32(le.AppendUint32(index, uint32(s.Addr-at.Code)), uint32(indexSize+len(w.records)))
		w.function(s, &f)
	}
	last := code[len(code)-1]
	index = le.AppendUint64(index, last.Addr+uint64(last.Size)-at.Code)

	h := header{Magic: magic, MinInstruction: 1, PointerSize: 8, Funcs: uint64(len(code)), Files: uint64(len(w.fileNames.offsets))}
	table := append(make([]byte, binary.Size(h)), w.data.bytes...)
	add := func(part []byte) uint64 {
		start := len(padded(table, 8))
		table = append(padded(table, 8), part...)
		return uint64(start)
	}
	h.Names, h.Units, h.FileNames, h.Runs = add(w.names.bytes), add(w.units), add(w.fileNames.bytes), add(w.runs.bytes)
	h.Index = add(slices.Concat(index, w.records))
	encode(table[:0], h)
	return table
}

// encode appends a struct of numbers, which cannot fail.
func encode(bytes []byte, record any) []byte {
	bytes, _ = binary.Append(bytes, le, record)
	return bytes
}

func choose(set bool, value uint8) uint8 {
	if set {
		return value
	}
	return 0
}

func (w *writer) function(s *object.Symbol, f *funcs.Func) {
	numbered := f.PCData()
	w.records = encode(w.records, funcRecord{
		Entry: uint32(f.Entry - w.Code), Name: w.names.addText(s.Name), ArgsSize: int32(f.ArgsSize), DeferReturn: uint32(f.DeferReturn),
		SPDelta: w.table(&f.SPDelta), File: w.table(&f.File), Line: w.table(&f.Line),
		Tables: uint32(len(numbered)), Unit: w.unit(s.Def.File, f.Files), StartLine: int32(f.StartLine), Data: funcs.DataKinds,
		ID:    choose(f.Wrapper, funcs.IDWrapper),
		Flags: choose(f.TopFrame, funcs.FlagTopFrame) | choose(f.SPWrite, funcs.FlagSPWrite) | choose(f.Assembly, funcs.FlagAssembly),
	})
	for _, t := range numbered {
		w.records = le.AppendUint32(w.records, w.table(t))
	}
	for kind := range funcs.DataKinds {
		offset := uint32(noFuncData)
		if data := w.funcData(s.Def, f, kind); len(data) > 0 {
			offset = w.data.add(data)
		}
		w.records = le.AppendUint32(w.records, offset)
	}
}

func (w *writer) table(t *funcs.Table) uint32 {
	if t == nil || len(*t) == 0 {
		return 0
	}
	return w.runs.add(t.Append(nil))
}

func (w *writer) unit(file *object.File, sources []string) uint32 {
	offset, seen := w.unitOffsets[file]
	if !seen {
		offset = uint32(len(w.units) / 4)
		w.unitOffsets[file] = offset
		for _, name := range sources {
			w.units = le.AppendUint32(w.units, w.fileNames.addText(name))
		}
	}
	return offset
}

func (w *writer) funcData(function object.Definition, f *funcs.Func, kind int) (data []byte) {
	compiled := function.NthAux(object.AuxFuncData, kind).Data()
	switch kind {
	case funcs.DataArgs, funcs.DataLocals, funcs.DataDefers:
		return compiled
	case funcs.DataObjects:
		data = slices.Clone(compiled)
		for i, o := range f.Objects {
			mask := w.FuncData + uint64(w.data.add(o.Pointers.Bits))
			le.PutUint32(data[funcs.ObjectsHeaderSize+i*funcs.ObjectRecordSize+funcs.ObjectMaskField:], uint32(mask-w.Constants))
		}
	case funcs.DataInlines:
		for _, inline := range f.Inlines {
			data = encode(data, inlineRecord{
				ID: choose(inline.Wrapper, funcs.IDWrapper), Name: w.names.addText(inline.Name),
				Call: int32(inline.Call), StartLine: int32(inline.StartLine),
			})
		}
	case funcs.DataWrapped:
		if f.Wrapped != 0 {
			return le.AppendUint32(nil, uint32(f.Wrapped-w.Code))
		}
	}
	return data
}
