// Using the frame pointer.
//
// A function with a frame points BP at its top, but only for the sake of profilers: it finds its variables from SP.
// An operand at BP is a byte shorter than one at SP, and three more if it is far from SP and near BP.

package compact

import (
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/x86"
)

const (
	setBP = "\x48\x89\xe5" // MOVQ SP, BP
	popBP = 0x5d
)

// isEpilogue reports whether an instruction adds to SP, or subtracts from it, just before BP is popped.
func isEpilogue(in *x86.Inst, rest []byte) bool {
	const withLong, withShort = 0x81, 0x83 // arithmetic with a constant
	return (in.Op == withShort || in.Op == withLong) && !in.Memory && in.Base == x86.SP && len(rest) > 0 && rest[0] == popBP
}

// addressFromBP rewrites an instruction with an operand at SP, which lies depth bytes below the return address.
func (w *rewriter) addressFromBP(at int, in *x86.Inst, depth int) {
	const (
		modeField, regField, baseField = 0xc0, 0x38, 0x07
		byteMode, longMode             = 0x40, 0x80
		savedBPSize                    = 8
	)
	old := w.old[at:][:in.Len]
	modRM, sib := old[in.ModRM], old[in.ModRM+1]
	oldSize := 2 + [...]int{0, 1, 4}[modRM&modeField>>6]

	var buffer [6]byte
	operand := append(buffer[:0], modRM&regField|byte(x86.BP))
	if in.Index != x86.None {
		operand = append(buffer[:0], modRM&^modeField, sib&^baseField|byte(x86.BP))
	}
	if disp := in.Disp - int32(depth-savedBPSize); disp == int32(int8(disp)) {
		operand[0] |= byteMode
		operand = append(operand, byte(disp))
	} else {
		operand[0] |= longMode
		operand = le.AppendUint32(operand, uint32(disp))
	}
	if len(operand) >= oldSize {
		w.code = append(w.code, old...)
		return
	}
	w.code = append(append(append(w.code, old[:in.ModRM]...), operand...), old[in.ModRM+oldSize:]...)
	w.gaps.Remove(at, at+oldSize-len(operand))
}

// mayClobberBP reports whether a call leads to a module's assembly, which may return with another value in BP.
// That breaks Go's rules, but with stock Go only profilers notice. The caller's own epilogue then puts it right,
// and a call through a function value has such a caller too: the wrapper for the other ABI.
func mayClobberBP(r object.Reloc) bool {
	return r.Kind == object.Call && r.Target != nil && r.Target.Def.File.IsModuleAssembly()
}
