// Package tests checks whole programs built by mote. README.md in this folder says how to run and extend it.
package tests

import (
	"flag"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

var (
	onStock = flag.Bool("stock", false, "put stock Go in mote's place, to test the tests")
	full    = flag.Bool("full", false, "also build the programs with heavy imports in every mode")
	limit   = flag.Duration("limit", time.Minute, "how long a program may run before it counts as hung")
)

func TestMain(m *testing.M) {
	defer harness.Cleanup()
	m.Run()
}

// build builds pkg with the toolchain under test.
func build(t *testing.T, toolchain harness.Toolchain, pkg string) string {
	t.Helper()
	toolchain.Stock = toolchain.Stock || *onStock
	binary, err := toolchain.Build(pkg)
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// command prepares a program to run in an empty folder, with none of the user's runtime settings.
func command(t *testing.T, binary string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	return cmd
}

func run(cmd *exec.Cmd) harness.Result { return harness.Run(cmd, *limit) }
