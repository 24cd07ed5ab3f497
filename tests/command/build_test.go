package command

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestHelp(t *testing.T) {
	p := newProject(t, nil)
	for verb := range strings.FieldsSeq("build install run test vet list env mod tool bench goroot clean version") {
		wantContains(t, p.mote("help"), "\n  "+verb+" ")
		wantContains(t, p.mote("help", verb), "Usage: mote "+verb)
		wantEqual(t, p.mote(verb, "-h"), p.mote("help", verb))
	}
	wantEqual(t, p.try().Status, "exit status 2")
}

func TestUsersFlagsJoinOurs(t *testing.T) {
	tagged := func(tag string) string {
		return "//go:build " + tag + "\n\npackage main\n\nfunc init() { print(\"" + tag + " \") }\n"
	}
	p := newProject(t, files{
		"main.go": "package main\n\nvar word = \"unset\"\n\nfunc main() { println(word) }\n",
		"a.go":    tagged("a"), "b.go": tagged("b"), "c.go": tagged("mote"), "d.go": tagged("motecheck"),
	})
	wantEqual(t, p.mote("run", "-tags", "a,b", "-ldflags=-s -w -X 'main.word=two words'", "."), "a b mote two words\n")
	p = p.with("GOFLAGS=-buildvcs=false -tags=a -ldflags=-X=main.word=env")
	wantEqual(t, p.mote("run", "-check", "."), "a mote motecheck env\n")
	wantEqual(t, p.mote("run", "-tags=b", "."), "b mote env\n")
	wantContains(t, p.mote("build", "-gcflags=-m"), "can inline main")
}

func TestUsersToolexec(t *testing.T) {
	p := newProject(t, files{"spy": "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec \"$@\"\n"})
	p.mote("build", `-toolexec="`+p.path("spy")+`"`)
	p.wantHello("app")
	wantContains(t, p.read("spy.log"), "/compile ", "-wb=false", "/link ")
}

func TestOutputs(t *testing.T) {
	p := newProject(t, files{"cmd/one/main.go": hello, "cmd/two/main.go": hello, "lib/lib.go": "package lib\n"})
	p.mote("build", "-o", "bin/", "./...")
	p.mote("-C", "cmd/one", "build", "main.go")
	p.mote("build", "-C", "cmd/two")
	for _, name := range []string{"bin/app", "bin/one", "bin/two", "cmd/one/main", "cmd/two/two"} {
		p.wantHello(name)
	}
	wantEqual(t, p.read("go.mod"), goMod)
}

func TestModesRelink(t *testing.T) {
	p := newProject(t, nil)
	var sizes []int
	for _, mode := range []string{"-strip", "-debug", "-debug=false"} {
		p.mote("build", mode)
		wantEqual(t, p.run(p.path("app")), "hello\n")
		sizes = append(sizes, len(p.read("app")))
		file, err := elf.Open(p.path("app"))
		check(t, err)
		_, noSymbols := file.Symbols()
		_, noDWARF := file.DWARF()
		file.Close()
		if debug := mode == "-debug"; (noSymbols == nil) != debug || (noDWARF == nil) != debug {
			t.Errorf("%s: symbols: %v; DWARF: %v", mode, noSymbols, noDWARF)
		}
	}
	if strip, debug, plain := sizes[0], sizes[1], sizes[2]; strip > plain || plain >= debug {
		t.Errorf("sizes: -strip %d, default %d, -debug %d", strip, plain, debug)
	}
}

func TestNothingIsRedone(t *testing.T) {
	p := newProject(t, nil)
	p.mote("build")
	if log := p.mote("build", "-x"); strings.Contains(log, "/compile ") || strings.Contains(log, "/link ") {
		t.Errorf("a second build did work:\n%s", log)
	}
	// Neither kind of build may mistake the other's output for its own.
	p.run("go", "build")
	p.mote("build")
	p.wantHello("app")
}

func TestFailedBuildKeepsOutput(t *testing.T) {
	p := newProject(t, nil)
	p.mote("build")
	before := p.read("app")
	p.write(files{"main.go": "package main\n\nfunc main() { mistake() }\n"})
	ours, stock := p.try("build"), harness.Run(p.cmd("go", "build", "-o", "other"), limit)
	wantEqual(t, ours.Status, stock.Status)
	wantEqual(t, ours.Stderr, stock.Stderr)

	p.write(files{"main.go": "package main\n\nfunc main() { missing() }\n\nfunc missing()\n", "empty.s": ""})
	wantContains(t, p.try("build").Stderr, "mote: package main: main.main refers to main.missing, which is not defined")
	if p.read("app") != before {
		t.Error("the output changed")
	}
}

