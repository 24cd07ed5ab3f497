// Giving each symbol its address.
//
// There are two segments, which follow each other in the file without a gap:
//
//	writable:    ELF headers, notes, variables with values, and in memory only those that start as zero
//	executable:  code, build information, constants, tables, and with -debug a pclntab
//
// The variables come first so that all which depends on -strip and -debug comes last, and moves nothing else.
// Code and constants share a segment because each mapping costs a launch a page fault.

package link

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/internal/link/x86"
)

const (
	pageSize   = 4096
	windowSize = 64 << 10 // on a page fault, the kernel maps the aligned window around it, if that is cached
	imageBase  = 0x400000
	addressEnd = 1 << 31 // code reaches everything with a signed distance of 32 bits
)

// A segment is a part of the file that the kernel maps to an address.
type segment struct {
	addr, offset uint64
	bytes        []byte
}

type layout struct {
	variables, code, constants []*object.Symbol // each in order of address

	writable, executable segment

	variablesStart, fileVariablesEnd, variablesEnd uint64
	codeEnd, constantsStart, constantsEnd          uint64
}

// rangeOf returns the range in which a symbol belongs.
func rangeOf(s *object.Symbol) *known.Range {
	choose := func(plain, fips, zero *known.Range) *known.Range {
		if s.Is(object.FIPS) {
			return fips
		} else if len(s.Data) == 0 && len(s.Relocs()) == 0 {
			return zero
		}
		return plain
	}
	switch s.Kind {
	case object.Code:
		return choose(&known.Code, &known.FIPSCode, &known.Code)
	case object.Constant:
		return choose(&known.Constants, &known.FIPSConstants, &known.Constants)
	case object.Scalars:
		if 0 < s.Size && s.Size <= smallVariable {
			return choose(&known.Pointers, &known.FIPSScalars, &known.ZeroPointers)
		}
		return choose(&known.Scalars, &known.FIPSScalars, &known.ZeroScalars)
	case object.Pointers:
		return choose(&known.Pointers, &known.FIPSPointers, &known.ZeroPointers)
	case object.CoverageCounters:
		return &known.CoverageCounters
	case object.FuzzCounters:
		return &known.FuzzCounters
	}
	return nil
}

// alignment is the compiler's if it gave one. Otherwise assembly may count on Go's rule, which goes by size.
func (l *linker) alignment(s *object.Symbol) int {
	const word, widest = 8, 32
	bySize := 1 << (bits.Len(uint(max(s.Size, 1))) - 1)
	switch {
	case s.Kind == object.Code:
		return max(s.Align, l.funcAlign)
	case s.Kind != object.Constant && s.Size >= pageSize && len(s.Data) == 0: // the padding is free, and may spare it a page
		return max(s.Align, pageSize)
	case s.Align != 0:
		return s.Align
	case s.Kind == object.Constant && !s.Def.File.IsAssembly():
		return min(bySize, word)
	case isLiteral(s), s.Kind == object.Pointers && !s.Def.File.IsAssembly():
		return min(max(s.Size&-s.Size, 1), widest) // which suits any type of that size, and any vectors that it is made of
	}
	return min(bySize, widest)
}

// isLiteral reports whether the compiler made a variable to hold the value of a composite literal.
func isLiteral(s *object.Symbol) bool { return strings.Contains(s.Name, "..stmp_") }

// smallVariable is the size up to which variables share their pages, whether or not they have pointers.
const smallVariable = 1024

// order decides the order within a range. Among equals it stays that of the packages, imports first.
//
// What a launch touches gathers at two places: where the variables with values meet those without, and where the
// code meets the constants. So those with values, and the code, go from cold to hot, and the others from hot to cold.
func order(r *known.Range, symbols []*object.Symbol) {
	switch r {
	case &known.CoverageCounters, &known.FuzzCounters, &known.FIPSCode:
	case &known.Code:
		sortByKey(symbols, func(s *object.Symbol) int { return int(s.Heat) })
	case &known.Constants, &known.FIPSConstants: // then by alignment, for the least padding
		sortByKey(symbols, func(s *object.Symbol) int { return -(int(s.Heat)<<32 + s.Align) })
	case &known.Pointers:
		sortByKey(symbols, func(s *object.Symbol) int { return -variableRank(s) })
	default:
		sortByKey(symbols, variableRank)
	}
}

// variableRank puts the small ones first, as a large one costs its own page faults wherever it is.
// Literals come in between: they are many, and seldom written to.
func variableRank(s *object.Symbol) int {
	switch {
	case s.Size > smallVariable:
		return s.Size
	case isLiteral(s):
		return s.Align // for the least padding
	}
	return s.Size - int(s.Heat+1)<<32
}

// sortByKey is a stable sort for few distinct keys.
func sortByKey(symbols []*object.Symbol, key func(*object.Symbol) int) {
	byKey := map[int][]*object.Symbol{}
	for _, s := range symbols {
		k := key(s)
		byKey[k] = append(byKey[k], s)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		symbols = symbols[copy(symbols, byKey[k]):]
	}
}

func roundUp(n, unit uint64) uint64 { return (n + unit - 1) &^ (unit - 1) }

// A placer hands out addresses.
type placer struct {
	*linker
	members map[*known.Range][]*object.Symbol
	next    uint64
}

