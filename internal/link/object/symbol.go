// Symbols: the linker's model of functions, variables and constants, which its passes change.
//
// A Symbol comes into being when something first asks for it, and its relocations when something asks
// for those. So the work is in proportion to what is linked, not to what is imported. Several goroutines
// may ask at once, but not for the relocations of one symbol. The search decodes those of all that is live.

package object

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// An ABI tells apart two symbols of one name.
type ABI uint16

// The ABIs.
const (
	ABI0        ABI = 0 // data, and functions as assembly calls them
	ABIInternal ABI = 1
	ABIStatic   ABI = 0xffff // local to its object
)

// A Kind says what sort of memory a symbol needs.
type Kind uint8

// The kinds of symbols.
const (
	Undefined Kind = iota
	Code
	Constant
	Scalars  // a variable without pointers
	Pointers // a variable that the collector scans
	CoverageCounters
	FuzzCounters
	DebugInfo
	Marker // a place between other symbols, which the linker defines
)

// kinds translates the numbers in objects.
var kinds = [256]struct {
	kind  Kind
	flags Flags
}{
	1: {Code, 0}, 2: {Code, FIPS}, 3: {Constant, 0}, 4: {Constant, FIPS},
	5: {Scalars, 0}, 6: {Scalars, FIPS}, 7: {Pointers, 0}, 8: {Pointers, FIPS}, 9: {Pointers, 0}, 10: {Scalars, 0},
	12: {DebugInfo, 0}, 13: {DebugInfo, 0}, 14: {DebugInfo, 0}, 15: {DebugInfo, 0}, 16: {DebugInfo, 0},
	17: {DebugInfo, 0}, 18: {DebugInfo, 0}, 19: {DebugInfo, 0}, 20: {DebugInfo, 0}, 21: {DebugInfo, 0},
	22: {FuzzCounters, 0}, 23: {CoverageCounters, 0}, 24: {Scalars, 0},
}

// Flags say what the compiler knows of a symbol.
type Flags uint32

// The flags. Those before FIPS have the values that they have in objects.
const (
	duplicable    Flags = 1 << 0
	Typelink      Flags = 1 << 2 // a type for reflect to find by its name
	NoSplit       Flags = 1 << 4 // a function that does not check its stack
	ReflectMethod Flags = 1 << 5 // a function that asks reflect for methods which the compiler cannot name
	Type          Flags = 1 << 6
	Itab          Flags = 1 << 9
	Dictionary    Flags = 1 << 10 // the type arguments of a generic function
	linknamed     Flags = 1 << 12
	FIPS          Flags = 1 << 16 // a part of the cryptographic module, which checks its own bytes

	// The linker finds these out about functions.
	AddressTaken  Flags = 1 << 17 // something refers to it other than by a call
	NoSplitCallee Flags = 1 << 18
)

// A Symbol is a function, variable or constant.
type Symbol struct {
	Name string
	Data []byte     // may be shorter than Size, and the rest is zero; a pass replaces it rather than write to it
	Def  Definition // zero if the linker made the symbol

	shortened *shortening

	Addr        uint64 // set by the layout
	Size, Align int
	Flags       Flags
	Kind        Kind
	Live        bool  // it is in the executable
	Marks       uint8 // what else the search has found out about it
	Heat        uint8 // the higher, the likelier a launch is to touch it
	Unchecked   bool  // it is a function whose stack check is needless

	hasRelocs bool
	relocs    []Reloc
}

// Is reports whether the symbol has any of the flags.
func (s *Symbol) Is(flags Flags) bool { return s.Flags&flags != 0 }

// Package returns the import path of the package whose object holds the symbol, or "".
func (s *Symbol) Package() string {
	if s.Def.File == nil {
		return ""
	}
	return s.Def.File.Package.Path
}

// SetData replaces the contents and the size.
func (s *Symbol) SetData(data []byte) { s.Data, s.Size = data, len(data) }

