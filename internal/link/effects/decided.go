// Erasing the tests of variables whose values the linker knows, and the code that those keep from running.

package effects

import (
	"slices"

	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/x86"
)

// A Decider says whether a variable of one byte is the same in every run, and if so, whether it is zero.
type Decider func(variable *object.Symbol) (isZero, decided bool)

// EraseDecided fills with NOPs what it finds to be needless in a function. No other instruction moves.
func EraseDecided(function *object.Symbol, decide Decider) {
	code := decode(function)
	if len(code) == 0 {
		return
	}
	needless, jumps := make([]bool, len(code)), make([]bool, len(code))
	for i := range code {
		if branch, taken := decideBranch(code, i, function.Data, decide); branch != 0 {
			needless[i], needless[branch], jumps[branch] = true, !taken, taken
			if !taken {
				code[branch].jumpsTo = -1
			}
		}
	}

	reached := make([]bool, len(code))
	var walk func(i int)
	walk = func(i int) {
		for ; i >= 0 && i < len(code) && !reached[i]; i++ {
			reached[i] = true
			if walk(code[i].jumpsTo); jumps[i] || !code[i].goesOn() && !code[i].IsCall() {
				return
			}
		}
	}
	walk(0)

	function.Data = slices.Clone(function.Data)
	for i, in := range code {
		bytes := function.Data[in.offset:][:in.Len]
		if !reached[i] || needless[i] || jumps[i] && in.jumpsTo > i && !slices.Contains(reached[i+1:in.jumpsTo], true) {
			if x86.Erase(bytes); in.reloc != nil {
				*in.reloc = object.Reloc{At: in.reloc.At}
			}
		} else if jumps[i] {
			x86.DropCondition(bytes)
		}
	}
}

// decideBranch returns the branch that alone depends on an instruction, if that compares a decided variable with zero. Else it returns 0.
func decideBranch(code []instruction, i int, bytes []byte, decide Decider) (branch int, taken bool) {
	const ifEqual, ifNotEqual = 4, 5 // the low bits of a conditional jump
	in := &code[i]
	if in.Op != withByte || in.Reg&7 != compare || bytes[in.offset+in.Len-1] != 0 || in.variable() == nil {
		return 0, false
	}
	isZero, decided := decide(in.variable())
	branch = skipMoves(code, i+1)
	if !decided || slices.ContainsFunc(code[i+1:branch+1], func(in instruction) bool { return in.isTarget }) {
		return 0, false
	}
	jump := &code[branch]
	if jump.jumpsTo < 0 || !jump.goesOn() || jump.Op&15 != ifEqual && jump.Op&15 != ifNotEqual {
		return 0, false
	}
	next := branch + 1
	if taken = isZero == (jump.Op&15 == ifEqual); taken {
		next = jump.jumpsTo
	}
	if !code[skipMoves(code, next)].discardsConditions() {
		return 0, false
	}
	return branch, taken
}

// skipMoves returns the first instruction from i on that may have to do with the condition codes, or else the last.
func skipMoves(code []instruction, i int) int {
	for ; i+1 < len(code); i++ {
		if in := &code[i]; !in.IsNOP() && in.Op != x86.Store && in.Op != x86.Load && in.Op != x86.LEA && in.Op&^7 != x86.SetRegister && !in.PopsBP() {
			break
		}
	}
	return min(i, len(code)-1)
}

// discardsConditions reports whether the condition codes from before an instruction are sure not to matter.
func (in *instruction) discardsConditions() bool {
	const addWithCarry, subtractWithBorrow = 2, 3
	operation := byte(in.Op >> 3)
	switch op := in.Op; {
	case op == withByte || op == withLong || op == withShort:
		operation = byte(in.Reg & 7)
	case op >= arithmeticEnd:
		return in.IsCall() || op == x86.RET || op == test || op == testByte
	}
	return operation != addWithCarry && operation != subtractWithBorrow
}
