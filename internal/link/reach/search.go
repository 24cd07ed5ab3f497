// Package reach finds what a whole program can use, and cuts its references to the rest.
//
// Following every reference would keep far too much. A type that is only allocated needs no names or methods, a method
// needs no code unless something can call it, and some references are never followed unless something else is linked.
// docs/linking.md lists the rules. A program that is linked without them is larger, and behaves the same.
package reach

import (
	"slices"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
)

// Options select the rules.
type Options struct {
	Unpruned bool // follow every reference, to check the rules against
	Explain  bool // record why each symbol is live

	// IgnoreMethodCalls pretends that reflect calls no method that the program does not name. That is
	// unsound, and only serves to measure what such calls cost.
	IgnoreMethodCalls bool
}

// A Search marks symbols as live. Each step can only add, so the order does not matter to the result.
type Search struct {
	Options
	program *object.Program
	live    []*object.Symbol // in the order found
	queue   []*object.Symbol // to be visited, for the first time or because more is needed of them
	spare   []*object.Symbol // memory for the next queue
	decoded int              // how many of the live symbols have their relocations
	types   []*object.Symbol // the live ones
	unboxed []*object.Symbol // includes those of them that are not boxed

	asserters []*object.Symbol
	methods   methods
	gates     gates
	inits     []*initialiser
	initsOf   map[*object.Package][]*initialiser // each main package's, in the order to run them
	causes    map[step]cause

	facts       facts
	visitedWith facts // when facts differs, every type needs another visit
}

// A symbol's Marks are what is needed of it, in the low bits, and these.
const (
	converted = 1 << (4 + iota) // live code converts this type to an interface, which counts once the type is live too
	gated
	usedOutsideRuntime // for gates whose key is a variable
	isFlag             // of a gate, once the search has ended
)

// Run finds all that the entry point and the package initialisers lead to.
func Run(program *object.Program, entry *object.Symbol, opts Options) *Search {
	s := &Search{Options: opts, program: program, methods: newMethods(), causes: map[step]cause{}}
	for _, name := range known.Asserters {
		s.asserters = append(s.asserters, program.Func(name))
	}
	s.findGates()
	s.findInits()
	s.reach(entry, present, cause{note: "the entry point"})
	s.Keep(program.Func(known.LeftOut), nil)
	return s
}

// Keep adds a symbol that the linker has made another refer to, or that it needs itself.
func (s *Search) Keep(symbol, user *object.Symbol) {
	s.reach(symbol, present, cause{from: user, note: "added by the linker"})
	for more := true; more; more = len(s.queue) > 0 {
		for len(s.queue) > 0 {
			s.visitQueue()
		}
		s.learnFacts()
		s.boxConstructible()
		s.openGates()
		s.wakeInits()
	}
}

// visitQueue goes one step further from the roots. That makes the recorded chains of causes short,
// and lets all cores do the costly part, which is to read the relocations and find their targets.
func (s *Search) visitQueue() {
	parallel.All(s.live[s.decoded:], func(symbol *object.Symbol) { symbol.Relocs() })
	queue := s.queue
	s.queue, s.decoded = s.spare[:0], len(s.live)
	for _, symbol := range queue {
		s.visit(symbol)
	}
	s.spare = queue
}

// Live returns the live symbols in the order found, which does not vary.
func (s *Search) Live() []*object.Symbol { return s.live }

func needOf(symbol *object.Symbol) need { return need(symbol.Marks) & boxed }

func isLive(symbol *object.Symbol) bool { return symbol != nil && symbol.Live }

// LinksAny reports whether one of the functions is live.
func (s *Search) LinksAny(functions []string) bool {
	return slices.ContainsFunc(functions, func(name string) bool { return isLive(s.program.Func(name)) })
}

// reach makes a symbol live. What is needed of it matters only for types and itabs.
func (s *Search) reach(symbol *object.Symbol, n need, why cause) {
	if symbol == nil || n == 0 {
		return
	}
	if symbol.Marks&gated != 0 && s.gates.hold(symbol, why) {
		return
	}
	if !symbol.Is(object.Type | object.Itab) {
		n = present
	} else if symbol.Marks&converted != 0 || s.Unpruned {
		n = boxed
	}
	if needOf(symbol).has(n) {
		return
	}
	symbol.Marks |= uint8(n)
	if !symbol.Live {
		if s.live = append(s.live, symbol); symbol.Is(object.Type) {
			s.types, s.unboxed = append(s.types, symbol), append(s.unboxed, symbol)
		}
	}
	symbol.Live, s.queue = true, append(s.queue, symbol)
	s.record(step{symbol, false}, why)
	if n == boxed {
		s.record(step{symbol, true}, why)
	}
}

func (s *Search) visit(symbol *object.Symbol) {
	defer symbol.Def.File.Blame()
	n := boxed // a type in a variable or in a generic function's dictionary may end up anywhere
	switch {
	case symbol.Is(object.Type):
		s.visitType(symbol)
		return
	case symbol.Is(object.Itab):
		n = needOf(symbol)
		s.noteItab(symbol)
	case symbol.Kind == object.Code:
		n = s.needOfCode(symbol)
		s.noteReflection(symbol)
		s.noteOwnSyscall(symbol)
	}
	outside := outsideRuntime(symbol)
	for _, r := range symbol.Relocs() {
		if r.Target != nil && (!r.Weak || s.Unpruned && r.Kind == object.Call) {
			s.follow(symbol, r, n, outside)
		}
	}
}

func (s *Search) follow(user *object.Symbol, r object.Reloc, n need, outside bool) {
	switch r.Kind {
	case object.UsesType, object.UsesField, object.InitsFirst:
	case object.Converts:
		s.box(r.Target, user)
	case object.CallsMethod:
		s.noteCall(signatureAt(r.Target, int(r.Addend)), user)
	case object.CallsMethodName:
		s.noteCallByName(string(r.Target.Data), user)
	default:
		s.noteUse(user, r.Target, outside)
		s.reach(r.Target, n, cause{from: user})
	}
}

// outsideRuntime reports whether a symbol's use of a variable opens the gates that have it as a key.
// Package cpu only declares the processor's features, which are such variables.
func outsideRuntime(user *object.Symbol) bool {
	return !known.InOwnRuntime(user.Package()) && user.Package() != "internal/cpu" && !known.ManagesWithoutCPUFeatures(user.Name)
}

func (s *Search) noteUse(user, symbol *object.Symbol, outside bool) {
	if outside {
		symbol.Marks |= usedOutsideRuntime
	}
	s.facts.noteUse(user, symbol)
}

// needOfCode returns what a function needs of the types that it mentions but does not convert.
func (s *Search) needOfCode(function *object.Symbol) need {
	for _, r := range function.Relocs() {
		if r.Kind == object.Call && slices.Contains(s.asserters, r.Target) {
			return named
		}
	}
	return present
}
