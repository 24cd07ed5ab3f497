// Package x86 finds the lengths and operands of amd64 instructions.
//
// The linker looks at every instruction of a program, for which a general disassembler would take longer
// than the rest of the link. This decoder knows the shape of each opcode, and not what it means.
package x86

import "encoding/binary"

// A Register is numbered as instructions encode it.
type Register uint8

// The registers that matter by name.
const (
	AX, CX, DX, BX, SP, BP, SI, DI Register = 0, 1, 2, 3, 4, 5, 6, 7

	G    Register = 14 // holds the goroutine
	Zero Register = 15 // X15, which Go keeps zero

	PC   Register = 16 // as a base: the end of the instruction
	None Register = 17
)

// ArgumentRegisters hold the first words of a Go function's arguments and results.
var ArgumentRegisters = [...]Register{AX, BX, CX, DI, SI, 8, 9, 10, 11}

// An Opcode is an instruction's last byte of that name, plus 0x100 for each step into the extended maps.
type Opcode uint16

// The opcodes that matter by name.
const (
	Store     Opcode = 0x89 // MOV from Reg
	Load      Opcode = 0x8b // MOV to Reg
	LEA       Opcode = 0x8d
	NOP       Opcode = 0x90
	Leave     Opcode = 0xc9
	RET       Opcode = 0xc3
	Trap      Opcode = 0xcc
	Call      Opcode = 0xe8
	Jump      Opcode = 0xe9
	ShortJump Opcode = 0xeb
	LongNOP   Opcode = 0x11f

	Push, Pop   Opcode = 0x50, 0x58 // plus the register
	SetRegister Opcode = 0xb8       // plus the register: MOV of a constant
	group3      Opcode = 0xf6       // and the next: TEST, NOT, NEG, MUL or DIV, as Reg says
	Group5      Opcode = 0xff       // INC, DEC, or an indirect CALL or JMP, as Reg says
)

// CallSize is the length of a direct call, and of a long jump.
const CallSize = 5

// An Inst is a decoded instruction.
type Inst struct {
	Len   int // 0 if it could not be decoded
	Op    Opcode
	Wide  bool // its operands have 64 bits
	Short bool // they have 16, or the prefix that says so selects a vector instruction
	Odd   bool // it has VEX or a prefix that chooses a segment, locks or repeats

	ModRM       int      // the offset of the byte that describes these operands, if there is one
	Reg         Register // the first operand, or a part of the opcode
	Memory      bool     // the other operand is in memory; else it is Base
	Base, Index Register
	Disp        int32 // of the memory operand, or the distance of a direct jump or call
}

// The shapes of opcodes, by what follows them.
//
//	n nothing    m operands           b a byte    z 4 bytes, or 2 with the prefix 66    w 2 bytes
//	j a jump's byte   J its 4 bytes   B m and b   Z m and z   v z, or 8 bytes if wide   g, G m, and b or z for TEST
//	p it is a prefix  r it is REX     x another opcode        V it is VEX               . not known
var shapes = [...]string{
	"mmmmbz..mmmmbz.x" + "mmmmbz..mmmmbz.." + "mmmmbzp.mmmmbzp." + "mmmmbzp.mmmmbzp." +
		"rrrrrrrrrrrrrrrr" + "nnnnnnnnnnnnnnnn" + "...mppp.zZbBnnnn" + "jjjjjjjjjjjjjjjj" +
		"BZ.Bmmmmmmmmmmmm" + "nnnnnnnnnn.nnnnn" + "....nnnnbznnnnnn" + "bbbbbbbbvvvvvvvv" +
		"BBwnVVBZ.nwnnb.n" + "mmmm...nmmmmmmmm" + "jjjjbbbbJJ.jnnnn" + "pnppnngGnnnnnnmm",
	"mmmm.nnnnn.n.m.." + "mmmmmmmmmmmmmmmm" + "........mmmmmmmm" + "nnnnnn..x.x....." +
		"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "BBBBmmmn....mmmm" +
		"JJJJJJJJJJJJJJJJ" + "mmmmmmmmmmmmmmmm" + "nnnmBm..nnnmBmmm" + "mmmmmmmmm.Bmmmmm" +
		"mmBmBBBmnnnnnnnn" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmm.",
}

func shapeOf(op Opcode) byte {
	switch op >> 8 {
	case 0, 1:
		return shapes[op>>8][op&0xff]
	case 2: // after 0f 38
		return 'm'
	case 3: // after 0f 3a
		return 'B'
	}
	return '.'
}

// The bits of a REX prefix.
const rexB, rexX, rexR, rexW = 1, 2, 4, 8

