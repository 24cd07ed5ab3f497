// Which optional initialisers each of several main packages needs.
//
// The search is over all the tools together, so it wakes an initialiser that any of them wants. Running them all
// would slow the launch of small tools. What one tool can use is bounded by what its references lead to.

package reach

import (
	"slices"

	"github.com/mote/mote/internal/link/effects"
	"github.com/mote/mote/internal/link/object"
)

// Narrow takes off a tool's list the optional initialisers whose results it has no way to reach.
// The roots are where its code starts. It must come before Cut, which removes references that the runtime can still follow.
func (s *Search) Narrow(tool *object.Package, roots ...*object.Symbol) {
	if s.facts.listsTypes {
		return // which leads to every method
	}
	reached := map[*object.Symbol]bool{}
	var visit func(symbol *object.Symbol)
	visit = func(symbol *object.Symbol) {
		if !isLive(symbol) || reached[symbol] {
			return
		}
		reached[symbol] = true
		for _, r := range symbol.Relocs() {
			visit(r.Target)
		}
	}
	for _, root := range slices.Concat(roots, s.Inits(nil)) {
		visit(root)
	}
	wants := func(statement *effects.Statement) bool {
		return slices.ContainsFunc(statement.WantedBy, func(v *object.Symbol) bool { return reached[v] })
	}
	needed := map[*initialiser]bool{}
	for more := true; more; {
		more = false
		for _, init := range s.initsOf[tool] {
			if !needed[init] && (!init.Optional || slices.ContainsFunc(init.Statements, wants)) {
				needed[init], more = true, true
				visit(init.function)
			}
		}
	}
	s.initsOf[tool] = slices.DeleteFunc(s.initsOf[tool], func(init *initialiser) bool { return !needed[init] })
}
