// The search for live symbols.

package prune

import (
	"slices"

	"github.com/mote/mote/internal/object"
)

type search struct {
	program *object.Program
	states  []state          // by ID
	live    []*object.Symbol // in the order found
	queue   []*object.Symbol // to be visited, for the first time or because more is needed of them

	asserters []*object.Symbol // the runtime's functions that take the types of an assertion
	methods   methods
	gates     gates

	facts       facts
	visitedWith facts // when facts differs, every type needs another visit
}

type state struct {
	need  need // 0 unless the symbol is live
	boxed bool // live code converts this type to an interface, which counts once the type is live too

	// For gates whose key is a variable.
	user               *object.Symbol // the last live symbol found to refer to it
	shared             bool           // it has another user too
	usedOutsideRuntime bool
}

func newSearch(program *object.Program) *search {
	s := &search{program: program, methods: newMethods()}
	for _, name := range []string{"panicdottypeE", "panicdottypeI", "panicnildottype", "assertE2I", "assertE2I2"} {
		s.asserters = append(s.asserters, s.function("runtime."+name))
	}
	s.findGates()
	return s
}

func (s *search) function(name string) *object.Symbol {
	return s.program.Lookup(name, object.ABIInternal)
}

// state returns a pointer that is good until the next call.
func (s *search) state(symbol *object.Symbol) *state {
	for len(s.states) <= symbol.ID {
		s.states = append(s.states, state{})
	}
	return &s.states[symbol.ID]
}

func (s *search) needOf(symbol *object.Symbol) need {
	if symbol == nil {
		return 0
	}
	return s.state(symbol).need
}

func (s *search) isLive(symbol *object.Symbol) bool { return s.needOf(symbol) != 0 }

// linksAny reports whether one of the functions is live. Not even a profile may get them inlined:
// each is recursive, or defers, or has its body in the runtime.
func (s *search) linksAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s.isLive(s.function(name)) })
}

// reach makes a symbol live. What is needed of it matters only for types and itabs.
func (s *search) reach(symbol *object.Symbol, n need) {
	if symbol == nil || n == 0 || s.gates.ofSymbol[symbol].holds(symbol) {
		return
	}
	st := s.state(symbol)
	if symbol.Flags&(object.Type|object.Itab) == 0 {
		n = sized
	} else if st.boxed {
		n = boxed
	}
	if n&^st.need != 0 {
		if st.need == 0 {
			s.live = append(s.live, symbol)
		}
		st.need |= n
		s.queue = append(s.queue, symbol)
	}
}

// finish goes on until nothing more comes alive. Each step can only add, so the order does not matter.
func (s *search) finish() {
	for len(s.queue) > 0 {
		for len(s.queue) > 0 {
			symbol := s.queue[len(s.queue)-1]
			s.queue = s.queue[:len(s.queue)-1]
			s.visit(symbol)
		}
		s.learnFacts()
		s.boxConstructible()
		s.reachMethods()
		s.openGates()
	}
}

// links reports whether a kind of relocation needs its target linked, unless it is weak.
func links(kind object.RelocKind) bool {
	return kind < object.UsesType || kind > object.Method
}

func (s *search) visit(symbol *object.Symbol) {
	n := boxed // a type in a variable or in a generic function's dictionary may end up anywhere
	switch {
	case symbol.Flags&object.Type != 0:
		s.visitType(symbol)
		return
	case symbol.Flags&object.Itab != 0:
		n = s.needOf(symbol)
		s.methods.noteItab(symbol)
	case symbol.IsFunc():
		n = s.needOfCode(symbol)
		s.methods.anyExported = s.methods.anyExported || symbol.Flags&object.ReflectMethod != 0
	}
	for i := range symbol.Relocs {
		r := &symbol.Relocs[i]
		if r.Weak || r.Kind == object.UsesType || r.Target() == nil {
			continue
		}
		switch target := r.Target(); r.Kind {
		case object.Converts:
			s.box(target)
		case object.CallsMethod:
			s.methods.called[signatureAt(target, int(r.Addend))] = true
		case object.CallsMethodName:
			s.methods.calledNames[string(target.Data)] = true
		default:
			s.noteUse(symbol, target)
			if !s.gates.ofReloc[r].holds(target) {
				s.reach(target, n)
			}
		}
	}
}

// needOfCode returns what a function needs of the types that it mentions but does not convert.
func (s *search) needOfCode(function *object.Symbol) need {
	for i := range function.Relocs {
		if r := &function.Relocs[i]; r.Kind == object.Call && slices.Contains(s.asserters, r.Target()) {
			return named
		}
	}
	return sized
}

func (s *search) noteUse(user, symbol *object.Symbol) {
	st := s.state(symbol)
	st.shared = st.shared || st.user != nil && st.user != user
	st.user, st.usedOutsideRuntime = user, st.usedOutsideRuntime || !inRuntime(user)
	s.facts.noteUse(user, symbol)
}
