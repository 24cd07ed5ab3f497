package command

// What mote cannot do, it says in one line, and it leaves no output.

import (
	"os"
	"strings"
	"testing"
)

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ env, args, want string }{
		{"", "build -race", "-race needs cgo"},
		{"", "test . -v -race", "-race needs cgo"},
		{"", "run -msan .", "-msan needs cgo"},
		{"", "build -asan", "-asan needs cgo"},
		{"", "build -linkshared", "-linkshared needs cgo"},
		{"GOFLAGS=-race", "build", "-race needs cgo"},
		{"", "build -buildmode=plugin", "-buildmode=plugin is not supported"},
		{"", "build -buildmode pie", "-buildmode=pie is not supported"},
		{"GOFLAGS=-buildmode=c-shared", "build", "-buildmode=c-shared is not supported"},
		{"", "build -compiler=gccgo", "-compiler=gccgo is not supported"},
		{"", "build -ldflags=-linkmode=external", "-linkmode=external is not supported"},
		{"GOOS=windows", "build", "set GOOS=linux GOARCH=amd64"},
		{"GOARCH=arm64", "vet", "linux/arm64 is not supported"},
		{"GOEXPERIMENT=simd", "build", "GOEXPERIMENT=simd"},
		{"GOEXPERIMENT=jsonv2,runtimefreegc", "build", "GOEXPERIMENT=runtimefreegc"},
		{"PATH=/nonexistent", "build", "no go command in PATH; install"},
		{"MOTE_SOURCE=/nonexistent", "build", "MOTE_SOURCE must name a checkout"},
		{"MOTE_CACHE=/dev/null/cache", "build", "set MOTE_CACHE"},
		{"", "build -C nowhere", "nowhere"},
		{"", "build -debug=often", `"often" for -debug`},
		{"", "build -o", "needs an argument: -o"},
		{"", "build -multi", "name it with -o"},
		{"", "build -multi -o bin/", "name it with -o"},
		{"", "build -multi -o app main.go", "not .go files"},
		{"", "build -multi -o app errors", "at least one main package"},
		{"", "run -multi .", "only with mote build and mote size"},
		{"", "biuld", `unknown command "biuld"`},
		{"", "install cmd/gofmt", "would overwrite the toolchain"},
		{"PATH=/nonexistent", "mod tidy", "no go command in PATH; install"},
	} {
		t.Run(c.env+" "+c.args, func(t *testing.T) {
			p := newProject(t, nil).with(strings.Fields(c.env)...)
			if stderr := p.refused(c.want, strings.Fields(c.args)...); strings.Count(stderr, "\n") != 1 {
				t.Errorf("want one line, got:\n%s", stderr)
			}
		})
	}
}

// refused checks that mote fails, with want in its last line, and returns its standard error.
func (p *project) refused(want string, args ...string) string {
	p.t.Helper()
	result := p.try(args...)
	stderr := withoutNotice(result.Stderr)
	last := stderr[strings.LastIndex(strings.TrimSpace(stderr), "\n")+1:]
	if result.OK() || !strings.HasPrefix(last, "mote: ") || !strings.Contains(last, want) {
		p.t.Errorf("want a refusal with %q, got %v", want, result)
	}
	if _, err := os.Stat(p.path("app")); err == nil {
		p.t.Error("an executable was written")
	}
	return stderr
}

func TestUnsupportedRelease(t *testing.T) {
	p := newProject(t, files{"bin/go": `#!/bin/sh
echo '{"GOROOT": "/old", "GOVERSION": "go1.24.2", "GOOS": "linux", "GOARCH": "amd64"}'
`})
	p = p.with("PATH=" + p.path("bin"))
	wantContains(t, p.refused("go1.24.2 is not supported", "build"), "set GOTOOLCHAIN=go1.27")
	wantContains(t, p.mote("version"), "mote version", "go1.24.2 is not supported")
}

func TestCgo(t *testing.T) {
	const user = "package main\n\nimport \"example.com/app/c\"\n\nfunc main() { c.Greet() }\n"
	const inC = "package c\n\nimport \"C\"\n\nfunc greet() {}\n"
	p := newProject(t, files{"main.go": user, "c/c.go": inC})
	p.refused("package example.com/app/c needs cgo", "build")

	p.write(files{"c/api.go": "package c\n\nfunc Greet() { greet() }\n"})
	p.refused("package example.com/app/c needs cgo", "run", ".")

	// With a fallback in Go, the package builds and gets no blame for other errors.
	p.write(files{"c/pure.go": "//go:build !cgo\n\npackage c\n\nfunc greet() { println(\"hello\") }\n"})
	p.with("CGO_ENABLED=1").mote("build")
	p.wantHello("app")
	p.write(files{"main.go": user + "var _ = mistake\n"})
	if result := p.try("build"); result.OK() || strings.Contains(result.Stderr, "cgo") {
		t.Error(result)
	}

	single := newProject(t, files{"main.go": "package main\n\nimport \"C\"\n\nfunc main() {}\n"})
	single.refused("needs cgo", "run", "main.go")
}

func TestRuntimeCgo(t *testing.T) {
	p := newProject(t, files{"load.go": "package main\n\nimport _ \"runtime/cgo\"\n"})
	p.refused("package runtime/cgo needs cgo", "build")
}
