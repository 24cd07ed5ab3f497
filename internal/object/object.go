// Package object reads the compiler's object files as one program, and writes them back with changes.
//
// The format is that of cmd/internal/goobj, the same in Go 1.26 and 1.27. An object is a series of
// blocks. Five list its symbols, and three indexes lead from a symbol's number to its relocations,
// auxiliary symbols and data. Only the symbols that someone asks for are decoded.
package object

import (
	"encoding/binary"
	"net/url"
)

var le = binary.LittleEndian

const magic = "\x00go120ld"

// The blocks of an object, in order.
const (
	_ = iota // imported packages
	blockPackages
	_ // file names
	blockDefs
	blockShortHashedDefs
	blockHashedDefs
	blockNamedDefs
	blockNamedRefs
	_ // flags of references
	_ // short hashes
	_ // hashes
	blockRelocIndex
	blockAuxIndex
	blockDataIndex
	blockRelocs
	blockAux
	blockData
	_ // names of references, for tools
	blockEnd
)

// The sizes of records, and the places of their fields.
const (
	blockOffsets = len(magic) + 12 // after a fingerprint and flags
	headerSize   = blockOffsets + 4*(blockEnd+1)
	stringSize   = 8

	symbolABI, symbolKind, symbolFlags, symbolLength, symbolSize = 8, 10, 11, 13, 21
	relocWidth, relocKind, relocAddend, relocTarget, relocSize   = 4, 5, 7, 15, 23
	auxSize                                                      = 9
)

// A ref names a symbol from within one object: by a package's place in blockPackages, or one of
// the values below, and a number there.
type ref struct{ where, number uint32 }

const (
	inNamed = 1<<31 - 1 - iota
	inShortHashed
	inHashed
	inBuiltins
	inSelf
)

func readRef(b []byte) ref { return ref{le.Uint32(b), le.Uint32(b[4:])} }

// An object is the output of one run of the compiler or assembler.
type object struct {
	program *Program
	pkg     string // its import path
	bytes   []byte
	symbols []*Symbol // what each number has turned out to mean, or nil if no one has asked
	imports []*object

	changed   map[int]*Symbol
	addedRefs []*Symbol // to follow blockNamedRefs
}

func (o *object) offset(block int) int   { return int(le.Uint32(o.bytes[blockOffsets+4*block:])) }
func (o *object) block(block int) []byte { return o.bytes[o.offset(block):o.offset(block+1)] }

// first returns the number of a block's first symbol. The five blocks are numbered as one.
func (o *object) first(block int) int { return (o.offset(block) - o.offset(blockDefs)) / symbolSize }

func (o *object) record(number int) []byte {
	return o.bytes[o.offset(blockDefs)+number*symbolSize:][:symbolSize]
}

// text returns the string that a record starts with.
func (o *object) text(record []byte) []byte {
	return o.bytes[le.Uint32(record[4:]):][:le.Uint32(record)]
}

// part returns a symbol's share of a block whose index counts in the given unit.
func (o *object) part(block, index, unit, number int) []byte {
	bounds := o.block(index)[4*number:]
	start, end := unit*int(le.Uint32(bounds)), unit*int(le.Uint32(bounds[4:]))
	return o.block(block)[start:end:end]
}

func (o *object) data(number int) []byte { return o.part(blockData, blockDataIndex, 1, number) }
func (o *object) relocs(number int) []byte {
	return o.part(blockRelocs, blockRelocIndex, relocSize, number)
}

// resolve returns nil for a symbol that nothing defines.
func (o *object) resolve(r ref) *Symbol {
	number := int(r.number)
	switch r.where {
	case 0:
		return nil
	case inNamed:
		return o.symbol(o.first(blockNamedDefs) + number)
	case inShortHashed:
		return o.symbol(o.first(blockShortHashedDefs) + number)
	case inHashed:
		return o.symbol(o.first(blockHashedDefs) + number)
	case inBuiltins:
		return o.program.builtin(number)
	case inSelf:
		return o.symbol(number)
	}
	if o.imports[r.where] == nil {
		// As in the names of symbols, a path has %2e for each dot after its last slash, and the like.
		path, _ := url.PathUnescape(view(o.text(o.block(blockPackages)[r.where*stringSize:])))
		o.imports[r.where] = o.program.packages[path]
	}
	return o.imports[r.where].symbol(number)
}

// symbol returns the definition that the linker will use for one of the object's symbols.
func (o *object) symbol(number int) *Symbol {
	if s := o.symbols[number]; s != nil {
		return s
	}
	winner := place{o, number}
	if name, shared := o.sharedName(number); shared {
		winner = o.program.definitions[name.abi][name.text]
	}
	var s *Symbol
	switch {
	case winner.object == nil:
	case winner != place{o, number}:
		s = winner.object.symbol(winner.number)
	case number < o.first(blockNamedRefs):
		s = o.decode(number)
	}
	o.symbols[number] = s
	return s
}

// sharedName returns the name by which other objects know a symbol, if they can.
// The linker merges hashed symbols too, but by their contents, so here each copy stands for itself.
func (o *object) sharedName(number int) (name, bool) {
	record := o.record(number)
	n := name{view(o.text(record)), ABI(le.Uint16(record[symbolABI:]))}
	hashed := o.first(blockShortHashedDefs) <= number && number < o.first(blockNamedDefs)
	forDebuggers := kindFirstDWARF <= record[symbolKind] && record[symbolKind] <= kindLastDWARF
	return n, n.text != "" && n.abi != abiStatic && !hashed && !forDebuggers
}
