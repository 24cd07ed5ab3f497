// The ELF file around the image.
//
// The kernel reads only the program headers, which list the segments. Every other tool goes by
// sections, and strip and objcopy keep only what lies in one. So each byte that is loaded has a section.

package link

import (
	"bufio"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	elfHeaderSize, programHeaderSize, sectionHeaderSize = 64, 56, 64

	programHeaders = 4
	headersSize    = elfHeaderSize + programHeaders*programHeaderSize
	noteAlign      = 4
)

// An elfFile is the output.
type elfFile struct {
	pieces [][]byte // that follow the constants, in order
	size   uint64

	sections []section
}

type section struct {
	name string
	elf.Section64
	bytes []byte // of one that is not loaded
}

// add appends a piece, and returns its offset.
func (f *elfFile) add(piece []byte, align uint64) uint64 {
	offset := roundUp(f.size, align)
	f.pieces, f.size = append(f.pieces, make([]byte, offset-f.size), piece), offset+uint64(len(piece))
	return offset
}

// writeCode writes the greater part of the file, which is final before the tables are.
func (l *linker) writeCode() error {
	_, err := l.out.WriteAt(l.executable.bytes, int64(l.executable.offset))
	return err
}

// writeRest leaves a hole between the segments, if they do not meet.
func (l *linker) writeRest() error {
	if _, err := l.out.WriteAt(l.writable.bytes, 0); err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(io.NewOffsetWriter(l.out, int64(l.codeAndConstantsEnd())), 1<<16)
	for _, piece := range l.file.pieces {
		buffered.Write(piece) // an error stays, for Flush
	}
	return buffered.Flush()
}

// codeAndConstantsEnd is an offset in the file.
func (l *linker) codeAndConstantsEnd() uint64 {
	return l.executable.offset + uint64(len(l.executable.bytes))
}

// encode returns the bytes of ELF structures, for which encoding cannot fail.
func encode(structures any) []byte {
	bytes, _ := binary.Append(nil, le, structures)
	return bytes
}

func note(owner string, kind uint32, contents []byte) []byte {
	if len(contents) == 0 {
		return nil
	}
	header := encode([]uint32{uint32(len(owner)), uint32(len(contents)), kind})
	return slices.Concat(header, []byte(owner), contents, make([]byte, -len(contents)&(noteAlign-1)))
}

// goNote holds the ID by which the go command sees that an output is up to date.
func goNote(id string) []byte {
	const goBuildID = 4
	return note("Go\x00\x00", goBuildID, []byte(id))
}

// gnuNote holds the ID by which perf, gdb and packaging tools know the file. The setting is that of -B.
func gnuNote(setting, goID string) ([]byte, error) {
	const gnuBuildID, usualSize, maxSize = 3, 20, 32
	switch digits, isNumber := strings.CutPrefix(setting, "0x"); {
	case setting == "none", setting == "" && goID == "":
		return nil, nil
	case setting == "gobuildid" && goID == "":
		return nil, errors.New("-ldflags: -B gobuildid needs a Go build ID, which -buildid= has removed")
	case setting == "gobuildid", setting == "":
		sum := sha256.Sum256([]byte(goID))
		return note("GNU\x00", gnuBuildID, sum[:usualSize]), nil
	default:
		id, err := hex.DecodeString(digits)
		if !isNumber || err != nil || len(id) > maxSize {
			return nil, fmt.Errorf("-ldflags: -B takes gobuildid, none, or 0x and up to %d pairs of hexadecimal digits, not %q", maxSize, setting)
		}
		return note("GNU\x00", gnuBuildID, id), nil
	}
}

