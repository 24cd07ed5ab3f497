// A function's instructions, and the ways through them.

package effects

import (
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/x86"
)

type instruction struct {
	x86.Inst
	offset   int
	reloc    *object.Reloc // or nil
	jumpsTo  int           // the index of an instruction, or -1
	isTarget bool          // of a jump
	returns  bool          // some path from here does
}

// decode returns nil for a function whose ways we cannot follow: one that has a jump table, or goes on after a recovery.
func decode(function *object.Symbol) []instruction {
	if function.Kind != object.Code || function.Def.File.IsAssembly() || funcs.DeferReturn(function) != 0 {
		return nil
	}
	const usualLength = 5
	code, relocs := make([]instruction, 0, len(function.Data)/usualLength), function.Relocs()
	for offset := 0; offset < len(function.Data); {
		in := instruction{offset: offset, jumpsTo: -1}
		if in.Decode(function.Data[offset:]); in.Len == 0 || in.IsIndirectJump() {
			return nil
		}
		for ; len(relocs) > 0 && int(relocs[0].At) < offset+in.Len; relocs = relocs[1:] {
			if relocs[0].Width != 0 {
				in.reloc = &relocs[0]
			}
		}
		code, offset = append(code, in), offset+in.Len
	}
	for i := range code {
		if in := &code[i]; in.IsJump() && in.reloc == nil {
			target, found := slices.BinarySearchFunc(code, in.offset+in.Len+int(in.Disp), func(in instruction, offset int) int { return in.offset - offset })
			if !found {
				return nil
			}
			in.jumpsTo, code[target].isTarget = target, true
		}
	}
	markReturning(code)
	return code
}

func markReturning(code []instruction) {
	for changed := true; changed; {
		changed = false
		for i := len(code) - 1; i >= 0; i-- {
			in := &code[i]
			leaves := in.Op == x86.RET || in.IsJump() && in.reloc != nil
			returns := leaves || in.jumpsTo >= 0 && code[in.jumpsTo].returns || in.goesOn() && i+1 < len(code) && code[i+1].returns
			if returns && !in.returns {
				in.returns, changed = true, true
			}
		}
	}
}

// callee returns the function that the instruction calls directly, or nil.
func (in *instruction) callee() *object.Symbol {
	if in.Op == x86.Call && in.reloc != nil {
		return in.reloc.Target
	}
	return nil
}

// goesOn reports whether the next instruction can run after this one.
func (in *instruction) goesOn() bool {
	if callee := in.callee(); callee != nil {
		return !known.NeverReturns(callee.Name)
	}
	return in.Op != x86.RET && in.Op != x86.Jump && in.Op != x86.ShortJump && in.Op != x86.Trap
}

func (in *instruction) asksForStack() bool {
	return in.callee() != nil && strings.HasPrefix(in.callee().Name, known.Morestack)
}

// exposesFrame reports whether the instruction takes the address of something in the frame.
// The stack check looks below SP, and the frame pointer is only for unwinders.
func (in *instruction) exposesFrame() bool {
	switch {
	case in.Op == x86.LEA:
		return in.Base == x86.SP && in.Disp >= 0
	case in.Op == x86.Store:
		return in.Reg == x86.SP && (in.Memory || in.Base != x86.BP)
	}
	return in.Op == x86.Load && !in.Memory && in.Base == x86.SP
}
