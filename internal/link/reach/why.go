// Why a symbol is live.

package reach

import (
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/object"
)

// A step is a symbol's coming alive or, for a type, its becoming boxed: that is what its methods depend on.
type step struct {
	symbol *object.Symbol
	boxed  bool
}

// A cause is what led to a step.
type cause struct {
	from      *object.Symbol // nil for a root
	fromBoxed bool
	note      string         // if there is more to it than a reference
	subject   *object.Symbol // what "%s" in the note stands for
}

// record keeps the first cause of a step, which can only lead to earlier steps.
func (s *Search) record(at step, why cause) {
	if !s.Explain {
		return
	}
	if _, seen := s.causes[at]; !seen {
		why.fromBoxed = why.from != nil && needOf(why.from).has(boxed)
		s.causes[at] = why
	}
}

// A Link is a symbol in a chain of causes.
type Link struct {
	Symbol *object.Symbol
	Note   string // how the one before leads to it, unless by a plain reference
}

// Why returns the chain from a root of the program to a live symbol. It needs the option Explain.
func (s *Search) Why(symbol *object.Symbol) (chain []Link) {
	seen := map[step]bool{}
	for at := (step{symbol, false}); at.symbol != nil && !seen[at]; {
		why := s.causes[at]
		if why.subject != nil {
			why.note = strings.Replace(why.note, "%s", why.subject.Name, 1)
		}
		chain, seen[at] = append(chain, Link{at.symbol, why.note}), true
		at = step{why.from, why.fromBoxed}
	}
	slices.Reverse(chain)
	return chain
}
