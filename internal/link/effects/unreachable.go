// Code that cannot run, because it stands behind a variable that is always false.

package effects

import (
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/x86"
)

// Unreachable returns some of the relocations of a function that lie in such code.
func Unreachable(function *object.Symbol, isFalse func(variable *object.Symbol) bool) (relocs []*object.Reloc) {
	const ifEqual, ifNotEqual = 4, 5 // the low bits of a conditional jump
	code := decode(function)
	reached := make([]bool, len(code))
	var walk func(i int)
	walk = func(i int) {
		for equal := false; i >= 0 && i < len(code) && !reached[i]; i++ {
			in := &code[i]
			reached[i], equal = true, equal && !in.isTarget
			decided := equal && in.jumpsTo >= 0 && in.goesOn()
			if !decided || in.Op&15 != ifNotEqual {
				walk(in.jumpsTo)
			}
			if !in.goesOn() || decided && in.Op&15 == ifEqual {
				return
			}
			keepsFlags := in.Op == x86.NOP || in.Op == x86.LongNOP || in.Op == x86.Store || in.Op == x86.Load
			withZero := in.Op == withByte && in.Reg&7 == compare && function.Data[in.offset+in.Len-1] == 0
			equal = equal && keepsFlags || withZero && in.variable() != nil && isFalse(in.variable())
		}
	}
	walk(0)
	for i, in := range code {
		if !reached[i] && in.reloc != nil {
			relocs = append(relocs, in.reloc)
		}
	}
	return relocs
}
