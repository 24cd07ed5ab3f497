// Where everything goes in the packed file.
//
// Code and data keep their addresses, and the kernel maps a segment only if its offset
// equals its address modulo the page size. So the file has gaps, and the tables go in those
// first and at the end of the file after that. To make any offset readable, a window maps
// the whole file: the first segment, stretched over the addresses that the pclntab vacated.
// If those do not suffice, the window is a segment of its own above the variables.

package pack

import (
	"cmp"
	"debug/elf"
	"errors"
	"slices"
	"strings"

	"github.com/mote/mote/internal/linked"
)

const (
	pageSize = 4096

	// headerRoom holds the ELF header and six program headers, rounded up for the code's alignment.
	headerRoom  = 0x1c0
	maxSegments = 3
	textAddr    = 0x400000 + headerRoom

	sectionAlign = 8

	// readAhead is how far package table may load beyond a table's end.
	readAhead = 8
)

// A segment is a run of sections that keep their distances in the file.
type segment struct {
	elf.ProgHeader
	sections []*elf.Section
}

// A gap is a range of file offsets that is free.
type gap struct{ start, end uint64 }

type layout struct {
	segments    []*segment
	size        uint64
	headersEnd  uint64
	tablesStart uint64 // 0 if the tables are spread over the file
}

// isDropped reports whether a section of the linker's has no segment, unless the binary is for debugging.
func isDropped(b *linked.Binary, s *elf.Section) bool {
	switch s.Name {
	case ".gopclntab", ".typelink", ".itablink": // our tables stand in for these
		return true
	case buildInfoSection: // it becomes a chunk
		return true
	case ".go.fipsinfo", ".go.module": // if the first is needed, the second is a gap
		return !slices.ContainsFunc(b.Funcs, checksFIPSModule)
	}
	return false
}

// With GOFIPS140, the module's version is part of its packages' paths.
func checksFIPSModule(f linked.Func) bool {
	return strings.HasPrefix(f.Name, "crypto/internal/fips140/") && strings.HasSuffix(f.Name, "/check.init.0")
}

func roundUp(n, unit uint64) uint64 { return (n + unit - 1) / unit * unit }

// layOut gives every kept section and every chunk its place.
func layOut(b *linked.Binary, chunks []*chunk, debug bool) (*layout, error) {
	l := &layout{segments: groupSections(b, debug)}
	if err := l.check(); err != nil {
		return nil, err
	}
	const otherHeaders = 3 // the window, the notes and the stack
	l.headersEnd = uint64(elfHeaderSize + programHeaderSize*(len(l.segments)+otherHeaders))
	gaps := l.placeSegments(b, l.fileOrder(b, debug))
	if debug { // tools such as strip keep only what lies in a section
		gaps, l.size = nil, roundUp(l.size, sectionAlign)
		l.tablesStart = l.size
	} else if module, ok := b.Symbol("runtime.firstmoduledata"); ok { // only debuggers read it
		if offset, ok := l.offsetOf(module.Value, module.Size); ok {
			gaps = append(gaps, gap{offset, offset + module.Size})
		}
	}
	l.placeChunks(chunks, gaps)
	window := l.openWindow()
	for _, c := range chunks {
		c.addr = window + c.offset
	}
	return l, nil
}

// groupSections starts a segment where sections turn writable or some were dropped.
// Code and constants share the first, which saves every launch a mapping and a page fault.
func groupSections(b *linked.Binary, debug bool) (segments []*segment) {
	var current *segment
	for _, s := range b.Loaded {
		if !debug && isDropped(b, s) {
			current = nil
			continue
		}
		flags := elf.PF_R
		if s.Flags&elf.SHF_WRITE != 0 {
			flags |= elf.PF_W
		} else if s.Flags&elf.SHF_EXECINSTR != 0 {
			flags |= elf.PF_X
		}
		if current == nil || (current.Flags^flags)&elf.PF_W != 0 {
			current = &segment{ProgHeader: elf.ProgHeader{Type: elf.PT_LOAD, Flags: flags, Vaddr: s.Addr, Align: pageSize}}
			segments = append(segments, current)
		}
		current.sections = append(current.sections, s)
		current.Memsz = s.Addr + s.Size - current.Vaddr
		if s.Type != elf.SHT_NOBITS {
			current.Filesz = current.Memsz
		}
	}
	return segments
}

