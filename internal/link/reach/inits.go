// Package initialisers: their order, and which of them, or of their statements, the program can do without.

package reach

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/effects"
	"github.com/mote/mote/internal/link/object"
)

// An initialiser is a function that sets a package's variables, or one that the programmer named init.
type initialiser struct {
	function *object.Symbol
	effects.Summary
	runs     bool
	sleeping []*effects.Statement // optional, and so far unwanted; their relocations are weak meanwhile
}

// findInits lists each main package's initialisers in the order that the language prescribes.
func (s *Search) findInits() {
	var functions []*object.Symbol
	found := map[*object.Symbol]*initialiser{}
	ofRuntime := map[*object.Symbol]bool{}
	first := schedule(s.program.Lookup("runtime..inittask", object.ABI0), ofRuntime)
	s.initsOf = map[*object.Package][]*initialiser{}
	for _, main := range s.program.Mains {
		root := s.program.FindFor(main, "main..inittask", object.ABI0).Symbol()
		for _, task := range slices.Concat(first, schedule(root, maps.Clone(ofRuntime))) {
			for _, r := range task.Relocs() {
				if r.Kind != object.Address {
					continue
				}
				if found[r.Target] == nil {
					found[r.Target], functions = &initialiser{function: r.Target}, append(functions, r.Target)
				}
				s.initsOf[main] = append(s.initsOf[main], found[r.Target])
			}
		}
	}
	summaries := make([]effects.Summary, len(functions))
	if !s.Unpruned {
		summaries = effects.Summarise(functions)
	}
	for i, function := range functions {
		s.addInit(found[function], summaries[i])
	}
}

// schedule orders the tasks that one leads to, and that are not done yet. A task lists a package's initialisers and
// its imports' tasks. The next is always the first by name of those whose imports are done.
func schedule(root *object.Symbol, done map[*object.Symbol]bool) (order []*object.Symbol) {
	waitsFor, importers := map[*object.Symbol]int{}, map[*object.Symbol][]*object.Symbol{}
	var ready []*object.Symbol
	var find func(task *object.Symbol)
	find = func(task *object.Symbol) {
		if _, seen := waitsFor[task]; seen || task == nil || done[task] {
			return
		}
		waitsFor[task] = 0
		for _, r := range task.Relocs() {
			if r.Kind == object.InitsFirst && !done[r.Target] {
				waitsFor[task]++
				importers[r.Target] = append(importers[r.Target], task)
				find(r.Target)
			}
		}
		if waitsFor[task] == 0 {
			ready = append(ready, task)
		}
	}
	for find(root); len(ready) > 0; {
		next := slices.MinFunc(ready, func(a, b *object.Symbol) int { return strings.Compare(a.Name, b.Name) })
		order, done[next] = append(order, next), true
		ready = slices.DeleteFunc(ready, func(task *object.Symbol) bool { return task == next })
		for _, importer := range importers[next] {
			if waitsFor[importer]--; waitsFor[importer] == 0 {
				ready = append(ready, importer)
			}
		}
	}
	if len(order) < len(waitsFor) {
		panic(&object.Damage{Package: root.Def.File.Package, Cause: errors.New("its imports form a cycle")})
	}
	return order
}

func (s *Search) addInit(init *initialiser, summary effects.Summary) {
	init.Summary = summary
	for _, statement := range init.Statements {
		if statement.Optional {
			init.sleeping = append(init.sleeping, statement)
			for _, r := range statement.Relocs {
				r.Weak = true
			}
		}
	}
	s.inits = append(s.inits, init)
	if !init.Optional {
		s.run(init, cause{note: "a package initialiser"})
	}
}

func (s *Search) run(init *initialiser, why cause) {
	init.runs = true
	s.reach(init.function, present, why)
}

func firstLive(statement *effects.Statement) *object.Symbol {
	if i := slices.IndexFunc(statement.WantedBy, isLive); i >= 0 {
		return statement.WantedBy[i]
	}
	return nil
}

// wakeInits links the initialisers and statements that live symbols have come to want.
func (s *Search) wakeInits() {
	for _, init := range s.inits {
		for i := 0; i < len(init.Statements) && !init.runs; i++ {
			if wanting := firstLive(init.Statements[i]); wanting != nil {
				s.run(init, cause{from: wanting, note: "a package initialiser that sets or copies it"})
			}
		}
		init.sleeping = slices.DeleteFunc(init.sleeping, func(statement *effects.Statement) bool {
			wanting := firstLive(statement)
			if wanting == nil {
				return false
			}
			for _, r := range statement.Relocs {
				r.Weak = false
				s.reach(r.Target, s.needOfCode(init.function), cause{from: init.function, note: "in the statement that sets or copies %s", subject: wanting})
				s.noteUse(init.function, r.Target, outsideRuntime(init.function))
			}
			return true
		})
	}
}

// Inits returns the functions to run before a package's main, in order. For nil, they are only the gates'.
func (s *Search) Inits(main *object.Package) []*object.Symbol {
	var before, packages, after []*object.Symbol
	for _, g := range s.gates.ofRuntime {
		if g.isOpen && !g.spared[main] {
			before, after = append(before, g.before), append(after, g.after)
		}
	}
	for _, init := range s.initsOf[main] {
		if init.runs {
			packages = append(packages, init.function)
		}
	}
	return slices.DeleteFunc(slices.Concat(before, packages, after), func(f *object.Symbol) bool { return f == nil })
}
