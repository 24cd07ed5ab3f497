package command

// Many tools in one file.

import (
	"debug/dwarf"
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mote/mote/internal/launch"
	"github.com/mote/mote/internal/size"
	"github.com/mote/mote/tests/internal/harness"
)

// namesake is the source of two tools, which use the same names for different things.
const namesake = `package main

import (
	_ "embed"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"

	_ "example.com/app/lib/NAME"
	"example.com/app/lib/shared"
)

type T struct {
	FIELD
	next *T
}

// Code for this shape is named by a hash, which is the same in each tool.
type wide struct {
	WIDE int
	t    T
	last string
}

func nameLength() int

func (t T) String() string { return "NAME's T" }

var (
	version = "NAME unset"
	table   = map[T]string{{}: "NAME"}
	boxed   = []any{T{}, &T{}, []T{}, struct{ T }{}, shared.Pair[T]{}}

	//go:embed word
	word string
)

func init() { fmt.Println("init of NAME", os.Args) }

//go:noinline
func caller() string {
	pc, _, _, _ := runtime.Caller(1)
	return runtime.FuncForPC(pc).Name()
}

func main() {
	fmt.Println(version, shared.Version, word, table[T{}], caller(), func() string { return caller() }())
	for _, value := range boxed {
		_, isStringer := value.(fmt.Stringer)
		fmt.Printf("%T %#v %v %d\n", value, value, isStringer, reflect.TypeOf(value).Size())
	}
	fmt.Println(fmt.Stringer(T{}), slices.Index([]T{{next: &T{}}, {}}, T{}), reflect.TypeFor[T]().PkgPath())
	fmt.Println(reflect.SliceOf(reflect.TypeFor[T]()) == reflect.TypeFor[[]T](), shared.IsList([]shared.Domain{}))
	fmt.Println(shared.Second([]wide{{}, {last: "NAME"}}).last, nameLength())
	fmt.Println(shared.Same(shared.Domain(1), shared.Pair[int]{}), shared.Same(T{}, T{}), shared.Same(shared.Pair[int]{}, any(shared.Pair[int]{}).(fmt.Stringer)))
	info, _ := debug.ReadBuildInfo()
	fmt.Println(info.Path, info.Settings)
	runtime.GC()
	defer func() { fmt.Println(recover()) }()
	panic(nil)
}
`

func namesakes() files {
	all := files{"lib/shared/shared.go": `package shared

import "fmt"

var Version = "shared unset"

type Pair[T any] struct{ A, B T }

func (Pair[T]) String() string { return "pair" }

type Domain int

func (Domain) String() string { return "domain" }

//go:noinline
func Second[T any](list []T) T { return list[1] }

//go:noinline
func Same(a, b fmt.Stringer) bool { return a == b }

func IsList(value any) bool { _, is := value.([]Domain); return is }
`}
	for name, field := range map[string]string{"one": "a, b int", "two": "text [3]string", "three": "a, b int"} {
		all["cmd/"+name+"/main.go"] = strings.NewReplacer("NAME", name, "FIELD", field, "WIDE", strings.Repeat("w", 600)).Replace(namesake)
		all["cmd/"+name+"/length.s"] = fmt.Sprintf("TEXT ·nameLength(SB), 4, $0-8\n\tMOVQ $%d, ret+0(FP)\n\tRET\n", len(name))
		all["cmd/"+name+"/word"] = "word of " + name
		all["lib/"+name+"/lib.go"] = "package lib\n\nfunc init() { println(\"library of " + name + "\") }\n"
	}
	all["cmd/two/debug.go"] = "//go:debug panicnil=1\npackage main\n"
	return all
}

// startedAs runs a program under a name.
func (p *project) startedAs(program, name string, args ...string) harness.Result {
	cmd := p.cmd(p.path(program), args...)
	cmd.Args[0] = name
	return harness.Run(cmd, limit)
}

func TestToolsBehaveAsTheirOwnBuilds(t *testing.T) {
	for _, release := range []string{harness.Go126, harness.Go127} {
		t.Run(release, func(t *testing.T) {
			compareWithOwnBuilds(t, newProject(t, namesakes()).with(harness.Toolchain{Release: release}.Environ()...))
		})
	}
}

