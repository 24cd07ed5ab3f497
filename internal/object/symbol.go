// Symbols and their relocations.

package object

import "slices"

// An ABI tells apart two symbols of one name.
type ABI uint16

const (
	ABI0        ABI = 0 // data, and functions as assembly calls them
	ABIInternal ABI = 1
	abiStatic   ABI = 0xffff // local to an assembly file
)

// Flags say what the compiler knows of a symbol.
type Flags uint16

const (
	duplicable    Flags = 1 << 0
	Typelink      Flags = 1 << 2 // a type for reflect to find by its name
	ReflectMethod Flags = 1 << 5 // a function that asks reflect for methods which the compiler cannot name
	Type          Flags = 1 << 6
	Itab          Flags = 1 << 9
)

// The kinds of symbols that matter here.
const kindText, kindTextFIPS, kindFirstDWARF, kindLastDWARF = 1, 2, 12, 21

// A Symbol is a function, variable or constant. Its fields may be changed only after Edit.
type Symbol struct {
	ID     int // counts from 0, in the order in which symbols are first asked for
	Name   string
	Flags  Flags
	Data   []byte // may be shorter than the symbol, whose rest is zero
	Relocs []Reloc

	place
}

// A RelocKind says how a relocation refers to its target. Those not named here all need it linked.
type RelocKind uint16

const (
	Address RelocKind = 1
	Offset  RelocKind = 5 // from the start of the target's section
	Call    RelocKind = 7

	// These only inform the linker.
	UsesType        RelocKind = 22 // for DWARF
	Converts        RelocKind = 23 // the target, a type or itab, to an interface
	CallsMethod     RelocKind = 24 // the one that the target, an interface, lists at Addend
	CallsMethodName RelocKind = 25 // any with the name that the target holds
	Keep            RelocKind = 27

	// Method is an Offset in a type's method table.
	Method RelocKind = 26

	weakBit = 1 << 15
)

// A Reloc is a reference from some bytes of a symbol to another.
type Reloc struct {
	At     int
	Kind   RelocKind
	Weak   bool // it does not link its target
	Width  uint8
	Addend int64

	from   *object
	target ref
}

// Target returns nil if the program does not define the symbol.
func (r *Reloc) Target() *Symbol { return r.from.resolve(r.target) }

// TargetName also serves for a symbol that the program does not define. It is empty if the target has no name.
func (r *Reloc) TargetName() string {
	if target := r.Target(); target != nil {
		return target.Name
	}
	switch o, number := r.from, int(r.target.number); r.target.where {
	case inNamed:
		return view(o.text(o.record(o.first(blockNamedDefs) + number)))
	case inBuiltins:
		return o.program.builtins[number].text
	}
	return ""
}

// Retarget points the relocation to a symbol that is linked by name.
func (r *Reloc) Retarget(s *Symbol) {
	o := r.from
	if !slices.Contains(o.addedRefs, s) {
		o.addedRefs, o.symbols = append(o.addedRefs, s), append(o.symbols, s)
	}
	r.target = ref{inNamed, uint32(o.first(blockNamedRefs+1) - o.first(blockNamedDefs) + slices.Index(o.addedRefs, s))}
}

func (o *object) decode(number int) *Symbol {
	record, relocs := o.record(number), o.relocs(number)
	s := &Symbol{
		ID:     o.program.decoded,
		Name:   view(o.text(record)),
		Flags:  Flags(le.Uint16(record[symbolFlags:])),
		Data:   o.data(number),
		Relocs: make([]Reloc, 0, len(relocs)/relocSize),
		place:  place{o, number},
	}
	o.program.decoded++
	for r := range slices.Chunk(relocs, relocSize) {
		kind := le.Uint16(r[relocKind:])
		s.Relocs = append(s.Relocs, Reloc{
			At: int(le.Uint32(r)), Kind: RelocKind(kind &^ weakBit), Weak: kind&weakBit != 0, Width: r[relocWidth],
			Addend: int64(le.Uint64(r[relocAddend:])), from: o, target: readRef(r[relocTarget:]),
		})
	}
	return s
}

// Package returns the import path of the package whose object holds the symbol.
func (s *Symbol) Package() string { return s.object.pkg }

// IsFunc reports whether the symbol is code.
func (s *Symbol) IsFunc() bool {
	kind := s.object.record(s.number)[symbolKind]
	return kind == kindText || kind == kindTextFIPS
}

// TargetAt returns what the bytes at an offset refer to, or nil.
func (s *Symbol) TargetAt(at int) *Symbol {
	for i := range s.Relocs {
		if r := &s.Relocs[i]; r.At == at && r.Width != 0 {
			return r.Target()
		}
	}
	return nil
}

// An AuxKind says what an auxiliary symbol tells about a function.
type AuxKind uint8

const (
	AuxDWARFInfo  AuxKind = 3
	AuxDWARFLines AuxKind = 6
)

// Aux visits a function's auxiliary symbols of one kind.
func (s *Symbol) Aux(kind AuxKind, visit func(*Symbol)) {
	for aux := range slices.Chunk(s.object.part(blockAux, blockAuxIndex, auxSize, s.number), auxSize) {
		if AuxKind(aux[0]) != kind {
			continue
		}
		if symbol := s.object.resolve(readRef(aux[1:])); symbol != nil {
			visit(symbol)
		}
	}
}

// Edit marks the symbol for writing. If its Data changes length, so does the symbol.
func (s *Symbol) Edit() {
	if s.object.changed[s.number] == nil {
		s.object.changed[s.number], s.Data = s, slices.Clone(s.Data)
	}
}
