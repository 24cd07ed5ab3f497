// Package command tests the mote command as a user meets it.
//
// Each test works in a project of its own. All share Go's build cache, and most
// programs import nothing, so that a build costs little more than a link.
package command

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

const limit = 4 * time.Minute // for one command on a cold cache

const (
	goMod = "module example.com/app\n\ngo 1.26.0\n"
	hello = "package main\n\nfunc main() { println(\"hello\") }\n"
)

func TestMain(m *testing.M) {
	defer harness.Cleanup()
	m.Run()
}

type files = map[string]string

// A project is a directory, and the way in which commands are run in it.
type project struct {
	t       *testing.T
	dir     string
	command string // the mote executable
	env     []string
}

// newProject writes a module that prints hello, but for the files given. Its path is an awkward one.
func newProject(t *testing.T, content files) *project {
	t.Helper()
	command, err := harness.MotePath()
	check(t, err)
	p := &project{t: t, dir: filepath.Join(tempDir(t), "my prøject's"), command: command}
	p.write(files{"go.mod": goMod, "main.go": hello})
	p.write(content)
	return p
}

func tempDir(t *testing.T) string {
	dir, err := harness.TempDir()
	check(t, err)
	return dir
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(content files) {
	p.t.Helper()
	for name, text := range content {
		check(p.t, errors.Join(os.MkdirAll(filepath.Dir(p.path(name)), 0o777), os.WriteFile(p.path(name), []byte(text), 0o777)))
	}
}

func (p *project) read(name string) string {
	p.t.Helper()
	data, err := os.ReadFile(p.path(name))
	check(p.t, err)
	return string(data)
}

// with returns the project with more in its environment.
func (p project) with(env ...string) *project {
	p.env = append(p.env[:len(p.env):len(p.env)], env...)
	return &p
}

// subtest runs f with the project reporting to the subtest.
func (p project) subtest(name string, f func(t *testing.T, p *project)) {
	p.t.Run(name, func(t *testing.T) {
		p.t = t
		f(t, &p)
	})
}

func (p *project) cmd(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Environ(), p.env...)
	return cmd
}

// try runs mote.
func (p *project) try(args ...string) harness.Result {
	return harness.Run(p.cmd(p.command, args...), limit)
}

// mote runs mote, which must succeed, and returns all that it printed.
func (p *project) mote(args ...string) string {
	p.t.Helper()
	return p.run(p.command, args...)
}

func (p *project) run(program string, args ...string) string {
	p.t.Helper()
	result := harness.Run(p.cmd(program, args...), limit)
	if !result.OK() {
		p.t.Fatalf("%s %q: %v", program, args, result)
	}
	return result.Stdout + withoutNotice(result.Stderr)
}

const firstBuildNotice = "mote: first build"

func withoutNotice(stderr string) string {
	if strings.HasPrefix(stderr, firstBuildNotice) {
		_, stderr, _ = strings.Cut(stderr, "\n")
	}
	return stderr
}

// wantHello checks that an executable works, and on our runtime: the stock one alone is over a megabyte.
func (p *project) wantHello(name string) {
	p.t.Helper()
	wantEqual(p.t, p.run(p.path(name)), "hello\n")
	if size := len(p.read(name)); size > 500_000 {
		p.t.Errorf("%s has %d bytes: is the stock runtime in it?", name, size)
	}
}

func wantEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func wantContains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}