func compareWithOwnBuilds(t *testing.T, p *project) {
	flags := []string{"-ldflags=-X main.version=all", "-ldflags=./cmd/two=-X main.version=2 -X example.com/app/lib/shared.Version=second"}
	p.mote(append(append([]string{"build", "-o", "own/"}, flags...), "./cmd/...")...)
	for _, mode := range []string{"-debug=false", "-debug"} {
		p.mote(append(append([]string{"build", "-multi", mode, "-o", "box"}, flags...), "./cmd/...", "./lib/...")...)
		for _, name := range []string{"one", "two", "three"} {
			own := p.startedAs("own/"+name, name, "-install", "é")
			wantContains(t, own.String(), harness.Success, "init of "+name+" ["+name+" -install é]")
			wantEqual(t, p.startedAs("box", name, "-install", "é").String(), own.String())
			wantEqual(t, p.startedAs("box", "box", name, "-install", "é").String(), own.String())
		}
	}
	wantContains(t, p.run(p.path("box"), "two"), "\n2 second word of two", "\n<nil>\n")
	wantContains(t, p.mote("version", "-m", "box"), "\tmod\texample.com/app\t")
}

func says(word string) string {
	return "package main\n\nfunc main() { say() }\n\n//go:noinline\nfunc say() { panic(\"" + word + "\") }\n"
}

func smallBox(t *testing.T, flags ...string) *project {
	p := newProject(t, files{"one/main.go": says("first"), "two/v2/main.go": "\n" + says("second")})
	p.mote(append(append([]string{"build", "-multi", "-o", "box"}, flags...), "./...")...)
	return p
}

func TestBoxChoosesTool(t *testing.T) {
	p := smallBox(t)
	for _, name := range []string{"app", "/bin/app", "-app"} {
		wantEqual(t, p.startedAs("box", name, "one").Stderr, "hello\n")
	}
	const list = "usage: box TOOL [ARGUMENT...]\n       box -install DIR\ntools:\n  app\n  one\n  two\n"
	for args, want := range map[string]string{"": list, "-h": list, "-install": list, "three one": "box: unknown tool three\n" + list} {
		result := p.startedAs("box", "./box", strings.Fields(args)...)
		wantEqual(t, result.Status+": "+result.Stderr, "exit status 2: "+want)
	}
}

func TestBoxInstallsLinks(t *testing.T) {
	p := smallBox(t)
	for range 2 {
		wantEqual(t, p.run("./box", "-install", "bïn dir"), "")
	}
	target, err := os.Readlink(p.path("bïn dir/two"))
	check(t, err)
	wantEqual(t, target, "../box")
	wantEqual(t, p.run(p.path("bïn dir/app")), "hello\n")

	p.write(files{"used/one": "mine"})
	check(t, os.Symlink("nowhere", p.path("used/app")))
	result := p.startedAs("box", "renamed", "-install", "used")
	wantContains(t, result.String(), "exit status 1", "used/app: already exists", "used/one: already exists")
	wantEqual(t, p.read("used/one"), "mine")
	wantEqual(t, p.read("used/two"), p.read("box"))

	wantContains(t, p.startedAs("box", "box", "-install", "go.mod").String(), "exit status 1", "go.mod: not a directory")
	wantContains(t, p.startedAs("box", "box", "-install", strings.Repeat("a/", 3000)).String(), "exit status 1", "too long")
}

func TestBoxIsRelinkedOnlyAfterAChange(t *testing.T) {
	p := smallBox(t, "-trimpath")
	wantEqual(t, smallBox(t, "-trimpath").read("box"), p.read("box"))
	before, err := os.Stat(p.path("box"))
	check(t, err)
	p.mote("build", "-multi", "-o", "box", "-trimpath", "./...")
	if after, err := os.Stat(p.path("box")); err != nil || !os.SameFile(before, after) {
		t.Errorf("the box was written again (%v)", err)
	}
	p.write(files{"two/v2/main.go": says("changed")})
	p.mote("build", "-multi", "-o", "box", "-trimpath", "./...")
	wantContains(t, p.startedAs("box", "two").Stderr, "panic: changed")
}

