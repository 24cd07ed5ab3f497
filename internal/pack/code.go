// Finding the instructions that the runtime will ask about.
//
// The linker's tables describe every byte of code, but a frame is only ever seen at a
// call, at a fault or under a signal. Storing just the first two is most of the saving.

package pack

import (
	"golang.org/x/arch/x86/x86asm"

	"github.com/mote/mote/internal/linked"
)

// Stops are the offsets in a function at which its tables must be exact, in ascending order.
type stops struct {
	calls     []int // the last byte of each call
	positions []int // the first byte of each call, of each access that can fault, and of each loop's jump
}

// findStops decodes a function. If it cannot be sure of the result, every offset is a stop.
func findStops(f *linked.Func) stops {
	var s stops
	decoded := !f.Assembly && eachInstruction(f, func(offset int, inst instruction) {
		if inst.isCall {
			s.calls = append(s.calls, offset+inst.length-1)
		}
		// Loops are included so that a goroutine interrupted in one is shown inside it.
		loops := inst.jump < 0 && -inst.jump <= offset+inst.length
		if inst.isCall || inst.canFault || loops {
			s.positions = append(s.positions, offset)
		}
	})
	if !decoded {
		return stops{everyOffset(f), everyOffset(f)}
	}
	return s
}

func everyOffset(f *linked.Func) []int {
	offsets := make([]int, len(f.Code))
	for i := range offsets {
		offsets[i] = i
	}
	return offsets
}

// eachInstruction visits a function's instructions and reports whether it understood them all.
func eachInstruction(f *linked.Func, visit func(offset int, inst instruction)) bool {
	lines := f.Line
	for offset := 0; offset < len(f.Code); {
		// Lines change only between instructions, which shows whether we are still in step.
		for ; len(lines) > 0 && lines[0].End <= offset; lines = lines[1:] {
			if lines[0].End != offset {
				return false
			}
		}
		inst := decode(f.Code[offset:])
		if inst.length == 0 {
			return false
		}
		visit(offset, inst)
		offset += inst.length
	}
	return true
}

// doesNothing reports whether a function only checks its stack, calls the stand-in for
// a pruned map initialiser, and returns.
func doesNothing(b *linked.Binary, f *linked.Func) bool {
	idle := true
	return eachInstruction(f, func(offset int, _ instruction) {
		inst, _ := x86asm.Decode(f.Code[offset:], 64)
		switch inst.Op {
		case x86asm.RET, x86asm.NOP, x86asm.PUSH, x86asm.POP:
		case x86asm.CMP:
			idle = idle && inst.Args[0] == x86asm.RSP
		case x86asm.MOV:
			idle = idle && inst.Args[0] == x86asm.RBP
		case x86asm.CALL, x86asm.JMP, x86asm.JBE:
			jump, direct := inst.Args[0].(x86asm.Rel)
			target := b.FuncAt(f.Entry + uint64(offset+inst.Len+int(jump)))
			idle = idle && direct && target != nil &&
				(target == f && inst.Op != x86asm.CALL || target.Name == "runtime.mapinitnoop" || target.Name == "runtime.morestack_noctxt")
		default:
			idle = false
		}
	}) && idle
}
