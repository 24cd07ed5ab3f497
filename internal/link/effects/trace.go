// Following values through a function, one instruction after another.

package effects

import (
	"maps"
	"slices"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/x86"
)

// A value is what a register or a word of the frame holds. The zero value stands for anything.
type value struct {
	from     *Statement // or nil
	fresh    bool       // it points to an object that the statement allocated
	constant bool       // it is a number in the code
}

type tracer struct {
	traits
	statements []*Statement

	registers    [x86.None + 1]value
	frame        map[int32]value // by offset from SP; only values from statements
	frameExposed bool            // its address is taken, so any callee or pointer may read it
}

// trace gives up on a callee as soon as it is seen to act.
func trace(function *object.Symbol, isInitialiser bool) (traits, []*Statement) {
	defer function.Def.File.Blame()
	code := decode(function)
	if len(code) == 0 || !code[0].returns {
		return traits{acts: true}, nil
	}
	t := &tracer{frame: map[int32]value{}}
	t.frameExposed = slices.ContainsFunc(code, func(in instruction) bool { return in.exposesFrame() })
	inTrailer := false // which asks for more stack, and starts the function again
	for i := range code {
		in := &code[i]
		if in.isTarget {
			t.loseAll()
		}
		acted := t.acts
		inTrailer = inTrailer && !in.isTarget || in.asksForStack()
		t.step(in)
		switch {
		case !in.returns: // what is done on the way to a panic matters only if the function can fail
			t.acts, t.fails = acted, true
		case 0 <= in.jumpsTo && in.jumpsTo <= i && !inTrailer:
			t.fails = true
		}
		if t.acts && !isInitialiser {
			return t.traits, nil
		}
	}
	t.statements = slices.DeleteFunc(t.statements, func(s *Statement) bool { return s.mergedInto != nil })
	for _, s := range t.statements {
		s.Optional = s.stores && !s.escapes
	}
	return t.traits, t.statements
}

// lose notes that a value goes where we cannot follow it.
func (t *tracer) lose(v value) {
	if v.from != nil {
		v.from.root().escapes = true
	}
}

// loseFrame loses the values that overlap a range of the frame.
func (t *tracer) loseFrame(start, end int) {
	maps.DeleteFunc(t.frame, func(at int32, v value) bool {
		overlaps := start < int(at)+8 && int(at) < end
		if overlaps {
			t.lose(v)
		}
		return overlaps
	})
}

func (t *tracer) loseRegisters() {
	for _, v := range t.registers {
		t.lose(v)
	}
	clear(t.registers[:])
}

const wholeFrame = 1 << 31

func (t *tracer) loseAll() {
	t.loseRegisters()
	t.loseFrame(-wholeFrame, wholeFrame)
}

func (t *tracer) loseExposed() {
	if t.frameExposed {
		t.loseFrame(-wholeFrame, wholeFrame)
	}
}

func (t *tracer) act() {
	t.acts = true
	t.loseAll()
}

// start begins a statement with an instruction. If that is erased, it clears a register instead, or None.
func (t *tracer) start(in *instruction, clears x86.Register) *Statement {
	s := &Statement{edits: []edit{{in.offset, in.Len, clears}}}
	if in.reloc != nil {
		s.Relocs = append(s.Relocs, in.reloc)
	}
	t.statements = append(t.statements, s)
	return s
}

// variable returns the symbol that the instruction's memory operand lies in, or nil.
func (in *instruction) variable() *object.Symbol {
	if in.Memory && in.Base == x86.PC && in.reloc != nil && in.reloc.Kind == object.Relative {
		return in.reloc.Target
	}
	return nil
}

func (in *instruction) inFrame() bool { return in.Memory && in.Base == x86.SP && in.Index == x86.None }

// The opcodes that only this package looks at. An arithmetic one has three bits for the operation and three for the form.
const (
	arithmeticEnd, compare, xor        = 0x40, 7, 0x31
	withByte, withLong, withShort      = 0x80, 0x81, 0x83 // arithmetic with a constant; Reg is the operation
	testByte, test                     = 0x84, 0x85
	storeByte, setByte, set            = 0x88, 0xc6, 0xc7
	shift, shiftOnce                   = 0xc1, 0xd1
	loadVector, storeVector            = 0x110, 0x111
	extendLong, extendByte, extendWord = 0x63, 0x1b6, 0x1b7
)

func (t *tracer) step(in *instruction) {
	switch op := in.Op; {
	case in.IsNOP(), in.PushesBP(), in.PopsBP():
	case op == x86.RET: // an initialiser has no results, and a callee's statements are never erased
		clear(t.registers[:])
		clear(t.frame)
	case in.jumpsTo >= 0:
		t.loseAll()
	case in.IsCall():
		t.call(in)
	case in.Odd, in.Short && op != x86.Store && op != set, in.reloc != nil && in.variable() == nil, in.Memory && in.Base == x86.PC && in.variable() == nil:
		t.act()
	case op == x86.LEA:
		t.registers[in.Reg] = t.address(in)
	case op == x86.Load && in.Wide:
		t.registers[in.Reg] = t.load(in)
	case op == x86.Store && in.Wide:
		t.store(in, t.registers[in.Reg], true)
	case op == x86.Store, op == storeByte:
		t.store(in, t.registers[in.Reg], false)
	case op == storeVector && in.Memory:
		t.store(in, value{constant: in.Reg == x86.Zero}, false)
	case (op == set || op == setByte) && in.Reg&7 == 0:
		t.store(in, value{constant: true}, op == set && in.Wide)
	case op&^7 == x86.SetRegister, op == xor && !in.Memory && in.Reg == in.Base:
		t.registers[in.Base] = value{constant: true}
	case op == loadVector:
		t.use(in)
	case op == x86.Load, op == extendLong, op == extendByte, op == extendWord:
		t.use(in)
		t.registers[in.Reg] = value{}
	default:
		t.compute(in)
	}
}

