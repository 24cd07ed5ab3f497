// Accounting for every byte of a packed file.

package pack

import (
	"debug/elf"
	"strings"

	"github.com/mote/mote/runtime/goroutine/table"
)

// A Use is what some bytes of a packed file are for.
type Use struct {
	Section string // the linker's section, or "tables", "headers", "padding" or "debug"
	Symbol  string // in parentheses if it is a description
}

// Account takes a binary that was packed with Debug, and returns the number of bytes for each
// use in the same binary packed with opts. They add up to that file's size.
func Account(debugTwin []byte, opts Options) (map[Use]int, error) {
	image, err := packImage(debugTwin, opts)
	if err != nil {
		return nil, err
	}
	return image.account(), nil
}

func (image *image) account() map[Use]int {
	// Each byte goes to the last use that claims it.
	uses := []Use{{"padding", "(gaps between segments)"}}
	owners := make([]int32, len(image.bytes))
	claim := func(offset, size uint64, use Use) {
		for i := range size {
			owners[offset+i] = int32(len(uses))
		}
		uses = append(uses, use)
	}

	claim(0, image.layout.headersEnd, Use{"headers", "(ELF headers)"})
	claim(image.layout.size, uint64(len(image.bytes))-image.layout.size, Use{"debug", "(symbols and DWARF)"})
	for _, seg := range image.layout.segments {
		for _, s := range seg.sections {
			image.eachSymbol(s, func(addr, size uint64, name string) {
				claim(seg.Off+addr-seg.Vaddr, size, Use{s.Name, name})
			})
		}
	}
	for _, c := range image.tables.chunks {
		claim(c.offset, uint64(len(c.bytes)), Use{"tables", "(" + c.name + ")"})
	}
	var offset uint64
	for i, record := range image.tables.funcs.records {
		if i/table.GroupSize >= len(image.tables.groups) {
			break
		} else if i%table.GroupSize == 0 {
			offset = image.tables.groups[i/table.GroupSize].offset
		}
		claim(offset, uint64(len(record)), Use{"tables", image.input.Funcs[i].Name})
		offset += uint64(len(record))
	}

	sizes := map[Use]int{}
	counts := make([]int, len(uses))
	for _, owner := range owners {
		counts[owner]++
	}
	for i, n := range counts {
		if n > 0 {
			sizes[uses[i]] += n
		}
	}
	return sizes
}

// eachSymbol covers a section's bytes in the file with names; later ones override earlier ones.
// The linker lists types, strings and the like only by where each kind starts.
func (image *image) eachSymbol(s *elf.Section, visit func(addr, size uint64, name string)) {
	end := s.Addr + uint64(len(image.input.Contents(s)))
	if s.Flags&elf.SHF_EXECINSTR != 0 {
		visit(s.Addr, end-s.Addr, "(alignment)")
		for _, f := range image.input.Funcs {
			if f.Entry >= s.Addr && f.Entry < end {
				visit(f.Entry, uint64(len(f.Code)), f.Name)
			}
		}
		return
	}
	const unnamed = "(unnamed values and alignment)"
	next, kind := s.Addr, unnamed
	for _, symbol := range image.input.Symbols {
		if symbol.Value < next || symbol.Value >= end {
			continue
		}
		visit(next, symbol.Value-next, kind)
		next = min(symbol.Value+symbol.Size, end)
		if symbol.Size > 0 {
			visit(symbol.Value, next-symbol.Value, symbol.Name)
			kind = unnamed
		} else if strings.Contains(symbol.Name, ":") || strings.HasSuffix(symbol.Name, "*") {
			kind = symbol.Name
		}
	}
	visit(next, end-next, kind)
}
