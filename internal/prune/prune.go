// Package prune finds what a whole program can use, before it is linked.
//
// Go's linker keeps all that is referred to. Yet a type that is only allocated needs no names or methods, and
// some references are never followed unless something else is linked. So we search the object files
// first, by finer rules, and mark as weak each reference that leads to something unneeded. The stock linker
// then drops it. docs/linking.md lists the rules. A program that is not pruned is larger, and just as right.
package prune

import (
	"errors"

	"github.com/mote/mote/internal/object"
)

// Packages prunes a program that was compiled by the toolchain in goroot. It returns the packages
// to link in their place, whose archives are in dir if they had to change.
func Packages(goroot string, packages []object.Package, entry, dir string) ([]object.Package, error) {
	program, err := object.Load(goroot, packages)
	if errors.Is(err, object.ErrForeign) {
		return packages, nil // we cannot see what it refers to
	} else if err != nil {
		return nil, err
	}
	s := newSearch(program)
	for _, root := range []string{entry, trap, "runtime.mapinitnoop", "runtime..inittask", "main..inittask"} {
		s.reach(program.Lookup(root, object.ABI0), sized)
		s.reach(program.Lookup(root, object.ABIInternal), sized)
	}
	s.finish()
	s.cut()
	return program.Write(dir)
}

// trap is the function that the linker puts in place of a weak pointer to nothing. It is a fatal error.
const trap = "runtime.unreachableMethod"

// cut rewrites the live symbols so that they lead the linker to no others.
func (s *search) cut() {
	for _, symbol := range s.live {
		if symbol.Flags&object.Type != 0 {
			s.cutType(symbol)
		}
		for i := range symbol.Relocs {
			r := &symbol.Relocs[i]
			if r.Weak || !links(r.Kind) || r.Target() == nil || s.isLive(r.Target()) {
				continue
			}
			// The linker cannot resolve a weak call, and forgets what was weak in an initialiser that it edits.
			if symbol.Edit(); symbol.IsFunc() {
				r.Retarget(s.function(trap))
			} else {
				r.Weak = true
			}
		}
		if symbol.IsFunc() {
			s.shareTrailer(symbol)
		}
	}
	s.closeGates()
}
