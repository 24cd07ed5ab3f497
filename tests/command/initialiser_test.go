package command

// What the linker leaves out of package initialisers, and what it must not.

import (
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

const manyInitialisers = `package main

import (
	"runtime"
	"sync"
	"time"
)

type file struct{ name *string }

var finalized = make(chan string, 9)

//go:noinline
func open(name string) *file {
	f := &file{&name}
	runtime.SetFinalizer(f, func(f *file) { finalized <- *f.name })
	return f
}

func unwanted() int { return 1 }
func wanted() int   { return 2 }

var (
	held     = open("held by a variable that nothing reads")
	original = open("held by a copy")
	copied   = original
	_        = open("dropped")

	read   = sync.OnceValue(wanted)
	unread = sync.OnceValue(unwanted)
)

func main() {
	original = nil
	for len(finalized) == 0 {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	runtime.GC()
	runtime.GC()
	time.Sleep(10 * time.Millisecond)
	println(<-finalized, len(finalized), read())
}
`

func TestUnwantedStatementsAreErased(t *testing.T) {
	t.Parallel()
	for _, release := range []string{harness.Go126, harness.Go127} {
		p := newProject(t, files{"main.go": manyInitialisers}).with("GOTOOLCHAIN="+release, "GOROOT=")
		p.mote("build", "-debug")
		wantEqual(t, p.run(p.path("app")), "dropped 0 2\n")
		if symbols := p.run("go", "tool", "nm", "app"); strings.Contains(symbols, "main.unwanted") || !strings.Contains(symbols, "main.wanted") {
			t.Errorf("%s: want main.wanted and not main.unwanted", release)
		}
	}
}

func TestInitialisersThatFailStillDo(t *testing.T) {
	for want, declarations := range map[string]string{
		"nil pointer":          "var p *int\nvar unread = *p",
		"index out of range":   "var s []int\nvar unread = s[0]",
		"divide by zero":       "var n int\nvar unread = 1 / n",
		"panic: negative":      "//go:noinline\nfunc positive(n int) int {\n\tif n < 0 {\n\t\tpanic(\"negative\")\n\t}\n\treturn n\n}\nvar unread = positive(-1)",
		"interface conversion": "var v any\nvar unread = v.(int)",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			wantContains(t, newProject(t, files{"main.go": hello + declarations + "\n"}).try("run", ".").Stderr, want)
		})
	}
}
