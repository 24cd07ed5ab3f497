// What pruning leaves out, and what it must not disturb. TestLeastPrograms checks that what it keeps is enough.

package tests

import (
	"debug/dwarf"
	"debug/elf"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestPrunedParts(t *testing.T) {
	for _, c := range []struct{ pattern, without, with string }{
		{`^os\.checkPidfd$|^runtime\.mapassign`, "./examples/echo", "tests/testdata/least/once-variables.go"},
		{`^errors\.init$`, "./examples/echo", "tests/testdata/least/errors-as.go"},
		{`^reflect\.callMethod$`, "./examples/args", "tests/testdata/least/reflect-named-method.go"},
		{`^runtime\.initCPUAtBoot$|chacha8`, "./examples/args", "./examples/httpserver"},
		{`^runtime\.gopanic$`, "tests/testdata/least/fault-nil.go", "tests/testdata/least/fault-deferred.go"},
		{`^runtime\.(pollEvents|runTimers)$`, "tests/testdata/least/goroutine-creator.go", "tests/testdata/least/pipe.go"},
		{`^runtime\.runTimers$`, "./examples/echo", "./examples/httpserver"},
		{`^runtime\.copystack$`, "./examples/hello", "tests/testdata/least/large-frames.go"},
		{`fmtFloat$|Ftoa`, "./examples/args", "tests/testdata/least/format-complex.go"},
		{`^internal/fmtsort\.`, "./examples/args", "tests/testdata/least/format-map.go"},
	} {
		pattern := regexp.MustCompile(c.pattern)
		if found := linked(functions(t, c.without), pattern); len(found) > 0 {
			t.Errorf("%s links %v", c.without, found)
		}
		if len(linked(functions(t, c.with), pattern)) == 0 {
			t.Errorf("%s matches nothing even in %s", pattern, c.with)
		}
	}
}

func TestServerLacksTheDefaultTransport(t *testing.T) {
	server := functions(t, "./examples/httpserver")
	if found := linked(server, regexp.MustCompile(`^net/http\.(ProxyFromEnvironment|Serve|\(\*Server\)\.Serve)$`)); !slices.Equal(found, []string{"net/http.(*Server).Serve"}) {
		t.Errorf("it links %v", found)
	}
}

func TestEqualInstancesAreFolded(t *testing.T) {
	if found := linked(functions(t, "tests/testdata/least/generic-instances.go"), regexp.MustCompile(`^main\.hold\[go\.shape`)); len(found) != 2 {
		t.Errorf("want one instance for numbers and one for pointers, got %v", found)
	}
}

func TestLaunchCodeLiesTogether(t *testing.T) {
	var hot, all []uint64
	for addr, name := range functions(t, "./examples/httpserver") {
		if all = append(all, addr); slices.Contains([]string{"runtime.schedinit", "runtime.mallocgc", "os.init", "net/http.init", "main.main"}, name) {
			hot = append(hot, addr)
		}
	}
	span := func(addrs []uint64) uint64 { return slices.Max(addrs) - slices.Min(addrs) }
	if len(hot) != 5 || span(hot) > span(all)/4 {
		t.Errorf("%d functions of the launch span %d bytes of %d", len(hot), span(hot), span(all))
	}
}

func TestAssemblyMayClobberTheFramePointer(t *testing.T) {
	if got := run(program(t, "framepointer")); !got.OK() || got.Stderr != "6 11 16\n" {
		t.Error(got)
	}
}

func TestDescriptorsOfPrivateTypesHaveNoNames(t *testing.T) {
	for file, want := range map[string]bool{"large-mask.go": false, "hash-fields.go": true} {
		binary, err := os.ReadFile(build(t, harness.Mote, "tests/testdata/least/"+file))
		must(t, err)
		if got := regexp.MustCompile(`\*main\.(large|cell|key)`).Match(binary); got != want {
			t.Errorf("%s has its types' names: %v, want %v", file, got, want)
		}
	}
}

// A key that is inlined would leave its gate shut on a program that needs it.
func TestGatedFunctionsAreNotInlined(t *testing.T) {
	files, mayInline := token.NewFileSet(), map[string]bool{}
	var gates ast.Node
	for _, name := range glob(t, "rt0/*.go", "runtime/*/*.go") {
		file, err := parser.ParseFile(files, filepath.Join(harness.Root(), name), nil, parser.ParseComments)
		must(t, err)
		if filepath.Base(name) == "gate.go" {
			gates = file.Decls[len(file.Decls)-1]
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
				mayInline[qualifiedName(f.Recv, f.Name)] = f.Doc == nil ||
					!slices.ContainsFunc(f.Doc.List, func(c *ast.Comment) bool { return c.Text == "//go:noinline" })
			}
		}
	}
	functions := 0
	ast.Inspect(gates, func(node ast.Node) bool {
		var name string
		switch node := node.(type) {
		case *ast.Ident:
			name = node.Name
		case *ast.SelectorExpr:
			name = qualifiedName(node.X, node.Sel)
		}
		if inlinable, isFunc := mayInline[name]; inlinable {
			t.Errorf("%s is in a gate, so it needs //go:noinline", name)
		} else if isFunc {
			functions++
		}
		return name == ""
	})
	if functions < 50 {
		t.Errorf("found only %d functions in the gates", functions)
	}
}

// qualifiedName returns "T.name" for a method, from its receiver or a method expression.
func qualifiedName(receiver ast.Node, name *ast.Ident) (qualified string) {
	if list, ok := receiver.(*ast.FieldList); ok && list == nil {
		return name.Name
	}
	ast.Inspect(receiver, func(node ast.Node) bool {
		if last, ok := node.(*ast.Ident); ok {
			qualified = last.Name + "." + name.Name
		}
		return true
	})
	return qualified
}

// Functions shrink after the compiler has described them.
func TestDWARFMatchesTheCode(t *testing.T) {
	for _, release := range []string{harness.Go126, harness.Go127} {
		file := openELF(t, build(t, harness.Toolchain{Release: release}.With("-debug"), "./examples/args"))
		symbols, err := file.Symbols()
		must(t, err)
		ends := map[uint64]bool{}
		for _, s := range symbols {
			if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 && !strings.HasPrefix(s.Name, "go:") {
				ends[s.Value+s.Size] = true
			}
		}
		data, err := file.DWARF()
		must(t, err)
		checked := 0
		check := func(what string, end uint64) {
			if checked++; !ends[end] {
				t.Errorf("%s: %s ends at %#x, where no function does", release, what, end)
			}
		}
		for entries := data.Reader(); ; {
			entry, err := entries.Next()
			if must(t, err); entry == nil {
				break
			}
			if ranges, _ := data.Ranges(entry); entry.Tag == dwarf.TagSubprogram && len(ranges) == 1 {
				check("an entry", ranges[0][1])
			} else if entry.Tag == dwarf.TagCompileUnit {
				rows, err := data.LineReader(entry)
				must(t, err)
				for row := new(dwarf.LineEntry); rows != nil && rows.Next(row) == nil; {
					if row.EndSequence {
						check("a line table", row.Address)
					}
				}
			}
		}
		if checked < len(ends) {
			t.Errorf("%s: %d ranges for %d functions", release, checked, len(ends))
		}
	}
}