// A RelocKind says how a relocation refers to its target.
type RelocKind uint8

// The kinds that have the same numbers in the objects of all releases.
const (
	Address     RelocKind = 1
	Offset      RelocKind = 5 // from the start of the code
	Call        RelocKind = 7 // or a jump to another function
	Relative    RelocKind = 14
	ThreadLocal RelocKind = 15
	Method      RelocKind = 26 // an Offset in a type's method table
	DWARFOffset RelocKind = 31 // within the target's section

	// These change no bytes, and only inform the linker.
	IndirectCall    RelocKind = 10
	UsesField       RelocKind = 21
	UsesType        RelocKind = 22 // for DWARF
	Converts        RelocKind = 23 // the target, a type or itab, to an interface
	CallsMethod     RelocKind = 24 // the one that the target, an interface, lists at Addend
	CallsMethodName RelocKind = 25 // any with the name that the target holds
	Keep            RelocKind = 27
)

// The kinds whose numbers depend on the release.
const (
	UnitOffset   RelocKind = 250 + iota // in DWARF 4, from the base address of the target's unit
	AddressIndex                        // in DWARF 5, the target's place in its unit's list of addresses
	InitsFirst                          // the target is an imported package's list of initialisers
)

// A Reloc is a reference from some bytes of a symbol to another.
type Reloc struct {
	Target *Symbol // nil if the kind needs none
	Addend int64
	At     int32
	Kind   RelocKind
	Width  uint8
	Weak   bool // it does not link its target
}

// Relocs returns the relocations in order of offset. A pass may change them in place.
func (s *Symbol) Relocs() []Reloc {
	if !s.hasRelocs {
		s.decodeRelocs()
	}
	return s.relocs
}

// SetRelocs replaces the relocations.
func (s *Symbol) SetRelocs(relocs []Reloc) { s.relocs, s.hasRelocs = relocs, true }

// TargetAt returns what the bytes at an offset refer to, or nil.
func (s *Symbol) TargetAt(at int) *Symbol {
	relocs := s.Relocs()
	i, _ := slices.BinarySearchFunc(relocs, at, func(r Reloc, at int) int { return cmp.Compare(int(r.At), at) })
	for ; i < len(relocs) && int(relocs[i].At) == at; i++ {
		if relocs[i].Width != 0 {
			return relocs[i].Target
		}
	}
	return nil
}

// FirstUse returns the first relocation that refers to a name, or nil.
func (s *Symbol) FirstUse(name string, abi ABI) *Reloc {
	target := s.Def.File.program.Lookup(name, abi) // comparing names instead would fetch every target from memory
	if i := slices.IndexFunc(s.Relocs(), func(r Reloc) bool { return r.Target == target }); i >= 0 && target != nil {
		return &s.relocs[i]
	}
	return nil
}

func (s *Symbol) decodeRelocs() {
	const weakBit = 1 << 15
	f, raw := s.Def.File, s.Def.relocs()
	if len(raw) == 0 {
		s.SetRelocs(nil)
		return
	}
	defer f.Blame()
	relocs := make([]Reloc, len(raw)/relocSize)
	for i := range relocs {
		record := raw[i*relocSize:][:relocSize]
		kind := le.Uint16(record[relocKind:])
		r := Reloc{
			At: int32(le.Uint32(record)), Width: record[relocWidth], Addend: int64(le.Uint64(record[relocAddend:])),
			Kind: f.program.Release.relocKind(kind &^ weakBit), Weak: kind&weakBit != 0,
			Target: f.follow(record[relocTarget:]).Symbol(),
		}
		if le.Uint32(record[relocTarget:]) == inBuiltins && r.Target == nil {
			b := f.program.builtins[le.Uint32(record[relocTarget+4:])]
			r.Target = f.program.undefined(b.name)
		}
		if r.At < 0 || r.Width > 8 || r.Width != 0 && int(r.At)+int(r.Width) > s.Def.size() {
			panic(fmt.Errorf("a relocation lies outside %s", s.Name))
		}
		relocs[i] = r
	}
	s.SetRelocs(relocs)
}

