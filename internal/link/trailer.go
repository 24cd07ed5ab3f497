// Sharing the code with which functions ask for more stack.
//
// A function's stack check jumps to a trailer after its last instruction, which spills the argument registers, calls morestack,
// reloads them and jumps back. Most trailers differ only in the number of registers, so asm/morestack_amd64.s has each
// once. This pass redirects the call, and package compact then removes the moves around it.

package link

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/internal/link/x86"
)

// sharedRoutines are indexed by the number of words.
type sharedRoutines [len(x86.ArgumentRegisters) + 1]*object.Symbol

func (l *linker) shareTrailers() error {
	if l.stackIsBounded {
		return nil
	}
	var routines sharedRoutines
	for words := range routines {
		routines[words] = l.program.Lookup(known.SharedMorestack+strconv.Itoa(words), object.ABI0)
	}
	users := parallel.Batches(l.search.Live(), func(symbols []*object.Symbol) (firstUsers []reference) {
		for _, s := range symbols {
			call := routines.share(s)
			if call != nil && !slices.ContainsFunc(firstUsers, func(r reference) bool { return r.Target == call.Target }) {
				firstUsers = append(firstUsers, reference{s, *call})
			}
		}
		return firstUsers
	})
	for _, r := range slices.Concat(users...) {
		if !r.Target.Live {
			l.search.Keep(r.Target, r.from)
		}
	}
	return nil
}

// share returns the call that it has put in a function's trailer, or nil if it has left that alone.
func (routines *sharedRoutines) share(function *object.Symbol) *object.Reloc {
	relocs := function.Relocs()
	if function.Kind != object.Code || len(relocs) == 0 {
		return nil
	}
	call := &relocs[len(relocs)-1]
	if call.Kind != object.Call || call.Target == nil {
		return nil
	}
	isClosure := call.Target.Name == known.Morestack
	if !isClosure && call.Target.Name != known.Morestack+known.NoClosure {
		return nil
	}
	defer function.Def.File.Blame()
	routine := routines[spilledWords(function.Data, int(call.At)-1)]
	if routine == nil {
		return nil
	}
	if call.Target = routine; isClosure {
		call.Addend = known.ClosureEntry
	}
	return call
}

// spilledWords returns how many words the trailer around a call spills, or 0 if they are not in a row.
// The assembler may pad with NOPs before the call and the jump.
func spilledWords(code []byte, call int) (words int) {
	spills := make([]byte, 0, 64)
	rest := code[call+x86.CallSize:]
	for ; words < len(moves); words++ {
		i := slices.IndexFunc(moves[words], func(m move) bool { return bytes.HasPrefix(rest, m.reload) })
		if i < 0 {
			break
		}
		spills, rest = append(spills, moves[words][i].spill...), rest[len(moves[words][i].reload):]
	}
	start := firstJumpTarget(code)
	if start <= 0 || start > call {
		return 0
	}
	padding, spilled := bytes.CutPrefix(code[start:call], spills)
	endsRight := slices.ContainsFunc(nops, func(nop string) bool {
		return bytes.HasPrefix(rest, []byte(nop)) && endsWithJumpToEntry(code, len(code)-len(rest)+len(nop))
	})
	if !spilled || !endsRight || !slices.Contains(nops, string(padding)) {
		return 0
	}
	return words
}

// firstJumpTarget returns where the stack check goes if it fails, or 0.
func firstJumpTarget(code []byte) int {
	var inst x86.Inst
	for at := 0; at < len(code); at += inst.Len {
		if inst.Decode(code[at:]); inst.Len == 0 {
			break
		} else if inst.IsJump() {
			return at + inst.Len + int(inst.Disp)
		}
	}
	return 0
}

func endsWithJumpToEntry(code []byte, at int) bool {
	var inst x86.Inst
	inst.Decode(code[at:])
	return (inst.Op == x86.Jump || inst.Op == x86.ShortJump) && at+inst.Len == len(code) && int(inst.Disp) == -len(code)
}

// nops are what the assembler pads with.
var nops = x86.NOPs[:x86.CallSize+1]

// A move is the code that spills an argument, and the code that reloads it.
type move struct{ spill, reload []byte }

// moves lists the ways to move each argument register to its word. One that is narrower has the rest of
// the word to itself, if the next is in its own word too.
var moves = func() (all [][]move) {
	for i, r := range x86.ArgumentRegisters {
		register := byte(r)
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
