// Checking that functions which skip the stack check cannot overflow the stack.
//
// Most functions start by checking that the stack has room. One marked nosplit does not, and relies on a reserve
// that every stack keeps below its limit. So no chain of such functions may need more than the reserve.

package link

import (
	"fmt"
	"math"
	"strings"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
)

const (
	returnAddressSize = 8
	stackReserve      = 800 - returnAddressSize // what is left once a function has been called
	endless           = math.MaxInt32
)

// A stackUse is the most stack that a function can take before something checks.
type stackUse struct {
	bytes  int
	callee *object.Symbol // through which it takes that much, or nil
}

type stackUses map[*object.Symbol]stackUse

func (l *linker) checkStacks() error {
	uses := stackUses{l.program.Lookup(known.Morestack, object.ABI0): {}} // which leaves the goroutine's stack at once
	var worst *object.Symbol
	for _, s := range l.live {
		if s.Kind == object.Code && uses.of(s) > stackReserve && (worst == nil || uses.of(s) > uses.of(worst)) {
			worst = s
		}
	}
	if worst == nil {
		return nil
	}
	var chain []string
	seen := map[*object.Symbol]bool{}
	for s := worst; s != nil; s = uses[s].callee {
		if chain = append(chain, s.Name); seen[s] {
			break
		}
		seen[s] = true
	}
	need := fmt.Sprintf("needs %d bytes", uses.of(worst))
	if uses.of(worst) == endless {
		need = "is endless"
	}
	return fmt.Errorf("package %s: nosplit stack overflow: the chain %s %s, and the limit is %d",
		worst.Package(), strings.Join(chain, " -> "), need, stackReserve)
}

// of takes nil for the target of an indirect call, which is trusted to check.
func (uses stackUses) of(function *object.Symbol) int {
	if function == nil || !function.Is(object.NoSplit) {
		return returnAddressSize // to call morestack
	}
	if use, seen := uses[function]; seen {
		return use.bytes
	}
	uses[function] = stackUse{bytes: endless} // should it call itself
	uses[function] = deepest(function, uses.of)
	return uses[function].bytes
}

// deepest returns the most stack that a function takes with one of its callees, given what each of those does.
func deepest(function *object.Symbol, of func(callee *object.Symbol) int) (most stackUse) {
	frame := funcs.SPDelta(make(funcs.Table, 0, 16), function)
	for _, run := range frame {
		most.bytes = max(most.bytes, run.Value)
	}
	for _, r := range function.Relocs() {
		if r.Kind == object.Call || r.Kind == object.IndirectCall {
			if bytes := min(frame.At(int(r.At))+returnAddressSize+of(r.Target), endless); bytes > most.bytes {
				most = stackUse{bytes, r.Target}
			}
		}
	}
	return most
}
