package launch

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"os"
)

// exitAtOnce is the floor's whole text.
var exitAtOnce = []byte{
	0xb8, 231, 0, 0, 0, // MOVL $SYS_exit_group, AX
	0x31, 0xff, // XORL DI, DI
	0x0f, 0x05, // SYSCALL
}

// WriteFloor writes an executable that does nothing, so that all its cost is the kernel's.
func WriteFloor(path string) error {
	const base, pageSize = 0x400000, 4096
	headerSize, segmentSize := binary.Size(elf.Header64{}), binary.Size(elf.Prog64{})
	textStart := uint64(headerSize + segmentSize)
	size := textStart + uint64(len(exitAtOnce))

	header := elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT),
		Entry: base + textStart, Ehsize: uint16(headerSize),
		Phoff: uint64(headerSize), Phentsize: uint16(segmentSize), Phnum: 1,
	}
	copy(header.Ident[:], elf.ELFMAG)
	header.Ident[elf.EI_CLASS] = byte(elf.ELFCLASS64)
	header.Ident[elf.EI_DATA] = byte(elf.ELFDATA2LSB)
	header.Ident[elf.EI_VERSION] = byte(elf.EV_CURRENT)
	segment := elf.Prog64{
		Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X),
		Vaddr: base, Filesz: size, Memsz: size, Align: pageSize,
	}

	var file bytes.Buffer
	for _, part := range []any{header, segment, exitAtOnce} {
		if err := binary.Write(&file, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	return os.WriteFile(path, file.Bytes(), 0o777)
}