// compute knows the arithmetic that cannot fault and changes no memory. It does not follow values through that.
func (t *tracer) compute(in *instruction) {
	op, hasReg, changesOperand := in.Op, false, true
	switch {
	case op < arithmeticEnd && op&7 < 4:
		hasReg, changesOperand = true, op>>3 != compare && op&2 == 0
	case op == test || op == testByte:
		hasReg, changesOperand = true, false
	case op == withByte || op == withLong || op == withShort:
		changesOperand = in.Reg&7 != compare
	case op == shift || op == shiftOnce || op == x86.Group5 && in.Reg&7 < 2:
	default:
		t.act()
		return
	}
	if in.Memory && changesOperand {
		t.act()
		return
	}
	t.use(in)
	if !in.Memory {
		t.registers[in.Base] = value{}
	}
	if hasReg {
		t.lose(t.registers[in.Reg])
		t.registers[in.Reg] = value{}
	}
}

// use notes that the instruction reads its second operand, for a purpose that we do not follow.
func (t *tracer) use(in *instruction) {
	const widest = 16
	switch {
	case in.variable() != nil:
		t.lose(t.load(in))
	case in.inFrame():
		t.loseFrame(int(in.Disp), int(in.Disp)+widest)
	case in.Memory && in.Base == x86.SP:
		t.fails = true
		t.loseAll()
	default:
		t.fails = t.fails || in.Memory && in.Base != x86.G
		if in.Memory {
			t.loseExposed()
		}
		t.lose(t.registers[in.Base])
		t.lose(t.registers[in.Index])
	}
}

func isWritable(s *object.Symbol) bool { return s.Kind != object.Code && s.Kind != object.Constant }

func (t *tracer) address(in *instruction) value {
	if v := in.variable(); v != nil {
		t.reads = t.reads || isWritable(v)
		return value{from: t.start(in, in.Reg)}
	}
	t.lose(t.registers[in.Base])
	t.lose(t.registers[in.Index])
	return value{}
}

// load returns the word that is the instruction's second operand.
func (t *tracer) load(in *instruction) value {
	switch v := in.variable(); {
	case !in.Memory:
		return t.registers[in.Base]
	case v != nil:
		loaded := t.address(in)
		if v.Kind == object.Pointers {
			loaded.from.WantedBy = append(loaded.from.WantedBy, v)
		}
		return loaded
	case in.inFrame() && t.frame[in.Disp].from != nil:
		return t.frame[in.Disp]
	}
	t.use(in)
	return value{}
}

// store sets the instruction's second operand, or a part of it.
func (t *tracer) store(in *instruction, v value, isWord bool) {
	switch target, base := in.variable(), t.registers[in.Base]; {
	case !in.Memory && isWord:
		t.registers[in.Base] = v
	case !in.Memory:
		t.lose(v)
		t.lose(base)
		t.registers[in.Base] = value{}
	case in.inFrame():
		if isWord {
			delete(t.frame, in.Disp)
		} else {
			t.use(in)
		}
		if v.from != nil && isWord {
			t.frame[in.Disp] = v
		} else {
			t.lose(v)
		}
	case target != nil && (target.Kind == object.Pointers || target.Kind == object.Scalars) && !target.Is(object.FIPS):
		s := t.start(in, x86.None)
		s.stores, s.WantedBy = true, []*object.Symbol{target}
		s.takeIn(v, target.Kind == object.Pointers)
	case base.fresh && in.Index == x86.None:
		base.from.absorb(t.start(in, x86.None))
		base.from.takeIn(v, true)
	default:
		t.act()
	}
}

// takeIn notes that the statement stores a value. A pointer from elsewhere may be all that keeps a file open.
func (s *Statement) takeIn(v value, mayBePointer bool) {
	if v.from != nil {
		v.from.absorb(s)
	} else if mayBePointer && !v.constant {
		s.root().escapes = true
	}
}

func (t *tracer) call(in *instruction) {
	switch callee := in.callee(); {
	case callee == nil:
		t.act()
	case in.asksForStack():
		t.loseAll()
	case in.reloc.Weak: // a map's initialiser, which has no arguments, and is called only if it is linked
		t.statements = append(t.statements, &Statement{WantedBy: []*object.Symbol{callee}, stores: true})
		clear(t.registers[:])
	case known.OnlyReturns(callee.Name):
		s := t.start(in, x86.AX)
		for _, r := range x86.ArgumentRegisters[:min(funcs.ArgsSize(callee.Def)/8, len(x86.ArgumentRegisters))] {
			s.takeIn(t.registers[r], true)
		}
		clear(t.registers[:])
		t.reads = true
		t.registers[x86.AX], t.registers[x86.BX], t.registers[x86.CX] = value{from: s, fresh: true}, value{from: s}, value{from: s}
	default:
		t.loseRegisters()
		t.loseFrame(0, funcs.ArgsSize(callee.Def))
		t.loseExposed()
		if !t.acts && in.returns {
			t.calls = append(t.calls, callee)
		}
	}
}