// Decode reads the instruction that code starts with.
func (inst *Inst) Decode(code []byte) {
	const maxPrefixes, window = 4, 24 // so that no byte is read beyond the window
	var padded [window]byte
	b := &padded
	if len(code) >= window {
		b = (*[window]byte)(code)
	} else {
		copy(padded[:], code)
	}
	*inst = Inst{Base: None, Index: None}
	at, rex, operandSize := 0, byte(0), 4
	for ; shapes[0][b[at]] == 'p' && at < maxPrefixes; at++ {
		if b[at] == 0x66 {
			inst.Short, operandSize = true, 2
		} else {
			inst.Odd = true
		}
	}
	if shapes[0][b[at]] == 'r' {
		rex, at = b[at], at+1
	}
	op := Opcode(b[at])
	switch {
	case op == 0x0f && b[at+1]&^2 == 0x38:
		op, at = Opcode(2+b[at+1]>>1&1)<<8|Opcode(b[at+2]), at+2
	case op == 0x0f:
		op, at = 1<<8|Opcode(b[at+1]), at+1
	case op == 0xc5: // VEX holds the bits of REX inverted
		op, rex, at, inst.Odd = 1<<8|Opcode(b[at+2]), ^b[at+1]>>5&rexR, at+2, true
	case op == 0xc4:
		op, rex, at, inst.Odd = Opcode(b[at+1]&31)<<8|Opcode(b[at+3]), ^b[at+1]>>5|b[at+2]>>4&rexW, at+3, true
	}
	if inst.Op, inst.Wide = op, rex&rexW != 0; inst.Wide {
		operandSize = 4
	}
	at++

	switch shape := shapeOf(op); shape {
	case 'n':
		inst.Base = register(byte(op), rex&rexB)
	case 'b':
		at++
	case 'w':
		at += 2
	case 'z':
		at += operandSize
	case 'v':
		if inst.Base = register(byte(op), rex&rexB); inst.Wide {
			operandSize = 8
		}
		at += operandSize
	case 'j':
		inst.Disp, at = int32(int8(b[at])), at+1
	case 'J':
		inst.Disp, at = int32(binary.LittleEndian.Uint32(b[at:])), at+4
	case 'm', 'B', 'Z', 'g', 'G':
		inst.ModRM = at
		at += inst.decodeOperands(b[at:], rex)
		if isTest := inst.Reg&7 < 2; shape == 'B' || shape == 'g' && isTest {
			at++
		} else if shape == 'Z' || shape == 'G' && isTest {
			at += operandSize
		}
	default:
		return
	}
	if at <= len(code) {
		inst.Len = at
	}
}

func register(low, extension byte) Register { return Register(low&7 | min(extension, 1)<<3) }

// decodeOperands reads a ModRM byte with the SIB byte and displacement that follow it, and returns their length.
func (inst *Inst) decodeOperands(b []byte, rex byte) (length int) {
	const direct, hasSIB, noBase = 3, 4, 5
	mode, base := b[0]>>6, b[0]&7
	inst.Reg, inst.Base, inst.Memory = register(b[0]>>3, rex&rexR), register(base, rex&rexB), mode != direct
	if !inst.Memory {
		return 1
	}
	length = 1
	withoutBase := PC
	if base == hasSIB {
		length, base, withoutBase = 2, b[1]&7, None
		if inst.Base, inst.Index = register(base, rex&rexB), register(b[1]>>3, rex&rexX); inst.Index == SP {
			inst.Index = None
		}
	}
	switch {
	case mode == 1:
		inst.Disp = int32(int8(b[length]))
		return length + 1
	case mode == 0 && base != noBase:
		return length
	case mode == 0:
		inst.Base = withoutBase
	}
	inst.Disp = int32(binary.LittleEndian.Uint32(b[length:]))
	return length + 4
}

// IsCall reports whether the instruction is a call, direct or not.
func (inst *Inst) IsCall() bool { return inst.Op == Call || inst.Op == Group5 && inst.Reg&7 == 2 }

// IsNOP reports whether the instruction does nothing.
func (inst *Inst) IsNOP() bool {
	return inst.Op == NOP && inst.Base == AX && !inst.Odd || inst.Op == LongNOP
}

// PushesBP reports whether the instruction saves the caller's frame pointer.
func (inst *Inst) PushesBP() bool { return inst.Op&^7 == Push && inst.Base == BP }

// PopsBP reports whether the instruction restores it.
func (inst *Inst) PopsBP() bool { return inst.Op&^7 == Pop && inst.Base == BP }

// IsJump reports whether the instruction jumps by Disp, always or on a condition.
func (inst *Inst) IsJump() bool {
	shape := shapeOf(inst.Op)
	return (shape == 'j' || shape == 'J') && inst.Op != Call
}

// IsIndirectJump reports whether the instruction jumps to an address that it computes or loads.
func (inst *Inst) IsIndirectJump() bool { return inst.Op == Group5 && inst.Reg&7 == 4 }

// CanFault reports whether an instruction of compiled code can raise a signal. Frames and globals are always mapped.
func (inst *Inst) CanFault() bool {
	const interrupt, undefined, firstString, lastString, testAL, testAX = 0xcd, 0x10b, 0xa4, 0xaf, 0xa8, 0xa9
	switch op := inst.Op; {
	case op&^1 == group3 && inst.Reg&7 >= 6: // a division
		return true
	case inst.Memory:
		return inst.Base != SP && inst.Base != BP && inst.Base != PC && op != LEA && op != LongNOP
	default:
		return op == Trap || op == interrupt || op == undefined || firstString <= op && op <= lastString && op != testAL && op != testAX
	}
}

// NOPs are the instructions that do nothing, by length.
var NOPs = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00",
	"\x66\x0f\x1f\x44\x00\x00", "\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

// Erase fills code with instructions that do nothing.
func Erase(code []byte) {
	for len(code) > 0 {
		code = code[copy(code, NOPs[min(len(code), len(NOPs)-1)]):]
	}
}

// AppendClear appends an instruction of 5 or 6 bytes that makes a register zero, and leaves the flags alone.
func AppendClear(code []byte, r Register) []byte {
	if r >= 8 {
		code = append(code, 0x40|rexB)
	}
	return append(code, byte(SetRegister)+byte(r&7), 0, 0, 0, 0)
}

// DropCondition turns a conditional jump into one that is always taken.
func DropCondition(jump []byte) {
	if len(jump) < CallSize {
		jump[0] = byte(ShortJump)
	} else {
		jump[0], jump[1] = byte(NOP), byte(Jump)
	}
}
