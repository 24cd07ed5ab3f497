// Writing the packed ELF file. Unless it is for debugging, its only section is the build information.

package pack

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/mote/mote/internal/linked"
)

const (
	goBuildIDNote = ".note.go.buildid"

	elfHeaderSize     = 64
	programHeaderSize = 56
	sectionHeaderSize = 64
)

// keptNotes returns the note that tells the go command whether the file is up to
// date and, for debugging, the one by which perf and gdb identify it.
func keptNotes(b *linked.Binary, debug bool) (sections []*elf.Section, contents []byte) {
	for _, s := range b.ELF.Sections {
		if s.Type == elf.SHT_NOTE && (debug || s.Name == goBuildIDNote) {
			sections = append(sections, s)
			contents = append(contents, b.Contents(s)...)
		}
	}
	return sections, contents
}

// An output is the packed file as it is being written.
type output struct {
	*layout
	bytes  []byte
	header elf.Header64
}

func newOutput(b *linked.Binary, l *layout) *output {
	out := &output{layout: l, bytes: make([]byte, l.size)}
	out.header = elf.Header64{
		Ident:     [elf.EI_NIDENT]byte(b.File),
		Type:      uint16(elf.ET_EXEC),
		Machine:   uint16(elf.EM_X86_64),
		Version:   uint32(elf.EV_CURRENT),
		Entry:     b.ELF.Entry,
		Phoff:     elfHeaderSize,
		Ehsize:    elfHeaderSize,
		Phentsize: programHeaderSize,
	}
	for _, seg := range l.segments {
		for _, s := range seg.sections {
			out.store(s.Addr, b.Contents(s))
		}
	}
	return out
}

// store sets what will be loaded at an address.
func (out *output) store(addr uint64, contents []byte) {
	if offset, ok := out.offsetOf(addr, uint64(len(contents))); ok {
		copy(out.bytes[offset:], contents)
	}
}

// appendSections adds the sections that are not loaded, and headers for all of them.
// Each keeps its index, to which symbols and other sections refer.
func (out *output) appendSections(b *linked.Binary, notes []*elf.Section, noteChunk *chunk) {
	var headers, names = []elf.Section64{}, []byte{0}
	noteOffset := noteChunk.offset
	for _, s := range b.ELF.Sections {
		if s.Name == linked.PackedSection {
			continue // it is the last, and comes anew
		}
		h := elf.Section64{
			Name: uint32(len(names)), Type: uint32(s.Type), Flags: uint64(s.Flags), Addr: s.Addr, Size: s.FileSize,
			Link: s.Link, Info: s.Info, Addralign: s.Addralign, Entsize: s.Entsize,
		}
		names = append(append(names, s.Name...), 0)
		switch {
		case s.Type == elf.SHT_NULL:
			h.Name = 0
		case slices.Contains(notes, s):
			h.Off, h.Addr = noteOffset, noteChunk.addr+noteOffset-noteChunk.offset
			noteOffset += s.FileSize
		case s.Flags&elf.SHF_ALLOC != 0:
			h.Off = out.nearestOffset(s.Addr)
		case s.Name == ".shstrtab":
			out.header.Shstrndx = uint16(len(headers))
		default:
			h.Off = out.append(b.Contents(s))
		}
		headers = append(headers, h)
	}
	tablesSize := noteChunk.offset - out.tablesStart // the notes are the last chunk
	headers = append(headers, elf.Section64{
		Name: uint32(len(names)), Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC),
		Addr: noteChunk.addr - tablesSize, Off: out.tablesStart, Size: tablesSize, Addralign: sectionAlign,
	})
	names = append(names, linked.PackedSection+"\x00"...)
	nameTable := &headers[out.header.Shstrndx]
	nameTable.Off, nameTable.Size = out.append(names), uint64(len(names))
	out.header.Shoff = out.append(encode(headers))
	out.header.Shnum, out.header.Shentsize = uint16(len(headers)), sectionHeaderSize
}

// go version -m and vulnerability scanners find the build information by its
// section's name. That header takes index 0, which ELF reserves and binutils skips. So strip still
// refuses the file as having no sections, where it would otherwise keep that one and drop the program.
const (
	buildInfoSection = ".go.buildinfo"
	buildInfoAlign   = 16
	buildInfoNames   = "\x00" + buildInfoSection + "\x00"
	buildInfoHeaders = 2*sectionHeaderSize + len(buildInfoNames)
)

// describeBuildInfo writes that header, the name table's and the names in the chunk reserved for them.
func (out *output) describeBuildInfo(info, c *chunk) {
	headers := []elf.Section64{
		{Name: 1, Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC), Addr: info.addr, Off: info.offset, Size: uint64(len(info.bytes))},
		{Type: uint32(elf.SHT_STRTAB), Off: c.offset + 2*sectionHeaderSize, Size: uint64(len(buildInfoNames))},
	}
	copy(out.bytes[c.offset:], append(encode(headers), buildInfoNames...))
	out.header.Shoff, out.header.Shnum, out.header.Shentsize, out.header.Shstrndx = c.offset, 2, sectionHeaderSize, 1
}

// nearestOffset is offsetOf for any section, even one that is empty or not in the file.
func (l *layout) nearestOffset(addr uint64) (offset uint64) {
	for _, seg := range l.segments {
		if seg.Vaddr <= addr {
			offset = seg.Off + addr - seg.Vaddr
		}
	}
	return offset
}

func (out *output) append(contents []byte) (offset uint64) {
	offset = roundUp(uint64(len(out.bytes)), sectionAlign)
	out.bytes = append(out.bytes, make([]byte, offset-uint64(len(out.bytes)))...)
	out.bytes = append(out.bytes, contents...)
	return offset
}

func (out *output) writeHeaders(notes *chunk) {
	var headers []elf.Prog64
	add := func(p elf.ProgHeader) {
		headers = append(headers, elf.Prog64{
			Type: uint32(p.Type), Flags: uint32(p.Flags), Off: p.Off, Vaddr: p.Vaddr, Paddr: p.Vaddr,
			Filesz: p.Filesz, Memsz: p.Memsz, Align: p.Align,
		})
	}
	for _, seg := range out.segments {
		add(seg.ProgHeader)
	}
	if size := uint64(len(notes.bytes)); size > 0 {
		add(elf.ProgHeader{Type: elf.PT_NOTE, Flags: elf.PF_R, Off: notes.offset, Vaddr: notes.addr, Filesz: size, Memsz: size, Align: 4})
	}
	add(elf.ProgHeader{Type: elf.PT_GNU_STACK, Flags: elf.PF_R | elf.PF_W, Align: 8})
	out.header.Phnum = uint16(len(headers))
	copy(out.bytes, encode(out.header))
	copy(out.bytes[elfHeaderSize:], encode(headers))
}

// encode returns the bytes of ELF structures, for which encoding cannot fail.
func encode(structures any) []byte {
	bytes, _ := binary.Append(nil, binary.LittleEndian, structures)
	return bytes
}
