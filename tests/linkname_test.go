// Every name that the stock runtime lets modules link to must link, or be refused by name.

package tests

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

// A mark is a go:linkname in the stock runtime.
type mark struct {
	variable bool
	known    bool // its comment names modules that use it
}

func TestMarkedLinknames(t *testing.T) {
	if *onStock {
		t.Skip("stock Go refuses none")
	}
	for _, release := range []string{harness.Go126, harness.Go127} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			toolchain := harness.Toolchain{Release: release}
			marks := stockMarks(t, toolchain.Reference())
			if !marks["runtime.gopark"].known || !marks["runtime.sched"].variable || !marks["reflect.typelinks"].known {
				t.Fatalf("the stock sources were misread: %v", marks)
			}

			_, err := toolchain.BuildIn(programLinkingTo(t, marks), "sample")
			for _, line := range regexp.MustCompile(`(?m)^mote: package main links to (.+?): (.+)$`).FindAllStringSubmatch(fmt.Sprint(err), -1) {
				for symbol := range strings.SplitSeq(line[1], ", ") {
					if marks[symbol].known && strings.Contains(line[2], "has nothing that serves") {
						t.Errorf("%s has well-known users, so it needs a reason of its own", symbol)
					}
					delete(marks, symbol)
				}
			}
			if _, err := toolchain.BuildIn(programLinkingTo(t, marks), "sample"); err != nil {
				t.Fatalf("some names are neither provided nor refused: %v", err)
			}

			// A variable links whether we define it or not.
			dir := t.TempDir()
			_, err = toolchain.Output(dir, "build", "-o", "runtime.a", "runtime")
			must(t, err)
			symbols, err := toolchain.Reference().Output(dir, "tool", "nm", "runtime.a")
			must(t, err)
			for symbol, mark := range marks {
				if mark.variable && !regexp.MustCompile(`(?m) [BDR] `+regexp.QuoteMeta(symbol)+`$`).MatchString(symbols) {
					t.Errorf("the variable %s is neither provided nor refused", symbol)
				}
			}
		})
	}
}

// stockMarks returns the marks of names in package runtime, and those of other names that have known users.
func stockMarks(t *testing.T, stock harness.Toolchain) map[string]mark {
	goroot, err := stock.GoEnv("GOROOT")
	must(t, err)
	files, err := stock.Output(harness.Root(), "list", "-f", `{{join .GoFiles " "}}`, "runtime")
	must(t, err)
	variables := map[string]bool{}
	var comments []*ast.CommentGroup
	for name := range strings.FieldsSeq(files) {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(goroot, "src/runtime", name), nil, parser.ParseComments)
		must(t, err)
		comments = append(comments, file.Comments...)
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.VAR {
				for _, spec := range group.Specs {
					for _, variable := range spec.(*ast.ValueSpec).Names {
						variables[variable.Name] = true
					}
				}
			}
		}
	}

	// The linker has a table of marked names that only the standard library may use.
	loader, err := os.ReadFile(filepath.Join(goroot, "src/cmd/link/internal/loader/loader.go"))
	must(t, err)
	marks := map[string]mark{}
	for _, group := range comments {
		known := strings.Contains(group.Text(), "hall of shame")
		for _, comment := range group.List {
			words := strings.Fields(comment.Text)
			if words[0] != "//go:linkname" {
				continue
			}
			symbol := append(words, "runtime."+words[1])[2]
			if (known || strings.HasPrefix(symbol, "runtime.")) && !strings.Contains(string(loader), "\t\""+symbol+"\":") {
				marks[symbol] = mark{variables[words[1]], known}
			}
		}
	}
	return marks
}

func programLinkingTo(t *testing.T, marks map[string]mark) (dir string) {
	var declarations, uses strings.Builder
	for i, symbol := range slices.Sorted(maps.Keys(marks)) {
		declaration, use := "func name%d()", "name%d"
		if marks[symbol].variable {
			declaration, use = "var name%d byte", "&name%d"
		}
		fmt.Fprintf(&declarations, "//go:linkname name%d %s\n"+declaration+"\n", i, symbol, i)
		fmt.Fprintf(&uses, use+",", i)
	}
	const program = "package main\nimport _ \"unsafe\"\n%svar all = []any{%s}\nfunc main() { println(all) }\n"
	return module(t, map[string]string{"main.go": fmt.Sprintf(program, &declarations, &uses)})
}

func TestLinknameRefusal(t *testing.T) {
	t.Parallel()
	const library = `package jit
		import "unsafe"
		//go:linkname last runtime.lastmoduledatap
		var last unsafe.Pointer
		//go:linkname stop runtime.noSuchFunction
		func stop()
		//go:noinline
		func Load() { println(last); stop() }
		func Harmless() {}`
	buildCalling := func(function string) error {
		dir := module(t, map[string]string{"main.go": "package main\nimport \"sample/jit\"\nfunc main() { jit." + function + "() }"})
		must(t, os.Mkdir(filepath.Join(dir, "jit"), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, "jit/jit.go"), []byte(library), 0o666))
		_, err := harness.Mote.BuildIn(dir, "sample")
		return err
	}
	must(t, buildCalling("Harmless"))
	mustMatch(t, fmt.Sprint(buildCalling("Load")),
		`(?m)^mote: package sample/jit links to runtime.lastmoduledatap: .*use encoding/json`,
		`(?m)^mote: package sample/jit links to runtime.noSuchFunction: .*use go build$`)
}
