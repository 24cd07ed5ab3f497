package command

// Output that cannot be written.

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestUnwritableOutput(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	check(t, err)
	defer full.Close()
	p := newProject(t, nil)
	p.mote("build", "-debug")
	for _, line := range []string{
		"help", "help build", "version", "version -m app", "goroot", "env", "list", "doc errors", "mod graph", "tool", "test",
		"size", "size -json", "size -why main.main", "bench -runs 1 app",
	} {
		cmd := p.cmd(p.command, strings.Fields(line)...)
		cmd.Stdout = full
		if result := harness.Run(cmd, limit); result.OK() || !strings.Contains(result.Stderr, "no space left on device") {
			t.Errorf("mote %s: %v", line, result)
		}
	}
}

func TestOutputToOneFileKeepsItsOrder(t *testing.T) {
	p := newProject(t, nil)
	const script = `"$0" list -m -e -f '{{.Path}}' >log 2>&1 && "$0" fmt -x >>log 2>&1`
	p.write(files{"main.go": hello + "\n\n"})
	p.run("sh", "-c", script, p.command)
	wantContains(t, p.read("log"), "example.com/app\n", "gofmt -l -w main.go\nmain.go\n")
}

func TestFullDiskKeepsOutput(t *testing.T) {
	if err := harness.CanIsolate(syscall.CLONE_NEWNS); err != nil {
		t.Skip(err)
	}
	// The disk has room for hello, but not for the program that is built from 1 MB of text.
	const script = `mount -t tmpfs -o size=512k tmpfs disk && cp old disk/app && ! "$0" "$@" && cmp old disk/app && ls -A disk`
	p := newProject(t, files{"disk/mount point": ""})
	p.mote("build", "-o", "old")
	p.write(files{"main.go": "package main\n\nfunc main() { println(\"" + strings.Repeat("text", 1<<18) + "\") }\n"})
	p = p.with("GOBIN=" + p.path("disk"))
	for _, line := range []string{"build -o disk/app", "build -o disk", "install"} {
		cmd := p.cmd("sh", append([]string{"-c", script, p.command}, strings.Fields(line)...)...)
		result := harness.Run(harness.Isolate(cmd, syscall.CLONE_NEWNS), limit)
		if !result.OK() || result.Stdout != "app\n" || !strings.Contains(result.Stderr, "no space left on device") {
			t.Errorf("mote %s: %v", line, result)
		}
	}
}
