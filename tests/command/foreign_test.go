package command

import (
	"debug/elf"
	"encoding/binary"
	"testing"
)

// foreignObject returns an ELF object that defines a symbol.
func foreignObject(t *testing.T, symbol string) string {
	const headerSize, sectionSize, symbolSize = 64, 64, 24
	const symbolsAt = headerSize + 3*sectionSize
	names := "\x00" + symbol + "\x00"
	object, err := binary.Append(nil, binary.LittleEndian, struct {
		elf.Header64
		Sections [3]elf.Section64
		Symbols  [2]elf.Sym64
	}{
		Header64: elf.Header64{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_REL), Machine: uint16(elf.EM_X86_64), Version: 1,
			Shoff: headerSize, Ehsize: headerSize, Shentsize: sectionSize, Shnum: 3, Shstrndx: 1,
		},
		Sections: [3]elf.Section64{
			1: {Type: uint32(elf.SHT_STRTAB), Off: symbolsAt + 2*symbolSize, Size: uint64(len(names))},
			2: {Type: uint32(elf.SHT_SYMTAB), Off: symbolsAt, Size: 2 * symbolSize, Link: 1, Entsize: symbolSize},
		},
		Symbols: [2]elf.Sym64{1: {Name: 1, Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: 1}},
	})
	check(t, err)
	return string(object) + names
}

func TestUnusedForeignObjects(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"extra.syso": foreignObject(t, "unused"), "icon.syso": "\x64\x86 for Windows"})
	p.mote("build")
	p.wantHello("app")
}

func TestUsedForeignObject(t *testing.T) {
	t.Parallel()
	newProject(t, files{
		"main.go": "package main\n\nfunc f()\n\nfunc main() { f() }\n",
		"f.s":     "TEXT ·f(SB), 0, $0\n\tJMP inC(SB)\n", "extra.syso": foreignObject(t, "inC"),
	}).refused("package main needs inC from extra.syso, but mote links no .syso file", "build")
}
