// Object files: the output of one run of the compiler or the assembler.
//
// The format is that of cmd/internal/goobj, the same in Go 1.26 and 1.27. An object is a series of
// blocks. Five list its symbols, and three indexes lead from a symbol's number to its relocations,
// auxiliary symbols and data. Nothing is copied: names and contents point into the mapped archive.

package object

import (
	"encoding/binary"
	"errors"
	"iter"
	"strings"
	"sync/atomic"
	"unsafe"
)

var le = binary.LittleEndian

const magic = "\x00go120ld"

// The blocks of an object, in order.
const (
	blockImports = iota
	blockPackages
	blockFileNames
	blockDefs
	blockShortHashedDefs
	blockHashedDefs
	blockNamedDefs
	blockNamedRefs
	_ // flags of references
	blockShortHashes
	blockHashes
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
	fingerprintSize = 8
	headerFlags     = len(magic) + fingerprintSize
	headerBlocks    = headerFlags + 4
	headerSize      = headerBlocks + 4*(blockEnd+1)

	stringSize, shortHashSize, hashSize, auxSize = 8, 8, 16, 9

	symbolABI, symbolKind, symbolFlags, symbolLength, symbolAlign, symbolSize = 8, 10, 11, 13, 17, 21
	relocWidth, relocKind, relocAddend, relocTarget, relocSize                = 4, 5, 7, 15, 23
)

// The flags of an object.
const fileShared, fileAssembly, fileUnlinkable, fileStandard = 1 << 0, 1 << 2, 1 << 3, 1 << 4

// A File is one object.
type File struct {
	Package *Package
	Sources []string // the files that its positions name

	program *Program
	index   uint32 // in program.Files
	bytes   []byte
	flags   uint32
	blocks  [blockEnd + 1]uint32
	first   [blockNamedRefs + 2]uint32 // the number of each block's first symbol; the five are numbered as one
	imports []*File                    // by their places in blockPackages

	lost []atomic.Uint32 // a bit for each record, set if another of its name has won

	// What each record has turned out to mean, or nil if no one has asked. Most stay nil, so pages are made on demand.
	symbols []atomic.Pointer[symbolPage]
}

type symbolPage [32]atomic.Pointer[Symbol]

var errLayout = errors.New("its blocks do not fit together")

// parseFile checks the sizes of the blocks. What is in them is checked as it is read.
func parseFile(bytes []byte) (*File, error) {
	if len(bytes) < headerSize || string(bytes[:len(magic)]) != magic {
		return nil, errors.New("it is not in the format of Go 1.26 and 1.27")
	}
	f := &File{bytes: bytes[:len(bytes):len(bytes)], flags: le.Uint32(bytes[headerFlags:])}
	end := uint32(headerSize)
	for i := range f.blocks {
		if f.blocks[i] = le.Uint32(bytes[headerBlocks+4*i:]); f.blocks[i] < end || int(f.blocks[i]) > len(bytes) {
			return nil, errLayout
		}
		end = f.blocks[i]
	}
	for block := blockDefs; block < len(f.first); block++ {
		f.first[block] = (f.blocks[block] - f.blocks[blockDefs]) / symbolSize
	}
	for _, index := range []int{blockRelocIndex, blockAuxIndex, blockDataIndex} {
		if len(f.block(index)) != 4*(int(f.first[blockNamedRefs])+1) {
			return nil, errLayout
		}
	}
	records := int(f.first[blockNamedRefs+1])
	f.lost, f.symbols = make([]atomic.Uint32, records/32+1), make([]atomic.Pointer[symbolPage], records/len(symbolPage{})+1)
	return f, nil
}

// IsAssembly reports whether the assembler made the object.
func (f *File) IsAssembly() bool { return f.flags&fileAssembly != 0 }

// IsModuleAssembly reports whether it is assembly outside the standard library.
// Only the compiler marks its object as standard, and that is a package's first.
func (f *File) IsModuleAssembly() bool {
	return f != nil && f.IsAssembly() && !f.Package.Files[0].IsStandard()
}

// IsStandard reports whether the object belongs to the standard library or the runtime.
func (f *File) IsStandard() bool { return f.flags&fileStandard != 0 }

func (f *File) readSources(root string) {
	list := f.block(blockFileNames)
	f.Sources = make([]string, len(list)/stringSize)
	for i := range f.Sources {
		f.Sources[i] = f.text(list[i*stringSize:])
		if rest, ok := strings.CutPrefix(f.Sources[i], "$GOROOT/"); ok && root != "" {
			f.Sources[i] = root + "/" + rest
		}
	}
}

func (f *File) block(block int) []byte {
	return f.bytes[f.blocks[block]:f.blocks[block+1]:f.blocks[block+1]]
}

func (f *File) fingerprint() string { return view(f.bytes[len(magic):][:fingerprintSize]) }

// importedPackages yields the path of each import, and the fingerprint that it had when this object was compiled.
func (f *File) importedPackages() iter.Seq2[string, string] {
	return func(yield func(path, fingerprint string) bool) {
		for list := f.block(blockImports); len(list) > 0; list = list[stringSize+fingerprintSize:] {
			if !yield(f.text(list), view(list[stringSize:][:fingerprintSize])) {
				return
			}
		}
	}
}

// text returns the string that a record starts with.
func (f *File) text(record []byte) string {
	return view(f.bytes[le.Uint32(record[4:]):][:le.Uint32(record)])
}

// view returns mapped bytes, which never change, as a string.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// A reference names a symbol by two numbers: a package's place in blockPackages or one of these, and a number there.
const (
	inNamed = 1<<31 - 1 - iota
	inShortHashed
	inHashed
	inBuiltins
	inSelf
)

// follow returns the record that a reference names, which may have lost to another of the same name.
func (f *File) follow(reference []byte) Definition {
	where, number := le.Uint32(reference), le.Uint32(reference[4:])
	switch where {
	case 0:
		return Definition{}
	case inNamed:
		return Definition{f, f.first[blockNamedDefs] + number}
	case inShortHashed:
		return Definition{f, f.first[blockShortHashedDefs] + number}
	case inHashed:
		return Definition{f, f.first[blockHashedDefs] + number}
	case inBuiltins:
		return f.program.builtins[number].definition
	case inSelf:
		return Definition{f, number}
	}
	return Definition{f.imports[where], number}
}
