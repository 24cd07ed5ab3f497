// The manual's commands work, and its maps of the code are whole.
//
// In a block fenced as "console", a line that starts with "$ " is a command. The lines after it are some
// of the lines that it prints, in order, with "…" for any text. A page's commands share a copy of the checkout.

package tests

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

type documented struct {
	command string
	output  []string
}

func documentedCommands(page string) (commands []documented) {
	for _, block := range regexp.MustCompile("(?ms)^```console\n\\$ (.*?)\n```").FindAllStringSubmatch(page, -1) {
		for text := range strings.SplitSeq(block[1], "\n$ ") {
			lines := strings.Split(text, "\n")
			commands = append(commands, documented{lines[0], lines[1:]})
		}
	}
	return commands
}

func glob(t *testing.T, patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, err := fs.Glob(os.DirFS(harness.Root()), pattern)
		must(t, err)
		names = append(names, matches...)
	}
	return names
}

func readPage(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(harness.Root(), name))
	must(t, err)
	return string(text)
}

func TestDocumentedCommands(t *testing.T) {
	t.Parallel()
	for _, page := range glob(t, "README.md", "docs/*.md", "docs/tour/*.md") {
		commands := documentedCommands(readPage(t, page))
		if len(commands) == 0 || *onStock {
			continue
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			dir := copyCheckout(t)
			for _, c := range commands {
				t.Run(strings.Fields(c.command)[0], func(t *testing.T) { c.check(t, dir) })
			}
		})
	}
}

func copyCheckout(t *testing.T) string {
	dir := t.TempDir()
	for _, folder := range []string{"rt0", "asm", "runtime", "examples", "docs"} {
		must(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(harness.Root(), folder))))
	}
	for _, file := range []string{"go.mod", "go.sum"} {
		must(t, os.WriteFile(filepath.Join(dir, file), []byte(readPage(t, file)), 0o666))
	}
	return dir
}

func (c documented) check(t *testing.T, dir string) {
	cmd := exec.Command("sh", "-c", c.command)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "PATH="+c.tools(t)+":"+os.Getenv("PATH"), "TERM=dumb")
	if strings.Contains(c.command, "dlv ") {
		cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME="+t.TempDir())
	}
	got := harness.RunCombined(cmd, 4**limit) // it may have to compile the runtime
	if !got.OK() {
		t.Fatalf("%s: %v", c.command, got)
	}
	lines := strings.Split(got.Stdout, "\n")
	for _, want := range c.output {
		pattern := regexp.MustCompile(`^\s*` + strings.NewReplacer(" … ", " .*", " …", ".*", "… ", ".*", "…", ".*").Replace(regexp.QuoteMeta(want)) + `\s*$`)
		i := slices.IndexFunc(lines, pattern.MatchString)
		if i < 0 {
			t.Fatalf("%s: no line %q in its place:\n%s", c.command, want, got.Stdout)
		}
		lines = lines[i+1:]
	}
}

// tools returns a folder with the programs that we build for the command. It skips one that this machine cannot run.
func (c documented) tools(t *testing.T) string {
	words, dir := strings.Fields(c.command), t.TempDir()
	provide := func(name, path string, err error) {
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(dir, name)))
	}
	mote, err := harness.MotePath()
	provide("mote", mote, err)
	if slices.Contains(words, "explain") || slices.Contains(words, "dlv") || slices.Contains(words, "gdb") {
		needPtrace(t)
	}
	if slices.Contains(words, "dlv") {
		delve, err := harness.Stock.BuildTool(harness.Delve)
		provide("dlv", delve, err)
	}
	for _, probe := range [][]string{{"gdb", "-nx", "-batch", "-ex", "python pass"}, {"perf", "stat", "-e", "cpu-clock:u", "true"}, {"readelf", "--version"}} {
		if slices.Contains(words, probe[0]) {
			if got := run(command(t, probe[0], probe[1:]...)); !got.OK() {
				t.Skipf("%s does not work here: %v", probe[0], got)
			}
		}
	}
	return dir
}

