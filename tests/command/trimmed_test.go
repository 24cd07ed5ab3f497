package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Container images often leave out src/cmd, the sources of the toolchain itself.
func TestToolchainWithoutItsSources(t *testing.T) {
	p := newProject(t, files{"main.go": `package main

import "os"

func main() {
	text := make(chan any)
	go func() {
		defer func() { text <- recover() }()
		panic("hello\n")
	}()
	os.Stdout.WriteString((<-text).(string))
}
`})
	whole, trimmed := strings.TrimSpace(p.run("go", "env", "GOROOT")), tempDir(t)
	linkAllBut(t, whole, trimmed, "src")
	linkAllBut(t, filepath.Join(whole, "src"), filepath.Join(trimmed, "src"), "cmd")

	p = p.with("GOROOT="+trimmed, "GOTOOLCHAIN=local", "PATH="+filepath.Join(trimmed, "bin")+":"+os.Getenv("PATH"),
		"MOTE_CACHE="+tempDir(t)) // so that no GOROOT derived from the whole toolchain is used
	wantEqual(t, p.run(filepath.Join(trimmed, "bin", "go"), "env", "GOROOT"), trimmed+"\n")
	p.mote("build", "-o", "app")
	p.wantHello("app")
}

// linkAllBut fills a folder with symbolic links to the entries of another.
func linkAllBut(t *testing.T, from, to, omitted string) {
	entries, err := os.ReadDir(from)
	check(t, err)
	check(t, os.MkdirAll(to, 0o777))
	for _, entry := range entries {
		if entry.Name() != omitted {
			check(t, os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
		}
	}
}
