// Telling debuggers that a function has become shorter. Otherwise it would seem to overlap the next.

package dwarf

import (
	"encoding/binary"
	"slices"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/object"
)

// shorten edits the entry and the line program of a function that shares its trailer.
func shorten(function, info, lines *object.Symbol) {
	if function.Size >= len(function.Def.Data()) {
		return
	}
	setHighPC(info, function)
	if lines != nil && lines.Size > 0 {
		endLines(lines, funcs.SharedTrailerStart(function.Size), function.Size)
	}
}

// setHighPC changes the attribute after the function's address: its size, or without DWARF 5 a second address.
func setHighPC(info, function *object.Symbol) {
	i := slices.IndexFunc(info.Relocs(), func(r object.Reloc) bool { return r.Width != 0 && r.Target == function })
	if i < 0 {
		return
	}
	info.Data = slices.Clone(info.Data)
	if low := info.Relocs()[i]; low.Kind == object.Address {
		info.Relocs()[i+1].Addend = int64(len(function.Data))
	} else {
		// The number keeps its length, as other entries refer to places in this one.
		field := info.Data[int(low.At)+int(low.Width):]
		_, width := binary.Uvarint(field)
		setPaddedNumber(field[:width], function.Size)
	}
}

// The parts of DWARF's line programs that the compiler uses, and the parameters that it chooses.
const (
	lineAdvancePC, lineAdvanceLine, lineSetFile = 2, 3, 4
	lineConstAddPC, lineFixedAdvancePC          = 8, 9
	lineFirstSpecial, lineRange, lineBase       = 11, 10, -4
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
	const endSequence = "\x00\x01\x01"
	program = append(slices.Clone(program[:lastRowEnd]), lineAdvancePC)
	lines.SetData(append(binary.AppendUvarint(program, uint64(size-lastRow)), endSequence...))
}
