// Package linked reads an executable that was built with -debug: its symbols, and its functions from the pclntab.
// Every version of mote has written those alike, so it reads the files of older ones too.
//
// Parse decodes and checks everything at once, so that users of a Binary need no
// error handling, and a damaged file cannot make them fail or loop.
package linked

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/pclntab"
)

// A Binary is a parsed executable.
type Binary struct {
	ELF     *elf.File
	Symbols []elf.Symbol // in order of address
	Funcs   []funcs.Func // in order of address
	Inits   []uint64     // the functions that run before main, in order
	BuildID uint64       // what the program prints when it crashes, if it is stripped

	file   []byte
	loaded []*elf.Section // those with an address and contents
	byName map[string]elf.Symbol
}

var errNoSymbols = errors.New("it has no symbol table")

// Open reads the executable at path.
func Open(path string) (*Binary, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b, err := Parse(file)
	if errors.Is(err, errNoSymbols) {
		return nil, fmt.Errorf("%s has no symbols; repeat its build with -debug added", path)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

// Parse reads an executable. The Binary refers to file, which must not change.
func Parse(file []byte) (*Binary, error) {
	if !bytes.HasPrefix(file, []byte(elf.ELFMAG)) {
		return nil, errors.New("not an ELF file")
	}
	f, err := elf.NewFile(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("truncated or damaged ELF file: %w", err)
	}
	if f.Class != elf.ELFCLASS64 || f.Machine != elf.EM_X86_64 || f.Data != elf.ELFDATA2LSB {
		return nil, fmt.Errorf("it is for %v, not for amd64", f.Machine)
	}
	b := &Binary{file: file, ELF: f}
	for _, step := range []func() error{b.readSections, b.readSymbols, b.readTables, b.readFuncs} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *Binary) readSections() error {
	for _, s := range b.ELF.Sections {
		if s.Type == elf.SHT_NOBITS {
			continue
		}
		if size := uint64(len(b.file)); s.Offset > size || s.FileSize > size-s.Offset {
			return fmt.Errorf("truncated or damaged ELF file: section %q lies beyond its end", s.Name)
		}
		if s.Flags&elf.SHF_ALLOC != 0 {
			b.loaded = append(b.loaded, s)
		}
	}
	return nil
}

func (b *Binary) readSymbols() (err error) {
	b.Symbols, err = b.ELF.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		return errNoSymbols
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

// readTables reads two variables of package table. That for the initialisers holds their list's address and length.
func (b *Binary) readTables() error {
	id, list := b.From(b.byName[known.TableVariable+known.BuildID].Value), b.From(b.byName[known.TableVariable+known.InitTasks].Value)
	if len(id) < 8 || len(list) < 8 {
		return errors.New("it was not built by mote")
	}
	le := binary.LittleEndian
	tasks, count := b.From(uint64(le.Uint32(list))), int(le.Uint32(list[4:]))
	for i := range min(count, len(tasks)/8) {
		b.Inits = append(b.Inits, le.Uint64(tasks[8*i:]))
	}
	b.BuildID = le.Uint64(id)
	return nil
}

func (b *Binary) readFuncs() (err error) {
	address := func(name string) uint64 { return b.byName[name].Value }
	b.Funcs, err = pclntab.Read(b.From, pclntab.Addresses{
		Table: address(known.Pclntab.Start), FuncData: address(known.FuncData),
		Code: address(known.Code.Start), Constants: address(known.Constants.Start),
	})
	return err
}

// Symbol finds a symbol by name.
func (b *Binary) Symbol(name string) (elf.Symbol, bool) {
	s, ok := b.byName[name]
	return s, ok
}

// From returns the bytes from an address to the end of its section, or nil if the file has none there.
func (b *Binary) From(addr uint64) []byte {
	for _, s := range b.loaded {
		if addr-s.Addr < s.FileSize {
			end := s.Offset + s.FileSize
			return b.file[s.Offset+addr-s.Addr : end : end]
		}
	}
	return nil
}

// FuncAt returns the function that holds an address, or nil.
func (b *Binary) FuncAt(pc uint64) *funcs.Func {
	i, found := slices.BinarySearchFunc(b.Funcs, pc, func(f funcs.Func, pc uint64) int { return cmp.Compare(f.Entry, pc) })
	if !found {
		i--
	}
	if i < 0 || pc-b.Funcs[i].Entry >= uint64(len(b.Funcs[i].Code)) {
		return nil
	}
	return &b.Funcs[i]
}
