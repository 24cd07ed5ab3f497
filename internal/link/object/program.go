// Package object reads the compiler's archives as one program, and holds the model that the linker's passes share.
//
// A Definition is a symbol as an object has it, and a Symbol is what the linker makes of that.
package object

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mote/mote/internal/link/parallel"
)

// Options say how to load a program.
type Options struct {
	GOROOT        string // of the toolchain; see Release.builtins
	SourceRoot    string // what $GOROOT stands for in the names of source files, if anything
	DebugInfo     bool   // symbols that only DWARF needs can be found by name
	CompareCopies bool   // the copies of a symbol in several packages must be equal

	Tools []string // the import paths of several main packages, in place of "main"
}

// A Program is a main package and all that it imports.
type Program struct {
	Release  *Release
	Packages []*Package // each after its imports, starting with the runtime's
	Files    []*File    // in the same order
	Mains    []*Package // one, or each tool

	byPath    map[string]*Package
	names     nameTable
	builtins  []builtin
	byContent [contentShards]contentShard
	missing   sync.Map // from a name to its undefined *Symbol
}

// A builtin is one of the runtime's best known symbols, which objects name by their places in a list.
type builtin struct {
	name
	definition Definition
}

// Load reads the archives, which are given by import path. The main package's is "main".
func Load(archives map[string]string, opts Options) (_ *Program, err error) {
	defer Catch(&err)
	p := &Program{byPath: map[string]*Package{}}
	for i := range p.byContent {
		p.byContent[i].symbols = map[contentHash]*Symbol{}
	}
	if err := p.readPackages(archives, opts.Tools); err != nil {
		return nil, err
	}
	parallel.All(p.Files, func(f *File) {
		defer f.Blame()
		p.findImports(f)
		f.readSources(opts.SourceRoot)
	})
	if err := Problems(p.names.fill(p.Files, opts)); err != nil {
		return nil, err
	}
	for _, path := range opts.Tools {
		if err := Problems(p.checkTool(p.byPath[path])); err != nil {
			return nil, err
		}
	}
	parallel.All(p.Packages, func(pkg *Package) { pkg.release() }) // most names are never read again
	for _, n := range p.Release.builtins(opts.GOROOT) {
		p.builtins = append(p.builtins, builtin{n, p.names.find(n)})
	}
	return p, nil
}

func (p *Program) readPackages(archives map[string]string, tools []string) (err error) {
	paths := slices.Sorted(maps.Keys(archives))
	read := make(map[string]*Package, len(paths))
	for _, path := range paths {
		read[path] = &Package{Path: path, Archive: archives[path]}
	}
	errs := make([]error, len(paths))
	parallel.Each(len(paths), func(i int) { errs[i] = read[paths[i]].read() })
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	roots := []string{"runtime", "main"}
	if len(tools) > 0 {
		roots = append(roots[:1], tools...)
	}
	for _, root := range roots {
		if read[root] == nil {
			return fmt.Errorf("the import configuration has no package %s", root)
		}
	}
	if p.Release, err = releaseOf(read["runtime"].toolchain); err != nil {
		return fmt.Errorf("package runtime: %w", err)
	}
	for i, path := range tools {
		read[path].tool = i + 1
	}
	for _, root := range roots {
		if err := p.add(read[root], read); err != nil {
			return err
		} else if root != "runtime" {
			p.Mains = append(p.Mains, read[root])
		}
	}
	return nil
}

