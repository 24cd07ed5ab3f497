// Checking that every reference can be filled in.

package link

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/internal/linkname"
)

// A reference is a relocation and the symbol that has it.
type reference struct {
	from *object.Symbol
	object.Reloc
}

// checkReferences looks only at live symbols, as modules declare many names that a given program never uses.
func (l *linker) checkReferences() error {
	// Interpreters such as yaegi list every function of the library. A call through such a list panics instead.
	if s := l.program.Func(known.WriteHeapDump); s != nil && s.Live && l.callsDirectly(s) {
		return fmt.Errorf("the program uses %s, which mote does not support; a heap profile from runtime/pprof may serve", s.Name)
	}
	if err := l.checkForeignObjects(); err != nil {
		return err
	}
	var stockOnly linkname.Check
	var problems []string
	for _, r := range l.doubtfulReferences() {
		undefined := r.Target != nil && r.Target.Kind == object.Undefined
		if r.Target != nil && r.from.Package() != "runtime" {
			stockOnly.Note(r.from.Package(), r.Target.Name, undefined)
		}
		if !canRelocate(r.Reloc) {
			problems = append(problems, fmt.Sprintf("package %s: %s has a relocation of kind %d, which only dynamic linking needs; "+
				"compile it without -shared and -dynlink", r.from.Package(), r.from.Name, r.Kind))
		} else if undefined {
			problems = append(problems, l.describeUndefined(r))
		}
	}
	if err := stockOnly.Err(); err != nil {
		return err
	}
	return object.Problems(slices.Compact(problems))
}

func (l *linker) callsDirectly(function *object.Symbol) bool {
	for _, s := range l.live {
		for _, r := range s.Relocs() {
			if r.Kind == object.Call && r.Target == function {
				return true
			}
		}
	}
	return false
}

// doubtfulReferences returns the few that need a closer look.
func (l *linker) doubtfulReferences() []reference {
	var doubtful []*object.Symbol
	for _, name := range linkname.Refused() {
		doubtful = append(doubtful, l.program.Lookup(name, object.ABI0), l.program.Func(name))
	}
	doubtful = slices.DeleteFunc(doubtful, func(s *object.Symbol) bool { return s == nil || !s.Live })
	for _, s := range l.live {
		if s.Kind == object.Undefined {
			doubtful = append(doubtful, s)
		}
	}
	return slices.Concat(parallel.Batches(l.live, func(symbols []*object.Symbol) (found []reference) {
		for _, s := range symbols {
			for _, r := range s.Relocs() {
				if r.Width != 0 && (!canRelocate(r) || slices.Contains(doubtful, r.Target)) {
					found = append(found, reference{s, r})
				}
			}
		}
		return found
	})...)
}

func (l *linker) describeUndefined(r reference) string {
	name := r.Target.Name
	if name == known.Main {
		return "function main is undeclared in the main package"
	}
	problem := fmt.Sprintf("package %s: %s refers to %s, which is not defined", r.from.Package(), r.from.Name, name)
	if s := l.program.Func(name); s != nil {
		return problem + " for ABI0, as assembly calls it, but only for ABIInternal in package " + s.Package()
	} else if s := l.program.Lookup(name, object.ABI0); s != nil {
		return problem + " for ABIInternal, as Go calls it, but only for ABI0 in package " + s.Package()
	}
	return problem
}

func (l *linker) checkLinknames() error {
	if !l.limitLinknames {
		return nil
	}
	return l.program.CheckLinknames()
}

// checkForeignObjects refuses a .syso file that the program needs. Others, such as resources for Windows, are passed over.
func (l *linker) checkForeignObjects() error {
	for _, pkg := range l.program.Packages {
		for _, foreign := range pkg.Foreign {
			f, err := elf.NewFile(bytes.NewReader(foreign.Bytes))
			if err != nil {
				continue
			}
			symbols, err := f.Symbols()
			if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
				return fmt.Errorf("package %s: %s is damaged: %w", pkg.Path, foreign.Name, err)
			}
			for _, symbol := range symbols {
				exported := elf.ST_BIND(symbol.Info) != elf.STB_LOCAL && symbol.Section != elf.SHN_UNDEF
				if s := l.program.Mentioned(symbol.Name); exported && s != nil && s.Live {
					return fmt.Errorf("package %s needs %s from %s, but mote links no .syso file; write it in Go or its assembly, "+
						"use go:embed for data, or use go build", pkg.Path, symbol.Name, foreign.Name)
				}
			}
		}
	}
	return nil
}
