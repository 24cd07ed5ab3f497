// Package effects reads the machine code of package initialisers, to find work whose results nothing may want.
//
// It trusts no list of functions but the runtime's own, so it stays right whatever a release of Go puts in an
// initialiser. It understands a few common instructions, and takes any other for an effect that must stay.
//
// Within a stretch of code without jumps, it follows values from where they arise (an address, a load of a variable,
// an allocation) through registers and the frame to where they are stored. The instructions that values connect are
// a statement. If its values go nowhere but to variables and to objects that it allocated, it is optional.
package effects

import (
	"slices"

	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/internal/link/x86"
)

// A Summary says what an initialiser does. The zero Summary claims nothing.
type Summary struct {
	Optional   bool // it need not run, unless one of its statements is wanted
	Statements []*Statement
}

// A Statement is a set of instructions.
type Statement struct {
	// WantedBy lists what makes the statement matter if it is live: the variables that it sets, and those whose pointers
	// it copies. Though nothing reads a copy, it keeps an object from being finalized.
	WantedBy []*object.Symbol

	Optional bool            // it can be erased from a function that runs
	Relocs   []*object.Reloc // of its instructions

	stores, escapes bool
	edits           []edit
	mergedInto      *Statement
}

// An edit says how to erase an instruction. One that gives rise to a value has to give nil instead:
// the moves that follow stay, and stack maps may list their frame slots as holding pointers.
type edit struct {
	offset, length int
	clears         x86.Register // or None
}

// Erase removes optional statements from their function. No other instruction moves.
func Erase(function *object.Symbol, statements []*Statement) {
	if len(statements) > 0 {
		function.Data = slices.Clone(function.Data)
	}
	for _, statement := range statements {
		for _, e := range statement.edits {
			code, done := function.Data[e.offset:][:e.length], 0
			if e.clears != x86.None {
				done = copy(code, x86.AppendClear(nil, e.clears))
			}
			x86.Erase(code[done:])
		}
		for _, r := range statement.Relocs {
			*r = object.Reloc{At: r.At}
		}
	}
}

// Traits are what a function may do on the paths on which it returns, besides its statements.
type traits struct {
	acts  bool // something that we do not understand
	fails bool // panic, fault or loop
	reads bool // look at something that can differ between runs

	calls []*object.Symbol // whose traits are still to be added
}

// Summarise describes initialisers: functions without arguments or results, which are called once.
func Summarise(initialisers []*object.Symbol) []Summary {
	summaries, own := make([]Summary, len(initialisers)), make([]traits, len(initialisers))
	parallel.Each(len(initialisers), func(i int) { initialisers[i].Relocs() })
	parallel.Each(len(initialisers), func(i int) { own[i], summaries[i].Statements = trace(initialisers[i], true) })
	known := callees{}
	for i, function := range initialisers {
		t := known.addTo(own[i])
		// A function that reads nothing does the same in every run. In the standard library, then, it does not fail.
		summaries[i].Optional = !t.acts && (!t.fails || !t.reads && function.Def.File.IsStandard())
	}
	return summaries
}

// callees remembers the traits of calls.
type callees map[*object.Symbol]traits

func (c callees) addTo(t traits) traits {
	for i := 0; i < len(t.calls) && !t.acts; i++ {
		called := c.of(t.calls[i])
		t.acts, t.fails = called.acts, t.fails || called.fails
	}
	return t
}

// of counts every call as acting, but that of a function of its arguments which changes nothing.
func (c callees) of(function *object.Symbol) traits {
	t, seen := c[function]
	if !seen {
		c[function] = traits{acts: true} // should it call itself
		var statements []*Statement
		t, statements = trace(function, false)
		t.acts = t.acts || t.reads || slices.ContainsFunc(statements, func(s *Statement) bool { return s.stores })
		t = c.addTo(t)
		c[function] = t
	}
	return t
}

func (s *Statement) root() *Statement {
	for s.mergedInto != nil {
		s = s.mergedInto
	}
	return s
}

// absorb makes one statement of two.
func (s *Statement) absorb(other *Statement) {
	if s, other = s.root(), other.root(); s != other {
		if len(s.edits) < len(other.edits) {
			s, other = other, s
		}
		s.WantedBy, s.Relocs, s.edits = append(s.WantedBy, other.WantedBy...), append(s.Relocs, other.Relocs...), append(s.edits, other.edits...)
		s.stores, s.escapes, other.mergedInto = s.stores || other.stores, s.escapes || other.escapes, s
	}
}