// check refuses sections that are not arranged as the linker does under LinkFlags.
func (l *layout) check() error {
	unexpected := errors.New("its sections are not laid out as the packer's linker flags ask")
	if len(l.segments) < 2 || len(l.segments) > maxSegments || l.segments[0].Vaddr%pageSize < headerRoom {
		return unexpected
	}
	var end uint64
	for _, seg := range l.segments {
		if seg.Vaddr/pageSize*pageSize < end {
			return unexpected
		}
		end = seg.Vaddr
		for _, s := range seg.sections {
			if s.Type != elf.SHT_NOBITS && s.Addr-end > 2*pageSize {
				return unexpected
			}
			end = s.Addr + s.Size
		}
	}
	return nil
}

// fileOrder puts the last two of three segments either way round, whichever ends sooner.
func (l *layout) fileOrder(b *linked.Binary, debug bool) []*segment {
	if debug || len(l.segments) != maxSegments {
		return l.segments
	}
	end := func(order []*segment) uint64 {
		l.placeSegments(b, order)
		return l.size
	}
	if swapped := []*segment{l.segments[0], l.segments[2], l.segments[1]}; end(swapped) < end(l.segments) {
		return swapped
	}
	return l.segments
}

// placeSegments puts each segment as early as it can go, and returns the gaps.
func (l *layout) placeSegments(b *linked.Binary, order []*segment) (gaps []gap) {
	l.size = l.headersEnd
	for _, seg := range order {
		seg.Off = l.size + (seg.Vaddr-l.size)%pageSize
		for _, s := range seg.sections {
			if size := uint64(len(b.Contents(s))); size > 0 {
				offset := seg.Off + s.Addr - seg.Vaddr
				gaps = append(gaps, gap{l.size, offset})
				l.size = offset + size
			}
		}
	}
	return gaps
}

// offsetOf returns the file offset of size bytes at an address, if they are in the file.
func (l *layout) offsetOf(addr, size uint64) (uint64, bool) {
	for _, seg := range l.segments {
		if into := addr - seg.Vaddr; into < seg.Filesz && size <= seg.Filesz-into {
			return seg.Off + into, true
		}
	}
	return 0, false
}

// placeChunks puts each chunk, largest first, in the smallest gap that holds it. The rest follow the segments in their own order.
func (l *layout) placeChunks(chunks []*chunk, gaps []gap) {
	bySize := func(a, b *chunk) int { return cmp.Compare(len(b.bytes), len(a.bytes)) }
	for _, c := range slices.SortedStableFunc(slices.Values(chunks), bySize) {
		var best *gap
		for i, g := range gaps {
			fits := roundUp(g.start, c.align)+uint64(len(c.bytes)) <= g.end
			if fits && (best == nil || g.end-g.start < best.end-best.start) {
				best = &gaps[i]
			}
		}
		if best != nil {
			c.offset = roundUp(best.start, c.align)
			best.start = c.offset + uint64(len(c.bytes))
		}
	}
	for _, c := range chunks {
		if c.offset == 0 {
			c.offset = roundUp(l.size, c.align)
			l.size = c.offset + uint64(len(c.bytes))
		}
	}
	if roundUp(l.size, pageSize)-l.size < readAhead {
		l.size += readAhead
	}
}

// openWindow maps the tables, and returns what to add to an offset to get its address.
func (l *layout) openWindow() uint64 {
	first, last := l.segments[0], l.segments[len(l.segments)-1]
	first.Vaddr, first.Filesz, first.Off = first.Vaddr-first.Off, first.Filesz+first.Off, 0
	first.Memsz = first.Filesz
	if roundUp(first.Vaddr+l.size, pageSize) <= l.segments[1].Vaddr {
		first.Filesz, first.Memsz = l.size, l.size
		return first.Vaddr
	}
	size := l.size - l.tablesStart
	window := elf.ProgHeader{Type: elf.PT_LOAD, Flags: elf.PF_R, Off: l.tablesStart, Filesz: size, Memsz: size, Align: pageSize}
	window.Vaddr = roundUp(last.Vaddr+last.Memsz, pageSize) + window.Off%pageSize
	l.segments = append(l.segments, &segment{ProgHeader: window})
	return window.Vaddr - window.Off
}
