// Programs with several main packages, which are called tools.
//
// The compiler gives every main package the path "main", so two tools use one name for different things. Such a name
// is private to its tool, and the table of names tells it from its namesakes as it does the two ABIs of a function.
// All else is shared as usual, which keeps one descriptor for each type and one itab for each pair.

package object

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// MaxTools is how many tools the range of ABI has room for.
const MaxTools = int(ABIStatic/2) - 1

// mainInName matches "main" as a package's path. A long shape goes by a hash of its name, which may hide that.
var mainInName = regexp.MustCompile(`(^|[^\w/~-])main(\.|$)|go\.shape\.[0-9a-f]{32}`)

// HasOwn reports whether the package, which may be nil, is a tool to which the name can mean something else than to others.
func (pkg *Package) HasOwn(text string) bool {
	return pkg != nil && pkg.tool != 0 && (strings.Contains(text, "main") || strings.Contains(text, "go.shape.")) && mainInName.MatchString(text)
}

// CompiledAs returns the path that the compiler knew the package by.
func (pkg *Package) CompiledAs() string {
	if pkg.tool != 0 {
		return "main"
	}
	return pkg.Path
}

// Package returns the package with an import path, or nil.
func (p *Program) Package(path string) *Package { return p.byPath[path] }

// privateName returns the name under which a package's own definition stands in the table.
func (pkg *Package) privateName(n name) name {
	if n.abi != ABIStatic && pkg.HasOwn(n.text) {
		n.abi += 2 * ABI(pkg.tool)
	}
	return n
}

// FindFor returns what a name means to a package, which may be nil.
func (p *Program) FindFor(pkg *Package, text string, abi ABI) Definition {
	shared, private := p.Find(text, abi), pkg.privateName(name{text, abi})
	if private.abi == abi {
		return shared
	}
	// If a library has a copy too, the name only looks like one of main's.
	own := p.names.find(private)
	if !own.Exists() || shared.Exists() && own.flags()&duplicable != 0 && !strings.HasPrefix(text, "main.") {
		return shared
	}
	return own
}

// winnerInTool is winner for a record of a tool's.
func (d Definition) winnerInTool() Definition {
	if d.Exists() && !d.hasSharedName() {
		return d
	}
	if found := d.File.program.FindFor(d.File.Package, d.Name(), d.ABI()); found.Exists() {
		return found
	}
	return d
}

// owner returns the tool that a definition is private to, or 0. A content hash covers the names
// of what the contents refer to, so equal hashes mean equal symbols only if those are shared.
func (d Definition) owner() int {
	if d.File == nil || d.File.Package.tool == 0 || !d.Exists() {
		return 0
	}
	private := d.name().abi != d.ABI()
	if d.hashed() {
		private = private && d.kind() == Code
		for r := range slices.Chunk(d.relocs(), relocSize) {
			target := d.Resolve(r[relocTarget:])
			private = private || target != d && target.owner() != 0
		}
	} else if d.flags()&duplicable == 0 {
		private = true
	}
	if private {
		return d.File.Package.tool
	}
	return 0
}

// Label returns the symbol's name, with a tool's import path in place of a leading "main".
func (s *Symbol) Label() string {
	if rest, ok := strings.CutPrefix(s.Name, "main."); ok && s.Def.File != nil && s.Def.File.Package.tool != 0 {
		return SymbolPrefix(s.Package()) + "." + rest
	}
	return s.Name
}

// Provide has a name that nothing defines stand for a symbol.
func (p *Program) Provide(text string, abi ABI, s *Symbol) { p.missing.Store(name{text, abi}, s) }

// checkTool refuses a library's variable that go:linkname makes one with the tool's, since there is only one of it.
func (p *Program) checkTool(pkg *Package) (problems []string) {
	f := pkg.Files[0]
	for number := range f.first[blockNamedRefs] {
		d := Definition{f, number}
		if !d.hasSharedName() || d.flags()&duplicable != 0 || !strings.HasPrefix(d.Name(), "main.") {
			continue
		}
		if other := p.Find(d.Name(), d.ABI()); other.Exists() {
			problems = append(problems, fmt.Sprintf("package %s links to %s, of which each tool has its own; build %s without -multi",
				other.File.Package.Path, d.Name(), pkg.Path))
		}
	}
	return problems
}
