// Package funcs describes functions: their frames, stack maps and source positions. Offsets count bytes from the entry.
//
// The compiler writes these descriptions, and a Func is their decoded form, from which the
// linker makes the runtime's tables, the pclntab and the frame information of DWARF.
package funcs

import (
	"encoding/binary"
	"strings"
)

// A Source is a function as it stands in the source, whether or not it was inlined.
type Source struct {
	Name      string // type arguments are shortened to "[...]", as in tracebacks
	StartLine int
	Wrapper   bool
}

// A Func is a function with code of its own.
type Func struct {
	Source
	Entry uint64
	Code  []byte // without the padding that may follow it

	TopFrame, SPWrite, Assembly bool
	HasBarriers                 bool // it tests whether the write barrier is on

	ArgsSize    int    // 0 if unknown
	DeferReturn int    // offset of the call of deferreturn, or 0
	Wrapped     uint64 // what the wrapper of a go or defer statement calls, if that is linked

	// Distances below varp of the open-coded defers' bit mask and closures, or 0.
	DeferBits, DeferSlots int

	SPDelta, Unsafe, MapIndex, Bounds, Line Table

	File, Inline Table // indexes into the lists below
	Files        []string
	Inlines      []Inline

	Locals, Args StackMaps
	Objects      []Object
}

// Tables returns all of the function's.
func (f *Func) Tables() [7]*Table {
	return [...]*Table{&f.SPDelta, &f.Unsafe, &f.MapIndex, &f.Bounds, &f.Line, &f.File, &f.Inline}
}

// PCData returns the tables that have numbers, in the compiler's order. One is of no use to us, and nil.
func (f *Func) PCData() [5]*Table {
	return [...]*Table{&f.Unsafe, &f.MapIndex, &f.Inline, nil, &f.Bounds}
}

// The numbers of the kinds of function data.
const (
	DataArgs, DataLocals, DataObjects, DataInlines, DataDefers, DataWrapped = 0, 1, 2, 3, 4, 7

	DataKinds = 8
)

// A function's ID and flags, as objects and the pclntab have them.
const (
	IDWrapper                               = 23
	FlagTopFrame, FlagSPWrite, FlagAssembly = 1, 2, 4
)

// SetFlags decodes the ID and the flags.
func (f *Func) SetFlags(id, flags byte) {
	f.Wrapper = id == IDWrapper
	f.TopFrame, f.SPWrite, f.Assembly = flags&FlagTopFrame != 0, flags&FlagSPWrite != 0, flags&FlagAssembly != 0
}

// SetData decodes the kinds of function data that hold no address.
func (f *Func) SetData(kind int, data []byte) {
	switch {
	case len(data) == 0:
	case kind == DataArgs:
		f.Args = decodeStackMaps(data)
	case kind == DataLocals:
		f.Locals = decodeStackMaps(data)
	case kind == DataDefers:
		bits, width := binary.Uvarint(data)
		slots, _ := binary.Uvarint(data[width:])
		f.DeferBits, f.DeferSlots = int(uint32(bits)), int(uint32(slots))
	}
}

// An Inline is an inlined call.
type Inline struct {
	Source
	Call int // an offset whose position is that of the call
}

// InlineAt returns the innermost inlined call at an offset, or nil.
func (f *Func) InlineAt(offset int) *Inline {
	if i := f.Inline.At(offset); i >= 0 {
		return &f.Inlines[i]
	}
	return nil
}

// Outermost returns an offset that has the position, in the function's own source, of the code at another.
func (f *Func) Outermost(offset int) int {
	for inline := f.InlineAt(offset); inline != nil; inline = f.InlineAt(offset) {
		offset = inline.Call
	}
	return offset
}

// FileAt returns the source file at an offset.
func (f *Func) FileAt(offset int) string {
	return f.FileName(f.File.At(offset))
}

// FileName returns the source file for a value of the table File.
func (f *Func) FileName(index int) string {
	if 0 <= index && index < len(f.Files) {
		return f.Files[index]
	}
	return "?"
}

// A Mask has a bit for each word, set where it holds a pointer.
type Mask struct {
	Words int
	Bits  []byte
}

// Has reports whether a word holds a pointer.
func (m Mask) Has(word int) bool {
	return word < m.Words && word/8 < len(m.Bits) && m.Bits[word/8]>>(word%8)&1 != 0
}

// StackMaps are masks of equal length, selected by a Func's MapIndex.
type StackMaps struct {
	Count, Words int
	Bits         []byte
}

func decodeStackMaps(data []byte) StackMaps {
	s := StackMaps{Count: int(le.Uint32(data)), Words: int(le.Uint32(data[4:]))}
	s.Bits = data[8:][:s.Count*((s.Words+7)/8)]
	return s
}

// At returns the mask for a value of MapIndex; -1 means the entry's.
func (s StackMaps) At(index int) Mask {
	if index = max(index, 0); index < s.Count {
		size := (s.Words + 7) / 8
		return Mask{s.Words, s.Bits[index*size:][:size]}
	}
	return Mask{}
}

var le = binary.LittleEndian

// An Object is a variable in a frame that has pointers and whose address is taken.
type Object struct {
	Offset, Size int
	Pointers     Mask
	MaskAddr     uint64
}

// A list of objects starts with their number. Each record ends with the offset of the mask.
const ObjectsHeaderSize, ObjectMaskField, ObjectRecordSize = 8, 12, 16

// SetObjects decodes the list of stack objects. mask gives the bits and address that the field at an offset refers to.
func (f *Func) SetObjects(data []byte, mask func(at int) ([]byte, uint64)) {
	for i := range int(le.Uint64(data)) {
		at := ObjectsHeaderSize + i*ObjectRecordSize
		o := Object{Offset: int(int32(le.Uint32(data[at:]))), Size: int(le.Uint32(data[at+4:]))}
		o.Pointers.Words = int(le.Uint32(data[at+8:])) / 8
		o.Pointers.Bits, o.MaskAddr = mask(at + ObjectMaskField)
		f.Objects = append(f.Objects, o)
	}
}

// DropUnplacedInlines makes sure that following calls outwards ends. Callers come first in the list, but Go 1.27 leaves
// some calls in package initialisers without a place, which makes them their own callers: they count as not inlined.
func (f *Func) DropUnplacedInlines() {
	for i, inline := range f.Inlines {
		if inline.Call < 0 || inline.Call >= len(f.Code) || f.Inline.At(inline.Call) >= i {
			for j, run := range f.Inline {
				if run.Value == i {
					f.Inline[j].Value = -1
				}
			}
		}
	}
}

// ShortName replaces the type arguments in a symbol's name with "...".
func ShortName(name string) string {
	first, last := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']')
	if first < 0 || last < first {
		return name
	}
	return name[:first] + "[...]" + name[last+1:]
}
