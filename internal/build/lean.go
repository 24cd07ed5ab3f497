package build

// Explaining a build that fails only because the lean os is a subset.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

type listedPackage struct {
	ImportPath string
	Imports    []string
	Error      *struct{ Err string }
}

// blameLean returns an error if a package compiles with the stock os but not with the lean one.
func (b *Build) blameLean() error {
	packages := b.compileEach()
	full, err := b.withStockOS()
	if err != nil {
		return nil
	}
	for i, p := range packages {
		if p.Error == nil {
			continue
		}
		if missing := missingNames(p.Error.Err); len(missing) > 0 && full.compiles(p.ImportPath) {
			return fmt.Errorf("package %s needs what the lean os lacks: %s; drop -lean", withImporters(packages[i:]), strings.Join(missing, ", "))
		}
	}
	return nil
}

func (b Build) withStockOS() (*Build, error) {
	b.lean = false
	_, err := b.derive()
	return &b, err
}

// compileEach returns the build's packages with their errors, each before its importers.
func (b *Build) compileEach() (packages []listedPackage) {
	args := b.listArgs("", append([]string{"-json=ImportPath,Imports,Error", "-export", "-deps"}, b.args.Packages...)...)
	cmd, err := b.moteGo("list", args...)
	if err != nil {
		return nil
	}
	out, _ := cmd.Output()
	for decoder := json.NewDecoder(bytes.NewReader(out)); ; {
		var p listedPackage
		if decoder.Decode(&p) != nil {
			return packages
		}
		packages = append(packages, p)
	}
}

// withImporters names the first package, and how the program comes to depend on it.
func withImporters(packages []listedPackage) string {
	chain := []string{packages[0].ImportPath}
	for _, p := range packages {
		if slices.Contains(p.Imports, chain[0]) {
			chain = slices.Insert(chain, 0, p.ImportPath)
		}
	}
	if len(chain) == 1 {
		return chain[0]
	}
	return packages[0].ImportPath + " (" + strings.Join(chain, " -> ") + ")"
}

// complaint matches the compiler's words for a missing name, however os was imported, or a missing method.
var complaint = regexp.MustCompile(`undefined: (?:\S+\.)?(\w+)|(?:no field or|missing) method (\w+)`)

func missingNames(compilerOutput string) (names []string) {
	for _, match := range complaint.FindAllStringSubmatch(compilerOutput, -1) {
		if match[1] != "" {
			names = append(names, "os."+match[1])
		} else {
			names = append(names, "os.File."+match[2])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
