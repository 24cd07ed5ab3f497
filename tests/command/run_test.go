package command

// "mote run" and "mote test" start programs, which must find the world as the user left it.

import (
	"bufio"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

const probe = `package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
)

func main() {
	switch os.Args[1] {
	case "echo":
		fmt.Printf("%q ", os.Args[2:])
		io.Copy(os.Stdout, os.Stdin)
		os.Exit(42)
	case "env":
		fmt.Print(strings.Join(os.Environ(), "\x00"))
	case "goroot":
		fmt.Println(runtime.GOROOT())
	case "panic":
		_ = strings.Repeat("x", -len(os.Args))
	case "wait":
		c := make(chan os.Signal, 1)
		signal.Notify(c, syscall.SIGUSR1)
		fmt.Println("ready")
		fmt.Println(<-c)
		io.Copy(io.Discard, os.Stdin)
	}
}
`

func TestRun(t *testing.T) {
	p := newProject(t, files{"main.go": probe})

	p.subtest("arguments, input and status", func(t *testing.T, p *project) {
		cmd := p.cmd(p.command, "run", "main.go", "echo", "-race", "", "a b", "x.go")
		cmd.Stdin = strings.NewReader("input")
		result := harness.Run(cmd, limit)
		wantEqual(t, result.Stdout, `["-race" "" "a b" "x.go"] input`)
		wantEqual(t, withoutNotice(result.Stderr), "")
		wantEqual(t, result.Status, "exit status 42")
	})

	p.subtest("environment", func(t *testing.T, p *project) {
		cmd := p.with("CGO_ENABLED=1", "ODD=a b\n\xff").cmd(p.command, "run", ".", "env")
		want := cmd.Environ()
		if got := strings.Split(harness.Run(cmd, limit).Stdout, "\x00"); !slices.Equal(got, want) {
			t.Errorf("got %d variables that differ from the user's %d", len(got), len(want))
		}
		wantEqual(t, p.mote("run", ".", "goroot"), p.run("go", "env", "GOROOT"))
	})

	p.subtest("exec", func(t *testing.T, p *project) {
		wantContains(t, p.mote("run", "-exec", "env ADDED=1", ".", "env"), "ADDED=1")
	})

	p.subtest("tracebacks name real files", func(t *testing.T, p *project) {
		stderr := p.try("run", ".", "panic").Stderr
		wantContains(t, stderr, "/src/strings/strings.go:", p.path("main.go:"))
		for _, match := range regexp.MustCompile(`\n\t(.*):\d+`).FindAllStringSubmatch(stderr, -1) {
			_, err := os.Stat(match[1])
			check(t, err)
		}
	})

	p.subtest("signals", func(t *testing.T, p *project) {
		cmd := p.cmd(p.command, "run", ".", "wait")
		_, err := cmd.StdinPipe() // held open, so that the program stays
		check(t, err)
		stdout, err := cmd.StdoutPipe()
		check(t, err)
		process, err := harness.Start(cmd, limit)
		check(t, err)
		lines := bufio.NewScanner(stdout)
		lines.Scan()
		cmd.Process.Signal(syscall.SIGUSR1)
		lines.Scan()
		wantEqual(t, lines.Text(), "user defined signal 1")
		cmd.Process.Signal(syscall.SIGTERM)
		lines.Scan() // until the program's end closes the pipe
		wantEqual(t, process.Wait().Status, "signal: terminated")
	})
}

const suite = `package main

import (
	"flag"
	"fmt"
	"os"
	"testing"
)

var word = flag.String("word", "", "")

func TestPass(t *testing.T) {
	if half(4) != 2 || os.Getenv("BREAK") != "" {
		t.Fail()
	}
}

func TestShow(t *testing.T) {
	for _, name := range []string{"GOROOT", "GOTOOLCHAIN", "CGO_ENABLED", "MOTE_HOOK", "PATH"} {
		value, set := os.LookupEnv(name)
		fmt.Println("show", name, value, set)
	}
	fmt.Println("show", *word)
}
`

func TestTest(t *testing.T) {
	const half = "\nfunc half(n int) int { return n / 2 }\n"
	p := newProject(t, files{"main.go": hello + half, "main_test.go": suite, "untested/u.go": "package untested\n" + half})

	p.subtest("environment and flags", func(t *testing.T, p *project) {
		p, shown := p.with("CGO_ENABLED=0"), regexp.MustCompile(`(?m)^show .*`)
		args := []string{"test", "-vet=off", ".", "-run", "Show", "-v", "-word", "given"}
		got := strings.Join(shown.FindAllString(p.mote(args...), -1), "\n")
		wantEqual(t, got, strings.Join(shown.FindAllString(p.run("go", args...), -1), "\n"))
		wantContains(t, got, "show given")
	})

	p.subtest("results are cached until an input changes", func(t *testing.T, p *project) {
		p.mote("test", "-run=Pass", ".")
		wantContains(t, p.mote("test", "-run=Pass", "."), "(cached)")
		result := p.with("BREAK=1").try("test", "-run=Pass", "-json", ".")
		wantEqual(t, result.Status, "exit status 1")
		wantContains(t, result.Stdout, `"Action":"fail","Package":"example.com/app","Test":"TestPass"`)
	})

	p.subtest("binary", func(t *testing.T, p *project) {
		p.mote("test", "-c")
		wantEqual(t, p.run(p.path("app.test"), "-test.run=Pass"), "PASS\n")
	})

	p.subtest("coverage", func(t *testing.T, p *project) {
		wantContains(t, p.mote("test", "-cover", "./..."), "coverage: 50.0%", "coverage: 0.0%")
	})

	p.subtest("standard package that embeds files", func(t *testing.T, p *project) {
		wantContains(t, p.mote("test", "-vet=off", "embed/internal/embedtest"), "ok ")
	})
}
