package command

import (
	"debug/elf"
	"encoding/binary"
	"testing"
)

// The pruner cannot read a .syso file, so such a program is linked whole, with every gate open.
func TestProgramWithForeignObject(t *testing.T) {
	t.Parallel()
	const headerSize, sectionSize, symbolSize = 64, 64, 24
	const namesAt = headerSize + 3*sectionSize
	object, err := binary.Append(nil, binary.LittleEndian, struct {
		elf.Header64
		Sections [3]elf.Section64
		Rest     [symbolSize]byte // an empty name, and the null symbol
	}{
		Header64: elf.Header64{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_REL), Machine: uint16(elf.EM_X86_64), Version: 1,
			Shoff: headerSize, Ehsize: headerSize, Shentsize: sectionSize, Shnum: 3, Shstrndx: 1,
		},
		Sections: [3]elf.Section64{
			1: {Type: uint32(elf.SHT_STRTAB), Off: namesAt, Size: 1},
			2: {Type: uint32(elf.SHT_SYMTAB), Off: namesAt, Size: symbolSize, Link: 1, Entsize: symbolSize},
		},
	})
	check(t, err)
	p := newProject(t, files{"main.go": hello, "extra.syso": string(object)})
	p.mote("build")
	p.wantHello("app")
}
