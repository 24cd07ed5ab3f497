package command

import (
	"regexp"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

const crashes = `package main

type node struct{ next *node }

func (n *node) second() *node { return n.next.next }

func inlined(n *node) *node { return n.second() }

//go:noinline
func größe[T any](n *node) {
	defer func() { panic("again") }()
	println(inlined(n))
}

func main() {
	go func() { größe[int](&node{}) }()
	select {}
}
`

func TestSymbolize(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.go": crashes})
	crash := func(flags ...string) string {
		p.mote(append([]string{"build", "-o=crashes"}, flags...)...)
		return harness.Run(p.cmd(p.path("crashes")), limit).Stderr
	}
	named, stripped := crash("-debug"), crash("-strip")
	wantContains(t, named, "main.(*node).second(...)", "main.größe[...]", "created by main.main")
	if strings.Contains(stripped, "main.") {
		t.Errorf("a stripped crash has names:\n%s", stripped)
	}

	// A stripped crash has no offsets within functions, and does not say which have arguments.
	want := strings.ReplaceAll(regexp.MustCompile(` \+0x\w+`).ReplaceAllString(named, ""), "()\n", "(...)\n")
	want += regexp.MustCompile(`mote build id .*\n`).FindString(stripped)
	logged := strings.NewReplacer("\n", "\r\nJan 02 app[7]: ").Replace
	p.write(files{"crash.txt": stripped, "cut.txt": stripped[:len(stripped)/2]})
	p.mote("build", "-strip", "-debug", "-o=twin")
	wantEqual(t, p.mote("symbolize", "twin", "crash.txt"), want)
	piped := p.cmd(p.command, "symbolize", "twin")
	piped.Stdin = strings.NewReader(logged(stripped))
	wantEqual(t, harness.Run(piped, limit).Stdout, logged(want))

	p.refused("cut short", "symbolize", "twin", "cut.txt")
	p.refused("with -debug added", "symbolize", "crashes", "crash.txt")
	p.refused("not an ELF file", "symbolize", "crash.txt", "twin")
	p.write(files{"main.go": "// A comment moves the lines, though not the code.\n" + crashes})
	p.mote("build", "-debug", "-o=twin")
	p.refused("the crash is of build", "symbolize", "twin", "crash.txt")
}
