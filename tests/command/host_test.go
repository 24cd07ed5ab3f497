package command

// A linux/arm64 host, played by QEMU: mote, the go command and the compiler are all Arm programs.

import (
	"encoding/json"
	"flag"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

var emulate = flag.Bool("arm64", false, "also build on an emulated linux/arm64 host, whose Go toolchain is downloaded")

// onArm starts a command in namespaces of its own, where the kernel hands Arm executables to QEMU.
const onArm = `#!/bin/sh
set -e
misc=/proc/sys/fs/binfmt_misc
mount -t binfmt_misc none $misc
printf %s ':arm64:M:18:\xb7\x00::'"$(command -v qemu-aarch64):" >$misc/register
exec "$@"
`

func armHost(t *testing.T, p *project) func(args ...string) harness.Result {
	if _, err := exec.LookPath("qemu-aarch64"); err != nil {
		t.Skip(err)
	}
	p.write(files{"on-arm": onArm})
	isolated := func(p *project, args ...string) harness.Result {
		return harness.Run(harness.Isolate(p.cmd(p.path("on-arm"), args...), syscall.CLONE_NEWNS), 3*limit)
	}
	if result := isolated(p, "true"); !result.OK() {
		t.Skipf("needs binfmt_misc in a user namespace, which came with Linux 6.7: %v", result)
	}

	var toolchain struct{ Dir string }
	check(t, json.Unmarshal([]byte(p.run("go", "mod", "download", "-json", "golang.org/toolchain@v0.0.1-"+runtime.Version()+".linux-arm64")), &toolchain))
	// A module has neither executable files nor further go.mod files.
	root := tempDir(t)
	p.run("sh", "-ec", `cp -R "$0/." "$1"; cd "$1"; chmod -R u+wx .; cp src/_go.mod src/go.mod`, toolchain.Dir, root)
	p.with("GOARCH=arm64", "CGO_ENABLED=0").run("go", "build", "-C", harness.Root(), "-trimpath", "-o", p.path("mote"), "./cmd/mote")

	arm := p.with("PATH="+root+"/bin:/usr/bin:/bin", "GOROOT=", "GOTOOLCHAIN=local", "GOCACHE="+tempDir(t), "MOTE_CACHE="+tempDir(t), "GOBIN=", "GOPATH="+p.path("go"))
	return func(args ...string) harness.Result {
		return isolated(arm, append([]string{p.path("mote")}, args...)...)
	}
}

func TestArm64Host(t *testing.T) {
	if !*emulate {
		t.Skip("takes minutes; give -arm64")
	}
	p := newProject(t, files{"main.go": "package main\n\nfunc main() { panic(\"now\") }\n"})
	try := armHost(t, p)
	mote := func(args ...string) string {
		t.Helper()
		result := try(args...)
		if !result.OK() {
			t.Fatalf("mote %q: %v", args, result)
		}
		return result.Stdout
	}
	wantContains(t, mote("version"), "linux/arm64")

	for _, mode := range []string{"-debug=false", "-strip", "-debug"} {
		p.mote("build", "-trimpath", mode, "-o", "native")
		mote("install", "-trimpath", mode)
		if p.read("native") != p.read("go/bin/linux_amd64/app") {
			t.Errorf("%s: the two hosts' programs differ", mode)
		}
	}

	p.write(files{"other/main.go": hello})
	p.mote("build", "-trimpath", "-multi", "-o", "native", "./...")
	if mote("build", "-trimpath", "-multi", "-o", "box", "./..."); p.read("native") != p.read("box") {
		t.Error("the two hosts' boxes differ")
	}

	mote("build", "-trimpath", "-strip")
	mote("build", "-trimpath", "-strip", "-debug", "-o", "twin")
	p.write(files{"crash": harness.Run(p.cmd(p.path("app")), limit).Stderr})
	wantContains(t, mote("symbolize", "twin", "crash"), "main.main(", "main.go:3")
	wantEqual(t, mote("size", "-trimpath"), p.mote("size", "-trimpath"))
	mote("vet", "-trimpath")
	wantContains(t, try("run", "-trimpath", "-exec", "env", ".").Stderr, "panic: now")

	for _, line := range []string{"run .", "run -trace out .", "test", "bench", "explain"} {
		if result := try(strings.Fields(line)...); result.OK() || !strings.Contains(result.Stderr, "this host is linux/arm64") {
			t.Errorf("mote %s: %v", line, result)
		}
	}
}