// place appends the symbols of the ranges to a list, as it gives them addresses.
func (p *placer) place(list []*object.Symbol, ranges ...*known.Range) []*object.Symbol {
	for _, r := range ranges {
		symbols := p.members[r]
		if len(symbols) > 0 && symbols[0].Kind != object.Code {
			p.next = roundUp(p.next, uint64(symbols[0].Align))
		}
		p.markers[*r].start.Addr = p.next
		for _, s := range symbols {
			p.placeOne(s)
		}
		p.markers[*r].end.Addr, list = p.next, append(list, symbols...)
	}
	return list
}

func (p *placer) placeOne(s *object.Symbol) {
	s.Addr = roundUp(p.next, uint64(s.Align))
	p.next = s.Addr + uint64(s.Size)
}

func (l *linker) layOut() error {
	p := placer{linker: l, members: map[*known.Range][]*object.Symbol{}}
	for _, members := range parallel.Batches(l.live, l.sortIntoRanges) {
		for r, symbols := range members {
			p.members[r] = append(p.members[r], symbols...)
		}
	}
	ranges := slices.Collect(maps.Keys(p.members))
	parallel.Each(len(ranges), func(i int) { order(ranges[i], p.members[ranges[i]]) })
	if err := p.placeSegments(); err != nil {
		return err
	}
	p.placeCodeAndConstants()
	if p.next >= addressEnd {
		return errTooLarge
	}
	return nil
}

// sortIntoRanges also settles the symbols' alignments.
func (l *linker) sortIntoRanges(symbols []*object.Symbol) map[*known.Range][]*object.Symbol {
	members := map[*known.Range][]*object.Symbol{}
	for _, s := range symbols {
		if r := rangeOf(s); r != nil && s != l.buildInfo {
			if s.Kind == object.Code && s.Size == 0 { // the tables find a function by its address
				s.SetData([]byte{byte(x86.Trap)})
			}
			s.Align, members[r] = l.alignment(s), append(members[r], s)
		}
	}
	return members
}

var errTooLarge = errors.New("the program's code and variables take more than 2 GB; allocate large arrays with make or new")

// placeSegments lays out the writable one, and decides where the other starts.
func (p *placer) placeSegments() error {
	p.placeVariables(imageBase)
	offset := p.fileVariablesEnd - imageBase
	if p.codeAddress == 0 {
		p.executable = segment{addr: roundUp(p.variablesEnd, windowSize) + offset%windowSize, offset: offset}
		return nil
	}
	room := roundUp(p.variablesEnd-imageBase, windowSize) + windowSize // the kernel maps nothing in the first window
	if p.codeAddress < room || p.codeAddress >= addressEnd {
		return fmt.Errorf("-T must be from %#x, since the variables lie below the code, to %#x", room, addressEnd-1)
	}
	p.placeVariables(p.codeAddress&^(windowSize-1) - room + windowSize)
	p.executable = segment{addr: p.codeAddress, offset: offset + (p.codeAddress-offset)%pageSize}
	return nil
}

func (p *placer) placeVariables(base uint64) {
	p.writable.addr, p.variablesStart = base, base+headersSize+uint64(len(p.goNote)+len(p.gnuNote))
	p.next = p.variablesStart
	p.variables = p.place(nil, &known.Scalars, &known.FIPSScalars, &known.FIPSPointers, &known.Pointers)
	p.fileVariablesEnd = p.next
	p.variables = p.place(p.variables, &known.ZeroPointers, &known.ZeroScalars, &known.CoverageCounters, &known.FuzzCounters)
	p.variablesEnd = p.next
	// As with Go's linker, a variable without size has the address that new gives to such a value.
	if zeroBase := p.program.Lookup(known.ZeroBase, object.ABI0); zeroBase != nil && zeroBase.Live {
		for _, s := range p.members[&known.ZeroScalars] {
			if s.Size == 0 {
				s.Addr = zeroBase.Addr
			}
		}
	}
}

func (p *placer) placeCodeAndConstants() {
	// The offsets in descriptors count from the first function, which therefore starts the segment.
	skip := -p.executable.addr % uint64(p.members[&known.Code][0].Align)
	p.executable.addr, p.executable.offset = p.executable.addr+skip, p.executable.offset+skip
	p.next = p.executable.addr
	p.code = p.place(nil, &known.Code, &known.FIPSCode)
	p.codeEnd = p.next

	p.buildInfo.Align = buildInfoAlign
	p.placeOne(p.buildInfo)
	p.constantsStart = p.next
	p.constants = p.place(nil, &known.Constants, &known.FIPSConstants)
	p.constantsEnd = p.next

	p.markers[known.Code].end.Addr, p.markers[known.Constants].end.Addr = p.codeEnd, p.constantsEnd
	p.markers[known.Types].start.Addr, p.markers[known.Types].end.Addr = p.executable.addr, p.constantsEnd
}

// bytesAt returns the part of the file that is loaded at an address.
func (l *layout) bytesAt(addr uint64, size int) []byte {
	in := l.segmentOf(addr)
	return in.bytes[addr-in.addr:][:size]
}

func (l *layout) segmentOf(addr uint64) *segment {
	if addr < l.executable.addr {
		return &l.writable
	}
	return &l.executable
}
