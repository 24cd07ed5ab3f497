// What -debug appends: a pclntab, DWARF and the symbol table.

package link

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/dwarf"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/internal/link/pclntab"
	"github.com/mote/mote/internal/link/reach"
)

const debugAlign = 8

type debugInfo struct {
	start    uint64 // the address of what is loaded, after the tables
	loaded   []byte
	sections []section // the others
}

func (l *linker) addDebugInfo() error {
	if !l.Debug {
		return nil
	}
	d := &l.debug
	d.start = roundUp(l.tablesEnd(), debugAlign)
	at := pclntab.Addresses{Table: d.start, Code: l.executable.addr, Constants: l.markers[known.Constants].start.Addr}
	d.loaded = pclntab.Write(l.code, &at)
	marker := func(name string, addr uint64) *object.Symbol {
		return &object.Symbol{Name: name, Kind: object.Marker, Addr: addr}
	}
	data := slices.Concat(l.variables, l.constants)
	if v := l.program.Lookup(known.ModuleData, object.ABI0); !v.Live {
		v.Addr, data = d.start+uint64(len(d.loaded)), append(data, v)
		d.loaded = append(d.loaded, make([]byte, v.Size)...)
		l.emit(v, d.loaded[v.Addr-d.start:])
	}
	end := d.start + uint64(len(d.loaded))
	if end >= addressEnd {
		return errTooLarge
	}

	parts := dwarf.Build(l.program, l.code, data, l.markers[known.Types].start.Addr)
	d.sections = make([]section, len(parts))
	parallel.Each(len(parts), func(i int) { d.sections[i] = l.dwarfSection(parts[i]) })
	symbols := []*object.Symbol{marker(known.Pclntab.Start, d.start), marker(known.Pclntab.End, end), marker(known.FuncData, at.FuncData)}
	for _, r := range []known.Range{known.Code, known.Constants, known.Types} {
		symbols = append(symbols, l.markers[r].start, l.markers[r].end)
	}
	l.addSymbolTable(slices.Concat(symbols, l.code, data))
	return nil
}

func (l *linker) dwarfSection(part dwarf.Section) section {
	s := section{part.Name, elf.Section64{Type: uint32(elf.SHT_PROGBITS), Addralign: 1}, part.Bytes}
	if !l.compressDWARF || part.Name == dwarf.GDBScripts {
		return s
	}
	packed := bytes.NewBuffer(encode(elf.Chdr64{Type: uint32(elf.COMPRESS_ZLIB), Size: uint64(len(part.Bytes)), Addralign: 1}))
	w, _ := zlib.NewWriterLevel(packed, zlib.BestSpeed) // neither the level nor a buffer can fail
	w.Write(part.Bytes)
	w.Close()
	s.Flags, s.Addralign, s.bytes = uint64(elf.SHF_COMPRESSED), 8, packed.Bytes()
	return s
}

func (l *linker) addSymbolTable(symbols []*object.Symbol) {
	const entrySize = 24
	loaded := l.loadedSections()
	// ELF wants the local symbols first. Only those may share a name.
	locals, globals, names := []elf.Sym64{{}}, []elf.Sym64{}, []byte{0}
	taken := map[string]bool{}
	for _, s := range symbols {
		name, kind := l.symbolTableName(s), elf.STT_OBJECT
		if name == "" {
			continue
		} else if s.Kind == object.Code {
			kind = elf.STT_FUNC
		} else if s.Kind == object.Marker || l.fileVariablesEnd <= s.Addr && s.Addr < l.variablesEnd {
			// Perf would find an object at the offset in the file that its address implies. For one that starts as zero, code lies there.
			kind = elf.STT_NOTYPE
		}
		entry := elf.Sym64{Name: uint32(len(names)), Shndx: sectionOf(loaded, s), Value: s.Addr, Size: uint64(s.Size)}
		if taken[name] || s.Def.File != nil && s.Def.ABI() == object.ABIStatic {
			entry.Info = elf.ST_INFO(elf.STB_LOCAL, kind)
			locals = append(locals, entry)
		} else {
			entry.Info = elf.ST_INFO(elf.STB_GLOBAL, kind)
			globals, taken[name] = append(globals, entry), true
		}
		names = append(append(names, name...), 0)
	}
	namesIndex := uint32(len(loaded) + len(l.debug.sections) + 1)
	l.debug.sections = append(l.debug.sections,
		section{".symtab", elf.Section64{Type: uint32(elf.SHT_SYMTAB), Link: namesIndex, Info: uint32(len(locals)), Addralign: 8, Entsize: entrySize}, encode(append(locals, globals...))},
		section{".strtab", elf.Section64{Type: uint32(elf.SHT_STRTAB), Addralign: 1}, names})
}

// sectionOf returns the index of the first section that holds a symbol, which if it is empty may lie at the very end.
func sectionOf(sections []section, s *object.Symbol) uint16 {
	return uint16(slices.IndexFunc(sections, func(in section) bool { return in.Addr <= s.Addr && s.Addr+uint64(s.Size) <= in.Addr+in.Size }))
}

// symbolTableName returns "" for the symbols that are too many and too dull to list.
func (l *linker) symbolTableName(s *object.Symbol) string {
	switch name := strings.ReplaceAll(s.Name, "·", "."); {
	case s.Kind != object.Code && (family(s) != "" || strings.HasSuffix(s.Name, "·f")), strings.HasPrefix(name, reach.StubPrefix):
		return ""
	case s.Kind == object.Code && s.Def.File != nil && s.Def.ABI() == object.ABI0 && l.program.Find(s.Name, object.ABIInternal).Exists():
		return name + ".abi0"
	default:
		return name
	}
}

// family returns a name for all the constants of a symbol's sort, if it has no name that is worth showing.
func family(s *object.Symbol) string {
	for _, prefix := range []string{"go:string.", "type:.namedata.", "type:.importpath.", "runtime.gcbits."} {
		if strings.HasPrefix(s.Name, prefix) {
			return prefix + "*"
		}
	}
	if s.Name == "" {
		return "(unnamed values)"
	}
	return ""
}
