// Removing a function's stack check, and the trailer that asks for more stack.

package compact

import (
	"bytes"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/x86"
)

// HasSmallFrameCheck reports whether code starts with the check for a frame of up to 256 bytes.
func HasSmallFrameCheck(code []byte) bool {
	const compareSP, belowSP, compareR12 = "\x49\x3b\x66\x10", "\x4c\x8d\x64\x24", "\x4d\x3b\x66\x10"
	if rest, ok := bytes.CutPrefix(code, []byte(belowSP)); ok && len(rest) > 0 { // a byte says how far below
		return bytes.HasPrefix(rest[1:], []byte(compareR12))
	}
	return bytes.HasPrefix(code, []byte(compareSP))
}

// findBody returns the part of a function between its check and its trailer. If it finds no such things, that is all of it.
func findBody(code []byte) (start, end int) {
	const compare = 0x3b
	var in x86.Inst
	for at, compared := 0, false; at < len(code); at += in.Len {
		switch in.Decode(code[at:]); {
		case in.IsJump() && compared:
			return at + in.Len, at + in.Len + int(in.Disp)
		case in.Op == compare && in.Memory && in.Base == x86.G:
			compared = true
		case in.Len == 0 || !in.IsNOP() && in.Op != x86.LEA:
			return 0, len(code)
		}
	}
	return 0, len(code)
}

// trailerCall returns the call in a function's trailer, or nil.
func trailerCall(relocs []object.Reloc) *object.Reloc {
	if last := len(relocs) - 1; last >= 0 && relocs[last].Kind == object.Call && relocs[last].Target != nil && known.AsksForStack(relocs[last].Target.Name) {
		return &relocs[last]
	}
	return nil
}
