// Definitions: symbols as the objects have them. They never change, so any goroutine may read them.

package object

import (
	"iter"
	"sort"
)

// A Definition is a record in an object's lists of symbols. The zero Definition stands for none.
type Definition struct {
	File   *File
	number uint32
}

func (d Definition) record() *[symbolSize]byte {
	return (*[symbolSize]byte)(d.File.bytes[int(d.File.blocks[blockDefs])+int(d.number)*symbolSize:])
}

// Exists reports whether an object defines the symbol, and does not merely name it.
func (d Definition) Exists() bool { return d.File != nil && d.number < d.File.first[blockNamedRefs] }

// Name is empty for most of the symbols that describe a function.
func (d Definition) Name() string { return d.File.text(d.record()[:]) }

// ABI tells apart two symbols of one name.
func (d Definition) ABI() ABI { return ABI(le.Uint16(d.record()[symbolABI:])) }

func (d Definition) flags() Flags { return Flags(le.Uint16(d.record()[symbolFlags:])) }
func (d Definition) size() int    { return int(le.Uint32(d.record()[symbolLength:])) }
func (d Definition) kind() Kind   { return kinds[d.record()[symbolKind]].kind }

// part returns the symbol's share of a block whose index counts in the given unit.
func (d Definition) part(block, index, unit int) []byte {
	if !d.Exists() {
		return nil
	}
	bounds := d.File.block(index)[4*d.number:]
	start, end := unit*int(le.Uint32(bounds)), unit*int(le.Uint32(bounds[4:]))
	return d.File.block(block)[start:end:end]
}

// Data may be shorter than the symbol, whose rest is zero.
func (d Definition) Data() []byte { return d.part(blockData, blockDataIndex, 1) }

func (d Definition) relocs() []byte { return d.part(blockRelocs, blockRelocIndex, relocSize) }

// hashed reports whether the symbol is known by its contents, not by its name.
func (d Definition) hashed() bool {
	return d.File.first[blockShortHashedDefs] <= d.number && d.number < d.File.first[blockNamedDefs]
}

// winner returns the definition that the program uses for this record's name, or the record itself.
func (d Definition) winner() Definition {
	if d.File != nil && d.File.Package.tool != 0 {
		return d.winnerInTool()
	}
	if d.File != nil && (!d.Exists() || d.File.lost[d.number/32].Load()>>(d.number%32)&1 != 0) {
		if found := d.File.program.names.find(d.name()); found.File != nil {
			return found
		}
	}
	return d
}

func (d Definition) lose() { d.File.lost[d.number/32].Or(1 << (d.number % 32)) }

// Resolve follows a reference that stands in the symbol's data.
func (d Definition) Resolve(reference []byte) Definition { return d.File.follow(reference).winner() }

// TargetAt returns what the bytes at an offset refer to.
func (d Definition) TargetAt(at int) Definition {
	relocs := d.relocs()
	i := sort.Search(len(relocs)/relocSize, func(i int) bool { return int(le.Uint32(relocs[i*relocSize:])) >= at })
	for r := relocs[i*relocSize:]; len(r) > 0 && int(le.Uint32(r)) == at; r = r[relocSize:] {
		if r[relocWidth] != 0 {
			return d.Resolve(r[relocTarget:])
		}
	}
	return Definition{}
}

// An AuxKind says what an auxiliary symbol tells about a function or variable.
type AuxKind uint8

// The kinds of auxiliary symbols. Only AuxFuncData and AuxPCData come more than once.
const (
	AuxType AuxKind = iota
	AuxFuncInfo
	AuxFuncData
	AuxDWARFEntry
	AuxDWARFLocations
	AuxDWARFRanges
	AuxDWARFLines
	AuxSPDelta
	AuxFile
	AuxLine
	AuxInline
	AuxPCData
)

// AllAux yields the auxiliary symbols in order.
func (d Definition) AllAux() iter.Seq2[AuxKind, Definition] {
	return func(yield func(AuxKind, Definition) bool) {
		for list := d.part(blockAux, blockAuxIndex, auxSize); len(list) > 0; list = list[auxSize:] {
			if !yield(AuxKind(list[0]), d.Resolve(list[1:])) {
				return
			}
		}
	}
}

// Aux returns the first auxiliary symbol of a kind.
func (d Definition) Aux(kind AuxKind) Definition { return d.NthAux(kind, 0) }

// NthAux returns the auxiliary symbol that has n of its kind before it.
func (d Definition) NthAux(kind AuxKind, n int) Definition {
	for list := d.part(blockAux, blockAuxIndex, auxSize); len(list) > 0; list = list[auxSize:] {
		if AuxKind(list[0]) == kind {
			if n--; n < 0 {
				return d.Resolve(list[1:])
			}
		}
	}
	return Definition{}
}