func TestStrippedBox(t *testing.T) {
	p := smallBox(t, "-strip")
	p.mote("build", "-multi", "-strip", "-debug", "-o", "twin", "./...")
	for name, position := range map[string]string{"one": "one/main.go:6", "two": "two/v2/main.go:7"} {
		p.write(files{"crash": p.startedAs("box", name).Stderr})
		wantContains(t, p.mote("symbolize", "twin", "crash"), "main.say(", "main.main(", position)
	}

	var report size.Report
	check(t, json.Unmarshal([]byte(p.mote("size", "-multi", "-strip", "-json", "./...")), &report))
	if report.Total != len(p.read("box")) {
		t.Errorf("the box has %d bytes, but the report says %d", len(p.read("box")), report.Total)
	}
	wantContains(t, p.mote("size", "-multi", "-top=0", "./..."), "  example.com/app/one\n", "  example.com/app/two/v2\n")
}

func TestBoxOfAWorkspace(t *testing.T) {
	p := newProject(t, files{
		"go.work":      "go 1.26.0\n\nuse (\n\t.\n\t./other\n)\n",
		"other/go.mod": "module example.com/other\n\ngo 1.21\n", "other/main.go": says("other"), "other/app/main.go": hello,
	})
	p.mote("build", "-multi", "-o", "box", ".", "./other")
	wantContains(t, p.startedAs("box", "other").Stderr, "panic: other")
	wantContains(t, p.mote("version", "-m", "box"), "example.com/app", "example.com/other")
	p.refused("two tools are named app: example.com/app and example.com/other/app", "build", "-multi", "-o", "app", ".", "./other/...")
}

func TestWhatABoxRefuses(t *testing.T) {
	p := newProject(t, files{
		"linked/main.go": "package main\n\nimport \"example.com/app/lib\"\n\nvar word = \"hello\"\n\nfunc main() { println(lib.Word, word) }\n",
		"lib/lib.go":     "package lib\n\nimport _ \"unsafe\"\n\n//go:linkname Word main.word\nvar Word string\n",
		"empty/main.go":  "package main\n",
	})
	p.refused("package example.com/app/lib links to main.word", "build", "-multi", "-o", "app", ".", "./linked")
	p.refused("main is undeclared in package example.com/app/empty", "build", "-multi", "-o", "app", ".", "./empty")
	p.refused("remove -E", "build", "-multi", "-o", "app", "-ldflags=-E=main.main", ".")
}

func TestEachToolHasItsOwnDebugTypes(t *testing.T) {
	p := newProject(t, namesakes())
	p.mote("build", "-multi", "-debug", "-o", "box", "./cmd/one", "./cmd/two")
	file, err := elf.Open(p.path("box"))
	check(t, err)
	defer file.Close()
	data, err := file.DWARF()
	check(t, err)
	var sizes []int64
	for r := data.Reader(); ; {
		entry, err := r.Next()
		if check(t, err); entry == nil {
			break
		}
		if entry.Tag == dwarf.TagStructType && entry.Val(dwarf.AttrName) == "main.T" {
			sizes = append(sizes, entry.Val(dwarf.AttrByteSize).(int64))
		}
	}
	wantEqual(t, fmt.Sprint(sizes), "[24 56]")
}

// A module's own SYSCALL instruction makes its program handle every signal from the start. The other tools need not.
func TestToolsStartOnlyWhatTheyUse(t *testing.T) {
	p := newProject(t, files{
		"raw/main.go": "package main\n\nfunc getpid()\n\nfunc main() { getpid() }\n",
		"raw/call.s":  "TEXT ·getpid(SB), 4, $0\n\tMOVL $39, AX\n\tSYSCALL\n\tRET\n",
	})
	if err := harness.CanTrace(); err != nil {
		t.Skip(err)
	}
	p.mote("build", "-o", "own/", "./...")
	p.mote("build", "-multi", "-o", "box", "./...")
	count := func(program string, args ...string) int64 {
		cmd, err := launch.New(p.path(program), args...)
		check(t, err)
		defer cmd.Close()
		counts, err := cmd.Trace()
		check(t, err)
		return counts.Syscalls
	}
	for _, name := range []string{"app", "raw"} {
		if got, want := count("box", name), count("own/"+name); got != want {
			t.Errorf("%s makes %d system calls in the box, and %d alone", name, got, want)
		}
	}
}
