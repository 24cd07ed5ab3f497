// Correcting the offsets in a function's DWARF for the bytes that package compact has removed.
//
// Offsets only fall, so a number can keep its length, and whatever refers to places in these symbols stays right.
// An offset that is a part of a relocation needs nothing here.

package dwarf

import (
	"encoding/binary"
	"slices"

	"github.com/mote/mote/internal/link/object"
)

func (b *builder) shorten(function *object.Symbol) {
	gaps := function.Gaps()
	if gaps == nil {
		return
	}
	if lines := aux(function, object.AuxDWARFLines); lines != nil && lines.Size > 0 {
		lines.SetData(moveLines(lines.Data, gaps, function.Size))
	}
	if b.version == 5 {
		moveHighPC(aux(function, object.AuxDWARFEntry), function)
		moveLists(aux(function, object.AuxDWARFRanges), gaps, false)
		moveLists(aux(function, object.AuxDWARFLocations), gaps, true)
	} else {
		moveOldLists(aux(function, object.AuxDWARFRanges), gaps, false)
		moveOldLists(aux(function, object.AuxDWARFLocations), gaps, true)
	}
}

// moveOffset corrects the number that the bytes start with, and returns what follows it.
func moveOffset(bytes []byte, gaps object.Gaps) []byte {
	offset, width := binary.Uvarint(bytes)
	setPaddedNumber(bytes[:width], gaps.Moved(int(offset)))
	return bytes[width:]
}

// moveHighPC corrects the function's size, which is the attribute after its address.
func moveHighPC(info, function *object.Symbol) {
	if i := slices.IndexFunc(info.Relocs(), func(r object.Reloc) bool { return r.Width != 0 && r.Target == function }); i >= 0 {
		low := info.Relocs()[i]
		info.Data = slices.Clone(info.Data)
		moveOffset(info.Data[int(low.At)+int(low.Width):], function.Gaps())
	}
}

// moveLists corrects lists of ranges, or of ranges with a location each.
func moveLists(lists *object.Symbol, gaps object.Gaps, hasLocations bool) {
	if lists == nil {
		return
	}
	const baseAddress, offsetPair = 1, 4 // the third kind of entry ends a list
	lists.Data = slices.Clone(lists.Data)
	for rest, bases := lists.Data, lists.Relocs(); len(rest) > 0; {
		kind := rest[0]
		switch rest = rest[1:]; kind {
		case baseAddress:
			rest, bases = rest[bases[0].Width:], bases[1:]
		case offsetPair:
			if rest = moveOffset(moveOffset(rest, gaps), gaps); hasLocations {
				length, width := binary.Uvarint(rest)
				rest = rest[width+int(length):]
			}
		}
	}
}

// moveOldLists is moveLists for DWARF 4, where each entry starts with two words.
func moveOldLists(lists *object.Symbol, gaps object.Gaps, hasLocations bool) {
	if lists == nil {
		return
	}
	const baseAddress = 1<<64 - 1
	lists.Data = slices.Clone(lists.Data)
	for at := 0; at < len(lists.Data); at += 2 * addressSize {
		entry := lists.Data[at:]
		start, end := le.Uint64(entry), le.Uint64(entry[addressSize:])
		if start == baseAddress || start|end == 0 && lists.TargetAt(at) == nil {
			continue
		}
		le.PutUint64(entry, uint64(gaps.Moved(int(start))))
		le.PutUint64(entry[addressSize:], uint64(max(gaps.Moved(int(end)), 1))) // two zeros would end the list
		if hasLocations {
			at += 2 + int(le.Uint16(entry[2*addressSize:]))
		}
	}
}

// The parts of DWARF's line programs that the compiler uses, and the parameters that it chooses.
const (
	lineAdvancePC, lineAdvanceLine, lineSetFile = 2, 3, 4
	lineConstAddPC, lineFixedAdvancePC          = 8, 9
	lineFirstSpecial, lineRange, lineBase       = 11, 10, -4
	lineSetAddressSize                          = 11
	lineEndSequence                             = "\x00\x01\x01"
)

// A lineRow is a row of a line table.
type lineRow struct {
	pc, line int
	settings []byte // the operations since the last row that change neither
}

func readLines(program []byte) (rows []lineRow) {
	var row lineRow
	for at := 0; at < len(program); {
		op, start := int(program[at]), at
		operand, width := binary.Uvarint(program[at+1:])
		switch at++; {
		case op == lineAdvancePC:
			row.pc, at = row.pc+int(operand), at+width
		case op == lineAdvanceLine:
			unused := 64 - 7*width
			row.line, at = row.line+int(int64(operand)<<unused>>unused), at+width
		case op == lineConstAddPC:
			row.pc += (255 - lineFirstSpecial) / lineRange
		case op == lineFixedAdvancePC:
			row.pc, at = row.pc+int(le.Uint16(program[at:])), at+2
		case op >= lineFirstSpecial:
			row.pc, row.line = row.pc+(op-lineFirstSpecial)/lineRange, row.line+(op-lineFirstSpecial)%lineRange+lineBase
			rows, row.settings = append(rows, row), nil
		default:
			if op == lineSetFile {
				at += width
			}
			row.settings = append(row.settings, program[start:at]...)
		}
	}
	return rows
}

// moveLines writes a line program anew, without the rows that have lost all their instructions.
func moveLines(program []byte, gaps object.Gaps, size int) []byte {
	const longestStep = (255-lineFirstSpecial)/lineRange - 1
	s := section{slices.Clone(program[:lineSetAddressSize])}
	rows := readLines(program[lineSetAddressSize : len(program)-len(lineEndSequence)])
	var last lineRow
	for i, row := range rows {
		s.add(row.settings...)
		if row.pc = gaps.Moved(row.pc); row.pc == size || i+1 < len(rows) && gaps.Moved(rows[i+1].pc) == row.pc {
			continue
		}
		step, lines := row.pc-last.pc, row.line-last.line
		if step > longestStep {
			s.add(lineAdvancePC)
			s.number(step)
			step = 0
		}
		if lines < lineBase || lines >= lineBase+lineRange {
			s.add(lineAdvanceLine)
			s.signed(lines)
			lines = 0
		}
		s.add(byte(lineFirstSpecial + step*lineRange + lines - lineBase))
		last = row
	}
	s.add(lineAdvancePC)
	s.number(size - last.pc)
	return append(s.bytes, lineEndSequence...)
}

// signed writes seven bits a byte, until the last that is written gives the sign.
func (s *section) signed(n int) {
	for ; n < -64 || n >= 64; n >>= 7 {
		s.add(byte(n) | 0x80)
	}
	s.add(byte(n) &^ 0x80)
}