// Each row of the map is a folder, then words in backquotes of which those with a dot, or in the last cell, are in it.
func TestMapOfTheRuntimeIsWhole(t *testing.T) {
	var mapped []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z0-9/]+)/` (.*\\|)(.*)\\|$").FindAllStringSubmatch(readPage(t, "docs/runtime.md"), -1) {
		mapped = append(mapped, row[1])
		files := regexp.MustCompile(`\w+\.(go|s)\b`).FindAllString(row[2], -1)
		for _, name := range append(files, regexp.MustCompile(`\w+`).FindAllString(row[3], -1)...) {
			mapped = append(mapped, row[1]+"/"+name)
		}
	}
	for _, name := range mapped {
		if len(glob(t, name)) == 0 {
			t.Errorf("docs/runtime.md names %s, which does not exist", name)
		}
	}
	for _, name := range glob(t, "runtime/*", "runtime/*/*") {
		if filepath.Ext(name) == "" && !strings.HasPrefix(name, "runtime/std/") && !slices.Contains(mapped, name) {
			t.Errorf("docs/runtime.md does not say what %s holds", name)
		}
	}
}

func TestMapOfTheCommandIsWhole(t *testing.T) {
	var mapped []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(internal/.*)/` .*`(.*)` \\|$").FindAllStringSubmatch(readPage(t, "docs/internals.md"), -1) {
		if mapped = append(mapped, row[1]); len(glob(t, row[1]+"/"+row[2])) == 0 {
			t.Errorf("docs/internals.md names %s/%s, which does not exist", row[1], row[2])
		}
	}
	for _, file := range glob(t, "internal/*/*.go", "internal/*/*/*.go") {
		if folder := filepath.Dir(file); !slices.Contains(mapped, folder) && filepath.Base(folder) != "testdata" {
			t.Errorf("docs/internals.md does not say what %s holds", folder)
			mapped = append(mapped, folder)
		}
	}
}

func TestTourIsListedAndLinkedInOrder(t *testing.T) {
	listed := regexp.MustCompile(`(?m)^(\d+)\. \[.*?\]\(tour/(.*?)\)`).FindAllStringSubmatch(readPage(t, "docs/runtime.md"), -1)
	if pages := glob(t, "docs/tour/*.md"); len(listed) != len(pages) {
		t.Errorf("docs/runtime.md lists %d chapters of %d", len(listed), len(pages))
	}
	for i, chapter := range listed {
		page := readPage(t, "docs/tour/"+chapter[2])
		if !strings.HasPrefix(page, "# "+chapter[1]+". ") {
			t.Errorf("%s is not headed as chapter %s", chapter[2], chapter[1])
		}
		if i+1 < len(listed) && !strings.HasSuffix(page, "]("+listed[i+1][2]+").\n") {
			t.Errorf("%s does not end with a link to %s", chapter[2], listed[i+1][2])
		}
	}
}

func TestTableOfPassesIsWhole(t *testing.T) {
	var want, got []string
	for _, pass := range regexp.MustCompile(`\{"(.*?)", l\.\w+\}`).FindAllStringSubmatch(readPage(t, "internal/link/link.go"), -1) {
		want = append(want, pass[1])
	}
	_, table, _ := strings.Cut(readPage(t, "docs/linking.md"), "| Passes |")
	table, _, _ = strings.Cut(table, "\n\n")
	for _, cell := range regexp.MustCompile(`\n\| [^|]*`).FindAllString(table, -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell, -1) {
			got = append(got, name[1])
		}
	}
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("docs/linking.md lists the passes %q, and the linker runs %q", got, want)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range glob(t, "README.md", "CHANGELOG.md", "tests/README.md", "docs/*.md", "docs/tour/*.md") {
		for _, link := range regexp.MustCompile(`\]\(([^:#)]+)[#)]`).FindAllStringSubmatch(readPage(t, page), -1) {
			if _, err := os.Stat(filepath.Join(harness.Root(), filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
