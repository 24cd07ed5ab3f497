// Telling debuggers that a function has become shorter. Otherwise it would seem to overlap the next.

package prune

import (
	"encoding/binary"
	"slices"

	"github.com/mote/mote/internal/object"
)

// shortenDWARF is called when a function's code has changed from an offset on.
func shortenDWARF(function *object.Symbol, from int) {
	function.Aux(object.AuxDWARFInfo, func(info *object.Symbol) { setHighPC(info, function) })
	function.Aux(object.AuxDWARFLines, func(lines *object.Symbol) { endLines(lines, from, len(function.Data)) })
}

// setHighPC changes the attribute after the function's address: its size, or without DWARF 5 a second address.
func setHighPC(info, function *object.Symbol) {
	i := slices.IndexFunc(info.Relocs, func(r object.Reloc) bool { return r.Width != 0 && r.Target() == function })
	if i < 0 {
		return
	}
	info.Edit()
	if low := info.Relocs[i]; low.Kind == object.Address {
		info.Relocs[i+1].Addend = int64(len(function.Data))
	} else {
		// The number keeps its length, as other entries refer to places in this one.
		field := info.Data[low.At+int(low.Width):]
		for i, size := 0, len(function.Data); i == 0 || field[i-1] >= 0x80; i, size = i+1, size>>7 {
			field[i] = field[i]&0x80 | byte(size&0x7f)
		}
	}
}

// The parts of DWARF's line programs that the compiler uses, and the parameters that it chooses.
const (
	lineAdvancePC, lineAdvanceLine, lineSetFile = 2, 3, 4
	lineConstAddPC, lineFixedAdvancePC          = 8, 9
	lineFirstSpecial, lineRange                 = 11, 10
	lineSetAddressSize                          = 11
)

// endLines drops the rows of a line program from an offset on, and ends it at the function's new size.
func endLines(lines *object.Symbol, from, size int) {
	program := lines.Data
	pc, lastRow, lastRowEnd := 0, 0, lineSetAddressSize
	for at := lineSetAddressSize; at < len(program) && pc < from; {
		op := int(program[at])
		operand, width := binary.Uvarint(program[at+1:])
		switch at++; {
		case op == lineAdvancePC:
			pc, at = pc+int(operand), at+width
		case op == lineAdvanceLine || op == lineSetFile:
			at += width
		case op == lineConstAddPC:
			pc += (255 - lineFirstSpecial) / lineRange
		case op == lineFixedAdvancePC:
			pc, at = pc+int(binary.LittleEndian.Uint16(program[at:])), at+2
		case op >= lineFirstSpecial:
			if pc += (op - lineFirstSpecial) / lineRange; pc < from {
				lastRow, lastRowEnd = pc, at
			}
		}
	}
	if len(program) > 0 {
		const endSequence = "\x00\x01\x01"
		lines.Edit()
		lines.Data = append(binary.AppendUvarint(append(lines.Data[:lastRowEnd], lineAdvancePC), uint64(size-lastRow)), endSequence...)
	}
}