// add puts a package in the program after its imports, if it fits them.
func (p *Program) add(pkg *Package, read map[string]*Package) error {
	if p.byPath[pkg.Path] != nil {
		return nil
	}
	p.byPath[pkg.Path] = pkg
	compiled := pkg.Files[0]
	defer compiled.Blame()
	switch want := read["runtime"].toolchain; {
	case pkg.toolchain != want:
		return fmt.Errorf("package %s was compiled for %q, but the runtime for %q", pkg.Path, pkg.toolchain, want)
	case compiled.flags&fileUnlinkable != 0:
		return fmt.Errorf("package %s was compiled without -p, so it cannot be linked", pkg.Path)
	}
	for path, fingerprint := range compiled.importedPackages() {
		imported := read[path]
		if imported == nil {
			return fmt.Errorf("package %s imports %s, which the import configuration lacks", pkg.Path, path)
		} else if fingerprint != imported.Files[0].fingerprint() {
			return fmt.Errorf("package %s was compiled against another version of %s than %s", pkg.Path, path, imported.Archive)
		} else if err := p.add(imported, read); err != nil {
			return err
		}
	}
	p.Packages = append(p.Packages, pkg)
	for _, f := range pkg.Files {
		f.program, f.index = p, uint32(len(p.Files))
		p.Files = append(p.Files, f)
	}
	return nil
}

func (p *Program) findImports(f *File) {
	list := f.block(blockPackages)
	f.imports = make([]*File, len(list)/stringSize)
	for i := 1; i < len(f.imports); i++ {
		// As in the names of symbols, a path has %2e for each dot after its last slash, and the like.
		path, _ := url.PathUnescape(f.text(list[i*stringSize:]))
		if p.byPath[path] == nil {
			panic(fmt.Errorf("it refers to package %q, which nothing imports", path))
		}
		f.imports[i] = p.byPath[path].Files[0]
	}
}

// Has reports whether a package is part of the program.
func (p *Program) Has(path string) bool { return p.byPath[path] != nil }

// Find returns the definition of a name, or the zero Definition.
func (p *Program) Find(text string, abi ABI) Definition { return p.names.find(name{text, abi}) }

// Lookup returns nil if the program does not define the symbol.
func (p *Program) Lookup(text string, abi ABI) *Symbol { return p.Find(text, abi).Symbol() }

// Func looks up a function as Go calls it.
func (p *Program) Func(name string) *Symbol { return p.Lookup(name, ABIInternal) }

// Mentioned is Lookup for data that the linker defines, so it also finds a name that live code only refers to.
func (p *Program) Mentioned(text string) *Symbol {
	if s := p.Lookup(text, ABI0); s != nil {
		return s
	}
	found, _ := p.missing.Load(name{text, ABI0})
	s, _ := found.(*Symbol)
	return s
}

// undefined returns the one symbol that stands for a name which no object defines.
func (p *Program) undefined(n name) *Symbol {
	s, _ := p.missing.LoadOrStore(n, &Symbol{Name: n.text})
	return s.(*Symbol)
}

// Make returns a live symbol of the linker's own. Its name is only for people.
func Make(name string, kind Kind, data []byte, relocs ...Reloc) *Symbol {
	return &Symbol{Name: name, Kind: kind, Data: data, Size: len(data), Align: 1, Live: true, hasRelocs: true, relocs: relocs}
}

// Sort puts symbols in the order of the objects. Those that the linker made go last, in the order that they had.
func (p *Program) Sort(symbols []*Symbol) {
	fileOf := func(s *Symbol) int {
		if s.Def.File == nil {
			return len(p.Files)
		}
		return int(s.Def.File.index)
	}
	byFile := make([][]*Symbol, len(p.Files)+1)
	for _, s := range symbols {
		byFile[fileOf(s)] = append(byFile[fileOf(s)], s)
	}
	parallel.Each(len(p.Files), func(i int) {
		slices.SortFunc(byFile[i], func(a, b *Symbol) int { return cmp.Compare(a.Def.number, b.Def.number) })
	})
	for _, sorted := range byFile {
		symbols = symbols[copy(symbols, sorted):]
	}
}

// Problems makes one error of the first few complaints, or returns nil if there are none.
func Problems(complaints []string) error {
	const most = 10
	if len(complaints) == 0 {
		return nil
	} else if len(complaints) > most {
		complaints = append(complaints[:most:most], fmt.Sprintf("and %d more", len(complaints)-most))
	}
	return errors.New(strings.Join(complaints, "\n\t"))
}
