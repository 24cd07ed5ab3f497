// Each example does what its comment says.

package tests

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestExampleHello(t *testing.T) {
	if got := run(example(t, "hello")); !got.OK() || got.Stderr != "hello, world\n" {
		t.Error(got)
	}
}

func TestExampleArgs(t *testing.T) {
	inputs := map[string][]string{
		"plain":     {"args", "one", "two words", "é"},
		"empty":     {"", "", "x", ""},
		"not-utf8":  {"args", "\xff\xfe", "a\x80b"},
		"very-long": {"args", strings.Repeat("x", 100_000)},
		"50000":     slices.Repeat([]string{"a", "bc"}, 25_000),
	}
	for _, mode := range modes {
		for name, argv := range inputs {
			t.Run(mode.name+"/"+name, func(t *testing.T) {
				runWith := func(toolchain harness.Toolchain) harness.Result {
					cmd := command(t, build(t, toolchain, "./examples/args"))
					cmd.Args, cmd.Env = argv, []string{}
					return run(cmd)
				}
				want := runWith(mode.toolchain.Reference())
				if !strings.HasSuffix(want.Stdout, fmt.Sprintf("arg[%d]: %s\n", len(argv)-1, argv[len(argv)-1])) {
					t.Fatalf("on stock Go: %.300v", want)
				}
				if problems := differences(runWith(mode.toolchain), want, harness.Normalise); problems != "" {
					t.Error(problems)
				}
			})
		}
	}
}

func TestExampleGoroutines(t *testing.T) {
	expect(t, run(example(t, "goroutines")), harness.Success, "4 workers summed the squares up to 100: 338350\n")
}

func TestExampleEcho(t *testing.T) {
	expect(t, run(example(t, "echo")), harness.Success, "\n")
	expect(t, run(example(t, "echo", "", "two words", "é")), harness.Success, " two words é\n")

	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	must(t, err)
	defer full.Close()
	cmd := example(t, "echo", "lost")
	cmd.Stdout = full
	if got := run(cmd); got.Status != "exit status 1" || !strings.Contains(got.Stderr, "no space left") {
		t.Error(got)
	}
}

func TestExampleCat(t *testing.T) {
	large := strings.Repeat("line\r\n\x00\xff", 50_000)
	cmd := example(t, "cat")
	cmd.Stdin = strings.NewReader(large)
	expect(t, run(cmd), harness.Success, large)

	cmd = example(t, "cat", "a é", "missing", "-", ".", "a é")
	cmd.Stdin = strings.NewReader("input")
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "a é"), []byte(large), 0o644))
	got := run(cmd)
	expect(t, got, "exit status 1", large+"input"+large)
	if got.Stderr != "cat: open missing: no such file or directory\ncat: read .: is a directory\n" {
		t.Errorf("standard error is %q", got.Stderr)
	}
}

func TestExampleInit(t *testing.T) {
	const shellStatus = 128
	t.Run("passes the status on", func(t *testing.T) {
		expect(t, run(example(t, "init", "sh", "-c", "echo hi; exit 3")), "exit status 3", "hi\n")
		expect(t, run(example(t, "init", "sh", "-c", "kill -9 $$")), fmt.Sprint("exit status ", shellStatus+9), "")
		expect(t, run(example(t, "init", "./missing")), "exit status 127", "")
		expect(t, run(example(t, "init")), "exit status 2", "")
	})
	t.Run("forwards signals", func(t *testing.T) {
		cmd := example(t, "init", "sh", "-c", `trap 'exit 5' TERM; echo $PPID; while :; do sleep 0.01; done`)
		process, parent := start(t, isolate(t, cmd, syscall.CLONE_NEWPID))
		if parent != "1" {
			t.Errorf("init runs as process %s", parent)
		}
		must(t, cmd.Process.Signal(syscall.SIGTERM))
		expect(t, process.Wait(), "exit status 5", "")
	})
	t.Run("reaps orphans", func(t *testing.T) {
		// A zombie still accepts signal 0, so the loop ends only once the orphan is reaped.
		script := `orphan=$(sleep 0.02 >&- & echo $!); while kill -0 $orphan; do sleep 0.01; done; echo reaped`
		expect(t, run(isolate(t, example(t, "init", "sh", "-c", script), syscall.CLONE_NEWPID)), harness.Success, "reaped\n")
	})
}

func TestExampleUnshare(t *testing.T) {
	needUserNamespaces(t)
	got := run(example(t, "unshare", "sh", "-c", "id -u; xargs </proc/self/uid_map"))
	expect(t, got, harness.Success, fmt.Sprintf("0\n0 %d 1\n", os.Geteuid()))
	expect(t, run(example(t, "unshare", "./missing")), "exit status 1", "")
}

func TestExampleHTTPServer(t *testing.T) {
	cmd := example(t, "httpserver", "-addr", "127.0.0.1:0")
	process, line := start(t, cmd)
	response, err := http.Get(strings.TrimPrefix(line, "listening on ") + "/<html>")
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	if kind := response.Header.Get("Content-Type"); string(body) != "hello from /<html>\n" || !strings.HasPrefix(kind, "text/plain") {
		t.Errorf("got %q as %s", body, kind)
	}
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	expect(t, process.Wait(), harness.Success, "")
}