// Symbol returns the program's symbol for a record, or nil for the zero Definition.
func (d Definition) Symbol() *Symbol {
	if d.File == nil {
		return nil
	}
	known := d.cell()
	if known.Load() == nil {
		known.CompareAndSwap(nil, d.findSymbol())
	}
	return known.Load()
}

// cell returns where a record's symbol is remembered.
func (d Definition) cell() *atomic.Pointer[Symbol] {
	const pageSize = uint32(len(symbolPage{}))
	page := &d.File.symbols[d.number/pageSize]
	if page.Load() == nil {
		page.CompareAndSwap(nil, new(symbolPage))
	}
	return &page.Load()[d.number%pageSize]
}

// Addr returns the address of a definition that has been asked for as a Symbol and laid out, or else 0.
func (d Definition) Addr() uint64 {
	if d.File == nil || d.cell().Load() == nil {
		return 0
	}
	return d.cell().Load().Addr
}

func (d Definition) findSymbol() *Symbol {
	p := d.File.program
	switch winner := d.winner(); {
	case winner != d:
		return winner.Symbol()
	case !d.Exists():
		return p.undefined(name{d.Name(), d.ABI()})
	case !d.hashed():
		return d.decode()
	}
	hash := d.contentHash()
	shard := &p.byContent[hash.sum[0]%contentShards]
	shard.Lock()
	defer shard.Unlock()
	s := shard.symbols[hash]
	if s == nil {
		s = d.decode()
		shard.symbols[hash] = s
	}
	// Copies with one hash differ at most in their names, their alignment, and the zeros at their ends.
	// Until the symbol is in use, the earliest stands for all, whichever goroutine came first.
	if !s.Live && d.compare(s.Def) < 0 {
		s.Def, s.Name, s.Data = d, d.Name(), d.Data()
	}
	if d.size() > s.Size || d.align() > s.Align {
		larger := d.decode()
		s.Size, s.Align = max(s.Size, larger.Size), max(s.Align, larger.Align)
	}
	return s
}

const contentShards = 64

// A contentShard holds some of the symbols that are known by their contents.
type contentShard struct {
	sync.Mutex
	symbols map[contentHash]*Symbol
}

// compare gives the order of the objects, and of the records in each.
func (d Definition) compare(other Definition) int {
	return cmp.Or(cmp.Compare(d.File.index, other.File.index), cmp.Compare(d.number, other.number))
}

type contentHash struct {
	sum   [hashSize]byte
	short bool // the sum is the contents
	owner int  // see Definition.owner
}

func (d Definition) contentHash() (hash contentHash) {
	f := d.File
	hash.owner = d.owner()
	if hash.short = d.number < f.first[blockHashedDefs]; hash.short {
		copy(hash.sum[:], f.block(blockShortHashes)[shortHashSize*(d.number-f.first[blockShortHashedDefs]):][:shortHashSize])
	} else {
		copy(hash.sum[:], f.block(blockHashes)[hashSize*(d.number-f.first[blockHashedDefs]):][:hashSize])
	}
	return hash
}

func (d Definition) align() int { return int(le.Uint32(d.record()[symbolAlign:])) }

// maxAlign is far more than any tool asks for.
const maxAlign = 1 << 16

func (d Definition) decode() *Symbol {
	p, kind := d.File.program, kinds[d.record()[symbolKind]]
	s := &Symbol{
		Name: d.Name(), Data: d.Data(), Def: d, Kind: kind.kind, Flags: d.flags() | kind.flags,
		Size: max(d.size(), p.names.enlarged[d]), Align: d.align(),
	}
	if len(s.Data) > s.Size || s.Align&(s.Align-1) != 0 || s.Align > maxAlign {
		panic(d.File.damage(fmt.Errorf("%s has an impossible size or alignment", s.Name)))
	}
	return s
}
