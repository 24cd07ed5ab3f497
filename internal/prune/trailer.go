// Sharing the code with which functions ask for more stack.
//
// A function's stack check jumps to a trailer after its last instruction, which spills the argument registers, calls morestack,
// reloads them and jumps back. Most trailers differ only in the number of registers, so asm/morestack_amd64.s has each
// once. Being last, a trailer can shrink without moving any other instruction.

package prune

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/mote/mote/internal/object"
)

const (
	opCall, opJump, opShortJump = 0xe8, 0xe9, 0xeb
	callSize                    = 5
)

func (s *search) shareTrailer(function *object.Symbol, dwarf bool) {
	last := len(function.Relocs) - 1
	if last < 0 || function.Relocs[last].Kind != object.Call || function.Relocs[last].Target() == nil {
		return
	}
	call := &function.Relocs[last]
	variant, isMorestack := strings.CutPrefix(call.Target().Name, "runtime.morestack")
	if !isMorestack {
		return
	}
	start, words := findTrailer(function.Data, call.At-1)
	shared := s.program.Lookup(fmt.Sprint("morestack", words, variant), object.ABI0)
	if shared == nil {
		return
	}
	function.Edit()
	function.Data = slices.Concat(function.Data[:start], []byte{opCall, 0, 0, 0, 0}, jumpToEntry(start+callSize))
	call.At = start + 1
	call.Retarget(shared)
	if dwarf {
		shortenDWARF(function, start)
	}
}

// findTrailer returns the start of the trailer around a call, and how many words it spills, or 0 if they are not in a row.
// The assembler may pad with NOPs before the call and the jump.
func findTrailer(code []byte, call int) (start, words int) {
	var spills []byte
	rest := code[call+callSize:]
	for ; words < len(moves); words++ {
		i := slices.IndexFunc(moves[words], func(m move) bool { return bytes.HasPrefix(rest, m.reload) })
		if i < 0 {
			break
		}
		spills, rest = append(spills, moves[words][i].spill...), rest[len(moves[words][i].reload):]
	}
	for _, padding := range nops {
		if !bytes.HasPrefix(rest, []byte(padding)) || !bytes.Equal(rest[len(padding):], jumpToEntry(len(code)-len(rest)+len(padding))) {
			continue
		}
		for _, padding := range nops {
			if before, ok := bytes.CutSuffix(code[:call], []byte(padding)); ok && bytes.HasSuffix(before, spills) {
				return len(before) - len(spills), words
			}
		}
	}
	return 0, 0
}

// nops are the assembler's instructions of up to five bytes that do nothing.
var nops = []string{"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00"}

// A move is the code that spills an argument, and the code that reloads it.
type move struct{ spill, reload []byte }

// moves lists the ways to move each argument register to its word. One that is narrower has the rest of
// the word to itself, if the next is in its own word too.
var moves = func() (all [][]move) {
	for i, register := range []byte{0, 3, 1, 7, 6, 8, 9, 10, 11} { // AX, BX, CX, DI, SI and R8 to R11
		rex := 0x40 | register>>3<<2
		encode := func(prefixed bool, rex byte, opcode ...byte) []byte {
			if prefixed {
				opcode = append([]byte{rex}, opcode...)
			}
			return append(opcode, 0x44|register&7<<3, 0x24, byte(8+8*i)) // the register, and an offset from SP
		}
		high := register >= 8
		all = append(all, []move{
			{encode(true, rex|8, 0x89), encode(true, rex|8, 0x8b)},                            // MOVQ
			{encode(high, rex, 0x89), encode(high, rex, 0x8b)},                                // MOVL
			{append([]byte{0x66}, encode(high, rex, 0x89)...), encode(high, rex, 0x0f, 0xb7)}, // MOVW
			{encode(register >= 4, rex, 0x88), encode(high, rex, 0x0f, 0xb6)},                 // MOVB
		})
	}
	return all
}()

func jumpToEntry(from int) []byte {
	if from+2 <= 128 {
		return []byte{opShortJump, byte(-from - 2)}
	}
	return binary.LittleEndian.AppendUint32([]byte{opJump}, uint32(-from-5))
}
