// In a box, what is linked depends on all the tools together, but each must still run the initialisers that it needs.

package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestLeastProgramsInOneBox(t *testing.T) {
	t.Parallel()
	dir, names := t.TempDir(), []string{}
	must(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module least\n\ngo 1.26.0\n"), 0o666))
	for _, file := range glob(t, "tests/testdata/least/*.go") {
		// A program that lists all types would have every tool run every initialiser.
		if name := strings.TrimSuffix(filepath.Base(file), ".go"); !strings.Contains(readPage(t, file), "go:linkname") {
			names = append(names, name)
			must(t, os.Mkdir(filepath.Join(dir, name), 0o777))
			must(t, os.WriteFile(filepath.Join(dir, name, "main.go"), []byte(readPage(t, file)), 0o666))
		}
	}
	for _, args := range [][]string{{"-o", "own/", "./..."}, {"-multi", "-o", "box", "./..."}} {
		_, err := harness.Mote.Output(dir, "build", args...)
		must(t, err)
	}
	for _, name := range names {
		got, want := run(command(t, filepath.Join(dir, "box"), name)), run(command(t, filepath.Join(dir, "own", name)))
		if problems := differences(got, want, harness.Normalise); problems != "" {
			t.Errorf("%s: %sthe box's stderr:\n%.4000s", name, problems, got.Stderr)
		}
	}
}
