// Package tests checks whole programs built by mote. README.md in this folder says how to run and extend it.
package tests

import (
	"bufio"
	"flag"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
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
	must(t, err)
	return binary
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// command prepares a program to run in an empty folder, with none of the user's runtime settings.
func command(t *testing.T, binary string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	return cmd
}

// example prepares an example, as mote builds it.
func example(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	return command(t, build(t, harness.Mote, "./examples/"+name), args...)
}

// program prepares a case of a topic, as mote builds it.
func program(t *testing.T, topic string, args ...string) *exec.Cmd {
	t.Helper()
	return command(t, build(t, harness.Mote, "./tests/testdata/"+topic), args...)
}

func run(cmd *exec.Cmd) harness.Result { return harness.Run(cmd, *limit) }

// expect checks how a program ended and all that it wrote to standard output.
func expect(t *testing.T, got harness.Result, status, stdout string) {
	t.Helper()
	if got.Status != status || got.Stdout != stdout {
		t.Errorf("want %s and output %.300q, got %.3000v", status, stdout, got)
	}
}

// start starts cmd and waits for its first line of output. Its input stays open until the test ends.
func start(t *testing.T, cmd *exec.Cmd) (process *harness.Process, line string) {
	t.Helper()
	_, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	process, err = harness.Start(cmd, *limit)
	must(t, err)
	t.Cleanup(func() {
		cmd.Process.Kill()
		process.Wait()
	})
	line, err = bufio.NewReader(output).ReadString('\n')
	if err == io.EOF {
		t.Fatalf("the program ended early: %v", process.Wait())
	}
	return process, strings.TrimSpace(line)
}

// isolate makes cmd root of a new user namespace, with the others that flags name.
// It skips the test on a machine that forbids them.
func isolate(t *testing.T, cmd *exec.Cmd, flags uintptr) *exec.Cmd {
	t.Helper()
	if err := harness.CanIsolate(flags); err != nil {
		t.Skip(err)
	}
	return harness.Isolate(cmd, flags)
}

func needUserNamespaces(t *testing.T) {
	t.Helper()
	isolate(t, new(exec.Cmd), syscall.CLONE_NEWNS)
}

// waitFor polls until done holds, or fails once a program would count as hung.
func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(*limit); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}
