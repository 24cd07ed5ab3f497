// Units. The compiler numbers source files and addresses within an object, so each object is a unit.

package dwarf

import (
	"cmp"
	"path"

	"github.com/mote/mote/internal/link/object"
)

type unit struct {
	file                 *object.File
	functions, variables []*object.Symbol

	addresses []*object.Symbol // in DWARF 5, entries name a function by its place here
	indexes   map[*object.Symbol]int
}

func (u *unit) addressIndex(function *object.Symbol) int {
	index, seen := u.indexes[function]
	if !seen {
		index = len(u.addresses)
		u.indexes[function], u.addresses = index, append(u.addresses, function)
	}
	return index
}

func gatherUnits(program *object.Program, code, data []*object.Symbol) (units []*unit) {
	byFile := map[*object.File]*unit{}
	for _, f := range program.Files {
		byFile[f] = &unit{file: f, indexes: map[*object.Symbol]int{}}
	}
	for _, s := range code {
		if u := byFile[s.Def.File]; u != nil && s.Def.Aux(object.AuxDWARFEntry).Exists() {
			u.functions = append(u.functions, s)
		}
	}
	for _, s := range data {
		if u := byFile[s.Def.File]; u != nil && s.Def.Aux(object.AuxDWARFEntry).Exists() && s.Def.ABI() != object.ABIStatic {
			u.variables = append(u.variables, s)
		}
	}
	for _, f := range program.Files {
		if u := byFile[f]; len(u.functions)+len(u.variables) > 0 {
			units = append(units, u)
		}
	}
	return units
}

func aux(s *object.Symbol, kind object.AuxKind) *object.Symbol { return s.Def.Aux(kind).Symbol() }

func (b *builder) writeUnit(u *unit) {
	defer u.file.Blame()
	for _, f := range u.functions {
		b.shorten(f)
	}
	pkg := u.file.Package.CompiledAs()
	b.types.user = u.file.Package
	b.withUnitHeader(pkg, u, func() {
		for _, f := range u.functions {
			b.place(aux(f, object.AuxDWARFEntry), &b.info, u)
			b.place(aux(f, object.AuxDWARFRanges), &b.ranges, u)
			b.place(aux(f, object.AuxDWARFLocations), &b.locations, u)
		}
		b.place(b.program.FindFor(u.file.Package, "go:constinfo."+pkg, object.ABI0).Symbol(), &b.info, u)
		for _, v := range u.variables {
			b.place(aux(v, object.AuxDWARFEntry), &b.info, u)
		}
	})
	if len(u.functions) == 0 {
		return
	}
	b.writeLines(u)
	if s := &b.addresses; b.version == 5 {
		s.sized(func() {
			s.uint16(b.version)
			s.add(addressSize, 0) // no segments
			for _, f := range u.addresses {
				s.address(f.Addr)
			}
		})
	}
}

const addressesHeaderSize = 8

// withUnitHeader writes a unit around the entries that contents does.
func (b *builder) withUnitHeader(pkg string, u *unit, contents func()) {
	const compileUnit, languageGo = 1, 0x16
	about := func(what string) string {
		return string(b.program.FindFor(b.types.user, "go:cuinfo."+what+"."+pkg, object.ABI0).Data())
	}
	producer := "Go cmd/compile " + b.program.Release.Version
	if flags := about("producer"); flags != "" {
		producer += "; " + flags
	}
	s, hasCode := &b.info, len(u.functions) > 0
	s.sized(func() {
		if s.uint16(b.version); b.version == 5 {
			s.add(compileUnit, addressSize, 0, 0, 0, 0) // all units share the abbreviations
		} else {
			s.add(0, 0, 0, 0, addressSize)
		}
		if hasCode {
			s.number(codeUnitEntry)
		} else {
			s.number(dataUnitEntry)
		}
		s.text(pkg)
		s.add(languageGo)
		s.text(".")
		s.text(producer)
		s.text(about("packagename"))
		if hasCode {
			s.uint32(len(b.lines.bytes))
			s.address(0)
			s.uint32(len(b.ranges.bytes))
			b.writeRanges(u.functions)
			if b.version == 5 {
				s.uint32(len(b.addresses.bytes) + addressesHeaderSize)
			}
		}
		contents()
		s.add(endOfChildren)
	})
}

// writeRanges lists the stretches of code that are a unit's.
func (b *builder) writeRanges(functions []*object.Symbol) {
	const endOfList, startAndEnd = 0, 6
	s := &b.ranges
	for len(functions) > 0 {
		start := functions[0].Addr
		end := start
		for ; len(functions) > 0 && functions[0].Addr == end; functions = functions[1:] {
			end += uint64(functions[0].Size)
		}
		if b.version == 5 {
			s.add(startAndEnd)
		}
		s.address(start)
		s.address(end)
	}
	if b.version == 5 {
		s.add(endOfList)
	} else {
		s.add(make([]byte, 2*addressSize)...)
	}
}

func (b *builder) writeLines(u *unit) {
	const operandCounts = "\x00\x01\x01\x01\x01\x00\x00\x00\x01\x00" // of the standard opcodes
	s := &b.lines
	s.sized(func() {
		if s.uint16(b.version); b.version == 5 {
			s.add(addressSize, 0) // no segments
		}
		s.sized(func() {
			s.add(1, 1, 1) // the unit of addresses is a byte, an instruction is one operation, and rows start as statements
			s.add(lineBase&0xff, lineRange, lineFirstSpecial)
			s.add([]byte(operandCounts)...)
			b.writeSourceFiles(u.file.Sources)
		})
		for _, f := range u.functions {
			b.place(aux(f, object.AuxDWARFLines), s, u)
		}
	})
}

// writeSourceFiles lists directories and files. The compiler counts files from 1, and directory 0 is the unit's own.
func (b *builder) writeSourceFiles(sources []string) {
	var folders, files section
	numbers := map[string]int{".": 0}
	for _, source := range sources {
		folder := path.Dir(source)
		if _, seen := numbers[folder]; !seen {
			numbers[folder] = len(numbers)
			folders.text(folder)
		}
		files.text(path.Base(cmp.Or(source, "?")))
		if files.number(numbers[folder]); b.version < 5 {
			files.add(0, 0) // no time or size
		}
	}
	s := &b.lines
	if b.version < 5 {
		s.add(append(folders.bytes, 0)...)
		s.add(append(files.bytes, 0)...)
		return
	}
	const contentPath, contentFolder = 1, 2
	s.add(1, contentPath, formString)
	s.number(len(numbers))
	s.text(".")
	s.add(folders.bytes...)
	s.add(2, contentPath, formString, contentFolder, formNumber)
	s.number(1 + len(sources))
	s.text("?")
	s.number(0)
	s.add(files.bytes...)
}