// loadedSections returns the sections of the image, after the empty one with which every list starts.
func (l *linker) loadedSections() []section {
	const read, write, execute = elf.SHF_ALLOC, elf.SHF_WRITE, elf.SHF_EXECINSTR
	sections := []section{{}}
	add := func(name string, kind elf.SectionType, flags elf.SectionFlag, start, end, align uint64) {
		if in := l.segmentOf(start); end > start {
			sections = append(sections, section{name: name, Section64: elf.Section64{
				Type: uint32(kind), Flags: uint64(flags), Addr: start, Off: in.offset + start - in.addr, Size: end - start, Addralign: align,
			}})
		}
	}
	notes := l.writable.addr + headersSize
	between := notes + uint64(len(l.goNote))
	add(".note.go.buildid", elf.SHT_NOTE, read, notes, between, noteAlign)
	add(".note.gnu.build-id", elf.SHT_NOTE, read, between, l.variablesStart, noteAlign)
	add(".data", elf.SHT_PROGBITS, read|write, l.variablesStart, l.fileVariablesEnd, 1)
	add(".bss", elf.SHT_NOBITS, read|write, l.fileVariablesEnd, l.variablesEnd, 1)
	add(".text", elf.SHT_PROGBITS, read|execute, l.executable.addr, l.codeEnd, 1)
	add(".go.buildinfo", elf.SHT_PROGBITS, read, l.buildInfo.Addr, l.constantsStart, buildInfoAlign)
	add(".rodata", elf.SHT_PROGBITS, read, l.constantsStart, l.tablesEnd(), 1)
	add(".gopclntab", elf.SHT_PROGBITS, read, l.debug.start, l.debug.start+uint64(len(l.debug.loaded)), debugAlign)
	return sections
}

func (l *linker) addHeaders() error {
	f := &l.file
	f.size = l.codeAndConstantsEnd()
	for _, part := range l.tables.Parts {
		f.add(part.Bytes, 1)
	}
	if l.Debug {
		f.add(l.debug.loaded, debugAlign)
	}
	imageEnd := f.size

	const nameTable = ".shstrtab"
	f.sections = slices.Concat(l.loadedSections(), l.debug.sections, []section{{name: nameTable, Section64: elf.Section64{Type: uint32(elf.SHT_STRTAB), Addralign: 1}}})
	var names []byte
	for i, s := range f.sections {
		f.sections[i].Name, names = uint32(len(names)), append(append(names, s.name...), 0)
	}
	f.sections[len(f.sections)-1].bytes = names
	var headers []elf.Section64
	for _, s := range f.sections {
		if s.bytes != nil {
			s.Off, s.Size = f.add(s.bytes, s.Addralign), uint64(len(s.bytes))
		}
		headers = append(headers, s.Section64)
	}
	header := elf.Header64{
		Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_EXEC), Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT), Entry: l.entry.Addr, Ehsize: elfHeaderSize,
		Phoff: elfHeaderSize, Phentsize: programHeaderSize, Phnum: programHeaders,
		Shoff: f.add(encode(headers), 8), Shentsize: sectionHeaderSize, Shnum: uint16(len(headers)), Shstrndx: uint16(len(headers) - 1),
	}
	copy(l.writable.bytes, slices.Concat(encode(header), encode(l.programHeaders(imageEnd)), l.goNote, l.gnuNote))
	return nil
}

func (l *linker) programHeaders(imageEnd uint64) (headers [programHeaders]elf.Prog64) {
	header := func(kind elf.ProgType, flags elf.ProgFlag, offset, addr, fileSize, size, align uint64) elf.Prog64 {
		return elf.Prog64{Type: uint32(kind), Flags: uint32(flags), Off: offset, Vaddr: addr, Paddr: addr, Filesz: fileSize, Memsz: size, Align: align}
	}
	w, x, notesSize := l.writable, l.executable, uint64(len(l.goNote)+len(l.gnuNote))
	headers[0] = header(elf.PT_LOAD, elf.PF_R|elf.PF_W, 0, w.addr, uint64(len(w.bytes)), l.variablesEnd-w.addr, pageSize)
	headers[1] = header(elf.PT_LOAD, elf.PF_R|elf.PF_X, x.offset, x.addr, imageEnd-x.offset, imageEnd-x.offset, pageSize)
	headers[2] = header(elf.PT_GNU_STACK, elf.PF_R|elf.PF_W, 0, 0, 0, 0, 8)
	if notesSize > 0 {
		headers[3] = header(elf.PT_NOTE, elf.PF_R, headersSize, w.addr+headersSize, notesSize, notesSize, noteAlign)
	}
	return headers
}