func TestReproducible(t *testing.T) {
	var outputs []string
	for range 2 {
		p := newProject(t, nil).with("MOTE_CACHE=" + tempDir(t))
		p.mote("build", "-trimpath")
		p.wantHello("app")
		outputs = append(outputs, p.read("app"))
	}
	if outputs[0] != outputs[1] {
		t.Error("two builds with -trimpath differ")
	}
}

func TestToolchainSwitch(t *testing.T) {
	p := newProject(t, files{"go.mod": goMod + "\ntoolchain " + harness.Go127 + "\n"}).with("GOTOOLCHAIN=auto", "GOROOT=")
	if result := harness.Run(p.cmd("go", "version"), limit); !strings.Contains(result.Stdout, harness.Go127) {
		t.Skipf("the go command does not switch to %s: %v", harness.Go127, result)
	}
	p.write(files{"new.go": "//go:build !go1.27\n\npackage main\n\nvar _ = wrongToolchain\n"})
	p.mote("build")
	p.wantHello("app")

	// The module that counts is the one that -C leads to.
	outside := newProject(t, nil).with(p.env...)
	outside.mote("build", "-C", p.dir, "-o", outside.path("app"))
	outside.wantHello("app")
}

var usesLibrary = files{
	"main.go":    "package main\n\nimport \"example.com/lib\"\n\nfunc main() { println(lib.Word) }\n",
	"lib/go.mod": "module example.com/lib\n\ngo 1.26.0\n",
	"lib/lib.go": "package lib\n\nconst Word = \"hello\"\n",
}

func TestWorkspace(t *testing.T) {
	p := newProject(t, usesLibrary)
	p.write(files{"go.work": "go 1.26.0\n\nuse (\n\t.\n\t./lib\n)\n"})
	p.mote("build")
	p.wantHello("app")
}

func TestVendoring(t *testing.T) {
	p := newProject(t, usesLibrary)
	p.write(files{"go.mod": goMod + "\nrequire example.com/lib v1.0.0\n\nreplace example.com/lib => ./lib\n"})
	p.run("go", "mod", "vendor")
	check(t, os.RemoveAll(p.path("lib")))
	p.mote("build")
	p.wantHello("app")
}

func TestVet(t *testing.T) {
	p := newProject(t, nil)
	p.mote("vet")
	p.write(files{"bad.go": "//go:build mote\n\npackage main\n\nfunc f(x int) { x = x }\n"})
	if result := p.try("vet", "./..."); result.OK() || !strings.Contains(result.Stderr, "self-assignment") {
		t.Error(result)
	}
}

func TestStandardPatterns(t *testing.T) {
	p := newProject(t, nil)
	wantContains(t, p.mote("build", "-n", "-a", "container/..."), "# container/list\n", "# container/ring\n")
}

func TestSourceFromCheckout(t *testing.T) {
	p := newProject(t, files{"main.go": "package main\n\nimport \"runtime\"\n\nfunc main() { println(runtime.Added) }\n"})
	for _, dir := range []string{"rt0", "asm", "runtime"} {
		check(t, os.CopyFS(p.path("_fork/"+dir), os.DirFS(filepath.Join(harness.Root(), dir))))
	}
	p.write(files{"_fork/runtime/added.go": "package runtime\n\nconst Added = \"hello\"\n"})
	p.with("MOTE_SOURCE=_fork", "MOTE_CACHE="+tempDir(t)).mote("build")
	p.wantHello("app")
}

// The module compares its code and data with a checksum that the linker leaves in a section of its own.
func TestFIPSModuleChecksItself(t *testing.T) {
	p := newProject(t, files{"main.go": "package main\n\nimport \"crypto/sha256\"\n\nfunc main() { println(sha256.Sum256(nil)[0]) }\n"})
	for _, version := range []string{"off", "v1.0.0"} {
		wantEqual(t, p.with("GOFIPS140="+version, "GODEBUG=fips140=on").mote("run", "."), "227\n")
	}
}
