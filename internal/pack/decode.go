// Decoding instructions. The general decoder would take longer than the link itself,
// so the forms that make up most of compiled code are recognised here.

package pack

import (
	"encoding/binary"

	"golang.org/x/arch/x86/x86asm"
)

// An instruction is what the packer needs to know about one.
type instruction struct {
	length   int // 0 if it could not be decoded
	isCall   bool
	canFault bool // frames and globals are always mapped, so those accesses cannot
	jump     int  // a direct jump's or call's distance from the next instruction
}

func decode(code []byte) instruction {
	const longest = 15
	if len(code) >= longest {
		if inst := decodeCommon(code); inst.length != 0 {
			return inst
		}
	}
	return decodeAny(code)
}

func decodeAny(code []byte) instruction {
	// The decoder knows only some VEX and EVEX instructions, and guesses at the others' lengths.
	if first := code[0]; first == 0xc4 || first == 0xc5 || first == 0x62 {
		return instruction{}
	}
	full, err := x86asm.Decode(code, 64)
	if err != nil || full.Op == 0 {
		return instruction{}
	}
	jump, _ := full.Args[0].(x86asm.Rel)
	inst := instruction{length: full.Len, isCall: full.Op == x86asm.CALL, jump: int(jump)}
	switch full.Op {
	case x86asm.LEA, x86asm.NOP:
	case x86asm.DIV, x86asm.IDIV, x86asm.INT, x86asm.UD2:
		inst.canFault = true
	default:
		for _, arg := range full.Args {
			if mem, ok := arg.(x86asm.Mem); ok && mem.Base != x86asm.RSP && mem.Base != x86asm.RIP {
				inst.canFault = true
			}
		}
	}
	return inst
}

// decodeCommon knows direct calls and jumps, moves, and arithmetic.
func decodeCommon(code []byte) instruction {
	switch op := code[0]; {
	case op == 0xe8 || op == 0xe9: // CALL, JMP
		return instruction{length: 5, isCall: op == 0xe8, jump: int(int32(binary.LittleEndian.Uint32(code[1:])))}
	case op == 0xeb || op&0xf0 == 0x70: // short jumps
		return instruction{length: 2, jump: int(int8(code[1]))}
	case op == 0x0f && code[1]&0xf0 == 0x80: // long conditional jumps
		return instruction{length: 6, jump: int(int32(binary.LittleEndian.Uint32(code[2:])))}
	case op == 0x90, op == 0xc3, op&0xf0 == 0x50: // NOP, RET, PUSH, POP
		return instruction{length: 1}
	case op&0xf8 == 0xb8: // MOVL of a constant
		return instruction{length: 5}
	}
	var rex byte
	at := 0
	if code[0]&0xf0 == 0x40 {
		rex, at = code[0], 1
	}
	op, immediate := code[at], 0
	switch {
	case op < 0x40 && op&4 == 0, 0x84 <= op && op <= 0x8b, op == 0x8d: // arithmetic, TEST, XCHG, MOV, LEA
	case op == 0x0f && (code[at+1]&^1 == 0x10 || code[at+1]&^1 == 0xb6): // MOVUPS, MOVZX
		at++
	case op == 0x80, op == 0x83:
		immediate = 1
	case op == 0x81, op == 0xc7:
		immediate = 4
	default:
		return instruction{}
	}
	length, throughPointer := decodeOperand(code[at+1:], rex)
	return instruction{length: at + 1 + length + immediate, canFault: throughPointer && op != 0x8d}
}

// decodeOperand measures a ModRM byte with the SIB byte and displacement that follow it.
func decodeOperand(code []byte, rex byte) (length int, throughPointer bool) {
	const sp, noBase, rexB = 4, 5, 1
	mode, base := code[0]>>6, code[0]&7
	if mode == 3 {
		return 1, false
	}
	length = 1 + [...]int{0, 1, 4}[mode]
	hasSIB := base == sp
	if hasSIB {
		length, base = length+1, code[1]&7
	}
	if mode == 0 && base == noBase { // relative to the PC, unless there is a SIB
		return length + 4, hasSIB
	}
	return length, base != sp || rex&rexB != 0
}
