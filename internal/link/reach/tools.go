// Which optional initialisers each of several main packages needs.
//
// The search is over all the tools together, so it wakes an initialiser that any of them wants. Running them all
// would slow the launch of small tools. What one tool can use is bounded by what its references lead to.

package reach

import (
	"slices"

	"github.com/mote/mote/internal/link/effects"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
)

// Narrow takes off a tool's list the optional initialisers whose results it has no way to reach,
// and those of gates whose keys it cannot.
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
		if symbol.Kind == object.Code && makesOwnSyscall(symbol) {
			reached[s.program.Lookup(known.OwnSyscalls, object.ABI0)] = true
		}
		for _, r := range symbol.Relocs() {
			visit(r.Target)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	wants := func(statement *effects.Statement) bool {
		return slices.ContainsFunc(statement.WantedBy, func(v *object.Symbol) bool { return reached[v] })
	}
	turned := func(key *object.Symbol) bool { return reached[key] || reached[s.program.Lookup(key.Name, object.ABI0)] }
	for _, g := range s.gates.ofRuntime {
		if g.spared == nil {
			g.spared = map[*object.Package]bool{}
		}
		g.spared[tool] = true
	}
	needed := map[*initialiser]bool{}
	for more := true; more; {
		more = false
		for _, g := range s.gates.ofRuntime {
			if g.spared[tool] && slices.ContainsFunc(g.keys, turned) {
				g.spared[tool], more = false, true
				visit(g.before)
				visit(g.after)
			}
		}
		for _, init := range s.initsOf[tool] {
			if !needed[init] && (!init.Optional || slices.ContainsFunc(init.Statements, wants)) {
				needed[init], more = true, true
				visit(init.function)
			}
		}
	}
	s.initsOf[tool] = slices.DeleteFunc(s.initsOf[tool], func(init *initialiser) bool { return !needed[init] })
}
