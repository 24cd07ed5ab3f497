// Package linked reads an executable as Go's linker wrote it for linux/amd64:
// its sections and symbols, its pclntab, and the rest of its moduledata.
//
// Parse decodes and checks everything at once, so that users of a Binary need no
// error handling, and a damaged file cannot make them fail or loop.
package linked

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Binary is a parsed executable.
type Binary struct {
	File    []byte
	ELF     *elf.File
	Loaded  []*elf.Section // those with an address and a size, in order of address
	Symbols []elf.Symbol   // in order of address
	Funcs   []Func         // in order of address; each ends where the next starts
	Module

	byName map[string]elf.Symbol
}

// PackedSection holds the packer's tables in a binary for debugging. It is not among the Loaded.
const PackedSection = ".mote.tables"

// ErrNoSymbols is Parse's error for an executable without a symbol table.
var ErrNoSymbols = errors.New("it has no symbol table")

// Parse reads an executable. The Binary refers to file, which must not change.
func Parse(file []byte) (*Binary, error) {
	if !bytes.HasPrefix(file, []byte(elf.ELFMAG)) {
		return nil, errors.New("not an ELF file")
	}
	f, err := elf.NewFile(bytes.NewReader(withoutProgramHeaders(file)))
	if err != nil {
		return nil, fmt.Errorf("truncated or damaged ELF file: %w", err)
	}
	if f.Class != elf.ELFCLASS64 || f.Machine != elf.EM_X86_64 || f.Data != elf.ELFDATA2LSB {
		return nil, fmt.Errorf("it is for %v, not for amd64", f.Machine)
	}
	if f.Type != elf.ET_EXEC || f.SectionByType(elf.SHT_DYNAMIC) != nil {
		return nil, errors.New("not a static executable at a fixed address")
	}
	b := &Binary{File: file, ELF: f}
	for _, step := range []func() error{b.readSections, b.readSymbols, b.readFuncs, b.readModule} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// withoutProgramHeaders returns a copy of an ELF file that claims to have none. When the
// code does not start on a page the linker gets them wrong, though its sections are right.
func withoutProgramHeaders(file []byte) []byte {
	const countField = 56
	file = bytes.Clone(file)
	if len(file) >= countField+2 {
		clear(file[countField:][:2])
	}
	return file
}

func (b *Binary) readSections() error {
	for _, s := range b.ELF.Sections {
		size := uint64(len(b.File))
		if s.Type != elf.SHT_NOBITS && (s.Offset > size || s.FileSize > size-s.Offset) {
			return fmt.Errorf("truncated or damaged ELF file: section %q lies beyond its end", s.Name)
		}
		if s.Flags&elf.SHF_ALLOC == 0 || s.Size == 0 || s.Type == elf.SHT_NOTE || s.Name == PackedSection {
			continue
		}
		if s.Addr > math.MaxInt32 || s.Size > math.MaxInt32-s.Addr {
			return fmt.Errorf("section %q lies above 2 GB", s.Name)
		}
		if n := len(b.Loaded); n > 0 && s.Addr < b.Loaded[n-1].Addr+b.Loaded[n-1].Size {
			return fmt.Errorf("damaged ELF file: section %q is out of order", s.Name)
		}
		b.Loaded = append(b.Loaded, s)
	}
	return nil
}

func (b *Binary) readSymbols() (err error) {
	b.Symbols, err = b.ELF.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		return ErrNoSymbols
	} else if err != nil {
		return fmt.Errorf("damaged symbol table: %w", err)
	}
	slices.SortStableFunc(b.Symbols, func(x, y elf.Symbol) int { return cmp.Compare(x.Value, y.Value) })
	b.byName = make(map[string]elf.Symbol, len(b.Symbols))
	for _, s := range b.Symbols {
		b.byName[s.Name] = s
	}
	return nil
}

// Symbol finds a symbol by name.
func (b *Binary) Symbol(name string) (elf.Symbol, bool) {
	s, ok := b.byName[name]
	return s, ok
}

// symbolSize returns the size of the largest symbol at an address.
func (b *Binary) symbolSize(addr uint64) (size int) {
	i, _ := slices.BinarySearchFunc(b.Symbols, addr, func(s elf.Symbol, addr uint64) int { return cmp.Compare(s.Value, addr) })
	for ; i < len(b.Symbols) && b.Symbols[i].Value == addr; i++ {
		size = max(size, int(b.Symbols[i].Size))
	}
	return size
}

// Contents returns a section's bytes as they are in the file.
func (b *Binary) Contents(s *elf.Section) []byte {
	if s.Type == elf.SHT_NOBITS {
		return nil
	}
	return b.File[s.Offset:][:s.FileSize]
}

// From returns the bytes from an address to the end of its section, or nil if the file has none there.
func (b *Binary) From(addr uint64) []byte {
	for _, s := range b.Loaded {
		if data := b.Contents(s); addr-s.Addr < uint64(len(data)) {
			return data[addr-s.Addr:]
		}
	}
	return nil
}
