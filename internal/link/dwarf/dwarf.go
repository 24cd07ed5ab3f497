// Package dwarf writes the debug information of a -debug build.
//
// The compiler has written most of it: for each function an entry with its variables, a line program, and lists of
// ranges and locations; and an entry for each global variable. We gather those that are live into a unit for each
// object, and add what the compiler leaves to the linker: the types, the frame sizes and the headers.
//
// It is DWARF 5, or 4 if the compiler was told GOEXPERIMENT=nodwarf5.
package dwarf

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/object"
)

var le = binary.LittleEndian

// A Section is a part of the output.
type Section struct {
	Name  string
	Bytes []byte
}

// GDBScripts is the section that names the script with gdb's commands for Go.
const GDBScripts = ".debug_gdb_scripts"

// A section is a Section being written.
type section struct{ bytes []byte }

func (s *section) add(bytes ...byte)   { s.bytes = append(s.bytes, bytes...) }
func (s *section) uint16(n int)        { s.bytes = le.AppendUint16(s.bytes, uint16(n)) }
func (s *section) uint32(n int)        { s.bytes = le.AppendUint32(s.bytes, uint32(n)) }
func (s *section) address(addr uint64) { s.bytes = le.AppendUint64(s.bytes, addr) }
func (s *section) number(n int)        { s.bytes = binary.AppendUvarint(s.bytes, uint64(n)) }
func (s *section) text(text string)    { s.bytes = append(append(s.bytes, text...), 0) }

// sized writes what contents does, after its length.
func (s *section) sized(contents func()) {
	s.uint32(0)
	start := len(s.bytes)
	contents()
	le.PutUint32(s.bytes[start-4:], uint32(len(s.bytes)-start))
}

// A placement is one of the compiler's symbols, copied to a section. Its references are filled in at the end.
type placement struct {
	symbol *object.Symbol
	in     *section
	unit   *unit
}

type builder struct {
	program *object.Program
	version int

	info, lines, ranges, locations, addresses section

	placements []placement
	offsets    map[*object.Symbol]int // of each in its section
	types      types
}

// Build describes functions, in order of address, and data. The offsets of type descriptors count from typesStart.
func Build(program *object.Program, code, data []*object.Symbol, typesStart uint64) []Section {
	b := &builder{program: program, version: 4, offsets: map[*object.Symbol]int{}}
	if slices.Contains(program.Release.Experiments, "dwarf5") {
		b.version = 5
	}
	b.types = types{builder: b, start: typesStart, entries: map[typeKey]*typeEntry{}}
	b.withListHeaders(func() {
		for _, u := range gatherUnits(program, code, data) {
			b.writeUnit(u)
		}
	})
	b.writeTypeUnit(data)
	for _, p := range b.placements {
		b.relocate(p)
	}

	sections := []Section{
		{".debug_abbrev", abbreviations(b.version)}, {".debug_info", b.info.bytes}, {".debug_line", b.lines.bytes}, {".debug_frame", frames(code)},
		{GDBScripts, gdbScript(program)},
	}
	if b.version == 5 {
		sections = append(sections, Section{".debug_rnglists", b.ranges.bytes}, Section{".debug_loclists", b.locations.bytes}, Section{".debug_addr", b.addresses.bytes})
	} else {
		sections = append(sections, Section{".debug_ranges", b.ranges.bytes}, Section{".debug_loc", b.locations.bytes})
	}
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Bytes) == 0 })
}

const addressSize = 8

// withListHeaders starts the sections of ranges and locations as DWARF 5 wants. One header serves all units.
func (b *builder) withListHeaders(contents func()) {
	if b.version < 5 {
		contents()
		return
	}
	withHeader := func(s *section, contents func()) {
		s.sized(func() {
			s.uint16(b.version)
			s.add(addressSize, 0) // no segments
			s.uint32(0)           // no table of offsets
			contents()
		})
	}
	withHeader(&b.ranges, func() { withHeader(&b.locations, contents) })
}

// place copies a symbol to a section, once, and then the entries that it refers to and that have no place of their own.
func (b *builder) place(s *object.Symbol, in *section, u *unit) {
	if _, done := b.offsets[s]; done || s == nil {
		return
	}
	b.offsets[s], b.placements = len(in.bytes), append(b.placements, placement{s, in, u})
	in.add(s.Data...)
	for _, r := range s.Relocs() {
		switch {
		case r.Kind == object.AddressIndex:
			u.addressIndex(r.Target)
		case r.Kind == object.UsesType:
			b.types.named(strings.TrimPrefix(r.Target.Name, typePrefix))
		case r.Kind != object.DWARFOffset:
		case r.Target.Kind == object.Undefined:
			b.types.named(strings.TrimPrefix(r.Target.Name, entryPrefix))
		case strings.HasPrefix(r.Target.Name, entryPrefix): // the shared description of a function that is inlined somewhere
			b.place(r.Target, in, u)
		}
	}
}

// The names of a type's descriptor and of its entry start with these.
const typePrefix, entryPrefix = "type:", "go:info."

func (b *builder) relocate(p placement) {
	defer p.symbol.Def.File.Blame()
	b.types.user = p.unit.file.Package
	out := p.in.bytes[b.offsets[p.symbol]:][:len(p.symbol.Data)]
	for _, r := range p.symbol.Relocs() {
		if r.Width == 0 {
			continue
		}
		field, value := out[r.At:][:r.Width], uint64(r.Addend)
		switch {
		case r.Kind == object.Address, r.Kind == object.UnitOffset: // the base address of every unit is 0
			value = r.Target.AddrAt(int(r.Addend))
		case r.Kind == object.DWARFOffset && r.Target.Kind == object.Undefined:
			value += uint64(b.types.named(strings.TrimPrefix(r.Target.Name, entryPrefix)).offset)
		case r.Kind == object.DWARFOffset:
			value += uint64(b.offsets[r.Target])
		case r.Kind == object.AddressIndex:
			setPaddedNumber(field, p.unit.addressIndex(r.Target))
			continue
		default:
			panic(errors.New("its DWARF has a relocation of an unknown kind"))
		}
		copy(field, le.AppendUint64(nil, value))
	}
}

// setPaddedNumber writes a number of seven bits a byte that fills a field exactly.
func setPaddedNumber(field []byte, n int) {
	for i := range field {
		field[i], n = byte(n)|0x80, n>>7
	}
	field[len(field)-1] &^= 0x80
}

// gdbScript names the script that lies beside the runtime's sources.
func gdbScript(program *object.Program) []byte {
	const pythonFile = "\x01"
	for _, f := range program.Files {
		for _, source := range f.Sources {
			if folder, ok := strings.CutSuffix(source, "runtime/proc.go"); ok && f.Package.Path == "runtime" {
				return []byte(pythonFile + folder + "runtime/runtime-gdb.py\x00")
			}
		}
	}
	return nil
}
