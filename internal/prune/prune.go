// Package prune finds what a whole program can use, before it is linked.
//
// Go's linker keeps all that is referred to. Yet a type that is only allocated needs no names or methods, and
// some references are never followed unless something else is linked. So we search the object files
// first, by finer rules, and mark as weak each reference that leads to something unneeded. The stock linker
// then drops it. docs/linking.md lists the rules. A program that is not pruned is larger, and just as right.
package prune

import (
	"errors"
	"io/fs"

	"github.com/mote/mote/internal/object"
)

// Options describe a link.
type Options struct {
	GOROOT  string // of the toolchain
	Entry   string // the first function to run
	DWARF   bool   // the linker will read it
	Scratch string // a directory for the archives that have to change
}

// Packages prunes a program, and returns the packages to link in its place.
func Packages(packages []object.Package, opts Options) ([]object.Package, error) {
	program, err := object.Load(opts.GOROOT, packages)
	if errors.Is(err, object.ErrForeign) || errors.Is(err, fs.ErrNotExist) { // the second in a GOROOT without src/cmd
		return packages, nil // we cannot see all that is referred to
	} else if err != nil {
		return nil, err
	}
	s := newSearch(program)
	for _, root := range []string{opts.Entry, trap, "runtime.mapinitnoop", "runtime..inittask", "main..inittask"} {
		s.reach(program.Lookup(root, object.ABI0), sized)
		s.reach(program.Lookup(root, object.ABIInternal), sized)
	}
	s.finish()
	if err := s.checkLinknames(); err != nil {
		return nil, err
	}
	s.cut(opts.DWARF)
	return program.Write(opts.Scratch)
}

// trap is the function that the linker puts in place of a weak pointer to nothing. It is a fatal error.
const trap = "runtime.unreachableMethod"

// cut rewrites the live symbols so that they lead the linker to no others.
func (s *search) cut(dwarf bool) {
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
			s.shareTrailer(symbol, dwarf)
		}
	}
	s.closeGates()
}
