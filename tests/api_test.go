// Everything that GOROOT/api promises of package runtime and those below it must compile and link.

package tests

import (
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

var apiLine = regexp.MustCompile(`^pkg (runtime(?:/(?:coverage|debug|metrics|pprof|trace))?)(?: \(linux-amd64\))?, (.*?)(?: #\d+)?$`)

// apiUses turn a declaration into a statement that needs it to have that type. The first match counts.
var apiUses = []struct {
	declaration *regexp.Regexp
	use         string
}{
	{regexp.MustCompile(`.*(//deprecated|WriteHeapDump).*`), ""}, // TestRefusals has the second
	{regexp.MustCompile(`^const (\w+) = (.*)`), "_ = map[bool]int{false: 0, $1 == $2: 1}"},
	{regexp.MustCompile(`^const (\w+) ideal-.*`), "const _ = $1"},
	{regexp.MustCompile(`^(?:const|var) (\w+) (.*)`), "keep[$2]($1)"},
	{regexp.MustCompile(`^func (\w+)(?:\[.*?\])?(\(.*)`), "keep[func$2]($1)"},
	{regexp.MustCompile(`^method \((\*?\w+)\) (\w+)\((.*)`), "keep[func($1, $3](($1).$2)"},
	{regexp.MustCompile(`^type (\w+) struct, embedded (\w+)`), "keep[$2]($1{}.$2)"},
	{regexp.MustCompile(`^type (\w+) struct, (\w+) \[\d+\]struct$`), "keep($1{}.$2)"},
	{regexp.MustCompile(`^type (\w+) struct, (\w+) (.*)`), "keep[$3]($1{}.$2)"},
	{regexp.MustCompile(`^type (\w+) interface, (\w+)\((.*)`), "keep[func($1, $3]($1.$2)"},
	{regexp.MustCompile(`^type (\w+) .*`), "keep(new($1))"},
}

var typeParameter = regexp.MustCompile(`\$\d`)

func useOf(t *testing.T, declaration string) string {
	declaration = typeParameter.ReplaceAllString(declaration, "int")
	for _, rule := range apiUses {
		if rule.declaration.MatchString(declaration) {
			return rule.declaration.ReplaceAllString(declaration, rule.use)
		}
	}
	t.Fatalf("no rule for %q", declaration)
	return ""
}

// apiStatements returns the uses of each package's declarations, up to a release.
func apiStatements(t *testing.T, release string) map[string]string {
	goroot, err := harness.Stock.GoEnv("GOROOT")
	must(t, err)
	lists, _ := filepath.Glob(filepath.Join(goroot, "api", "go1*.txt"))
	if len(lists) == 0 {
		t.Skip(goroot, "has no api folder")
	}
	statements := map[string]string{}
	for _, list := range lists {
		if version.Compare(strings.TrimSuffix(filepath.Base(list), ".txt"), release) > 0 {
			continue
		}
		text, err := os.ReadFile(list)
		must(t, err)
		for line := range strings.SplitSeq(string(text), "\n") {
			if strings.HasPrefix(line, "pkg runtime") {
				if match := apiLine.FindStringSubmatch(line); match != nil {
					statements[match[1]] += useOf(t, match[2]) + "\n"
				}
			}
		}
	}
	return statements
}

const apiMain = `package main
var kept []any
func keep[T any](v T) { kept = append(kept, v) }
func main() { println(len(kept)) }
`

const apiFile = `package main
import (. %q; "context"; "io"; "os"; "time"; "unsafe")
var _ struct { context.Context; io.Writer; os.File; time.Time; p unsafe.Pointer }
func init() {
%s}
`

// module writes a module of the given files.
func module(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	files["go.mod"] = "module sample\n\ngo 1.26\n"
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	return dir
}

func TestAPI(t *testing.T) {
	for _, release := range []string{harness.Go126, harness.Go127} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			files := map[string]string{"main.go": apiMain}
			for pkg, statements := range apiStatements(t, release) {
				files[filepath.Base(pkg)+".go"] = fmt.Sprintf(apiFile, pkg, statements)
			}
			if len(files) != 7 {
				t.Fatalf("found declarations for %d packages, want 6", len(files)-1)
			}
			binary, err := harness.Toolchain{Release: release, Stock: *onStock}.BuildIn(module(t, files), "sample")
			must(t, err)
			expect(t, run(command(t, binary)), harness.Success, "")
		})
	}
}
