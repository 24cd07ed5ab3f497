package command

// The link step: its flags, its refusals, and what other tools make of its output.

import (
	"debug/elf"
	"encoding/hex"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mote/mote/internal/link"
	"github.com/mote/mote/tests/internal/harness"
)

func TestLinkerRefusals(t *testing.T) {
	const callsAssembly = "package main\n\nfunc f()\n\nfunc main() { f() }\n"
	const unsafeMain = "package main\n\nimport _ \"unsafe\"\n\n"
	const nosplit = "TEXT ·f(SB), 4, $496-0\n\tCALL ·g(SB)\n\tRET\nTEXT ·g(SB), 4, $400-0\n\tRET\n"
	for _, c := range []struct {
		ldflags string
		files   files
		want    string
	}{
		{"-randlayout=1", nil, "the linker flag -randlayout is not supported"},
		{"-R 8192", nil, "the linker flag -R is not supported"},
		{"-H windowsgui", nil, "-H: it is not supported, only linux"},
		{"-B 0x123", nil, "-B takes gobuildid"},
		{"-X word", nil, "importpath.name=value"},
		{"-E nowhere", nil, "the entry point nowhere is not a function"},
		{"-T 4096", nil, "-T must be from"},
		{"-X main.n=1", files{"main.go": hello + "var n int\n"}, "main.n: cannot set with -X: not a var of type string"},
		{"", files{"main.go": "package main\n"}, "function main is undeclared"},
		{"", files{"main.go": callsAssembly, "f.s": "TEXT ·f(SB), 0, $0\n\tCALL ·g(SB)\n\tRET\n"}, "package main: main.f refers to main.g, which is not defined"},
		{"", files{"main.go": callsAssembly, "f.s": nosplit}, "package main: nosplit stack overflow: the chain main.f -> main.g needs"},
		{"", files{"main.go": callsAssembly, "f.s": "TEXT ·f(SB), 4, $8-0\n\tCALL ·f(SB)\n\tRET\n"}, "main.f -> main.f is endless"},
		{"", files{
			"main.go":    "package main\n\nimport _ \"example.com/app/lib\"\n\nfunc f()\n\nfunc main() { f() }\n",
			"f.s":        "TEXT ·f(SB), 0, $0\n\tCALL example·com∕app∕lib·G(SB)\n\tRET\n",
			"lib/lib.go": "package lib\n\nfunc G() {}\n",
		}, "lib.G, which is not defined for ABI0"},
		{"", files{
			"main.go":    "package main\n\nimport _ \"example.com/app/lib\"\n\nfunc main() {}\n",
			"f.s":        "TEXT twice(SB), 0, $0\n\tRET\n",
			"lib/lib.go": "package lib\n", "lib/f.s": "TEXT twice(SB), 0, $0\n\tRET\n",
		}, "twice is defined twice: in package example.com/app/lib and in package main"},
		{"", files{"main.go": unsafeMain + "//go:linkname f runtime.osinit\nfunc f()\n\nfunc main() { f() }\n"}, "package main: invalid reference to runtime.osinit"},
		{"", files{"main.go": unsafeMain + "//go:linkname f time.runtimeNano\nfunc f()\n\nfunc main() { f() }\n"}, "invalid reference to time.runtimeNano"},
		{"", files{"main.go": "package main\n\nvar a, b, c [1 << 30]byte\n\nfunc main() { println(&a, &b, &c) }\n"}, "more than 2 GB"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			newProject(t, c.files).refused(c.want, "build", "-ldflags="+c.ldflags)
		})
	}
}

func TestCallOfWhatWasLeftOutNamesIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.go": "package main\n\nimport _ \"unsafe\"\n\n//go:linkname f runtime.printCreator\nfunc f()\n\nfunc main() { f() }\n"})
	wantContains(t, p.try("run", "-ldflags=-checklinkname=0", ".").Stderr, "fatal error: call of unlinked code", "\nleftout.runtime.printCreator(")
}

func (p *project) openELF(name string) *elf.File {
	p.t.Helper()
	f, err := elf.Open(p.path(name))
	check(p.t, err)
	p.t.Cleanup(func() { f.Close() })
	return f
}

func TestBuildIDs(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	for ldflags, want := range map[string]string{"": "^[0-9a-f]{40}$", "-B 0xc0ffee": "^c0ffee00$", "-B none": "^$", "-buildid=": "^$", "-buildid= -B 0x01020304": "^01020304$"} {
		p.mote("build", "-ldflags="+ldflags)
		p.wantHello("app")
		id := ""
		if s := p.openELF("app").Section(".note.gnu.build-id"); s != nil {
			note, err := s.Data()
			check(t, err)
			id = hex.EncodeToString(note[16:])
		}
		if !regexp.MustCompile(want).MatchString(id) {
			t.Errorf("with %q the GNU build ID is %q", ldflags, id)
		}
	}
	p.mote("build")
	if log := p.mote("build", "-x"); strings.Contains(log, "/link ") {
		t.Errorf("an output that was up to date was linked again:\n%s", log)
	}
}

func TestBinutilsAcceptTheOutput(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"strip", "objcopy", "eu-elflint"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	p := newProject(t, nil)
	for _, mode := range []string{"-strip=false", "-strip", "-debug"} {
		p.mote("build", mode)
		p.run("strip", "-o", "stripped", "app")
		p.run("objcopy", "app", "copied")
		p.run("install", "-s", "app", "installed")
		for _, name := range []string{"app", "stripped", "copied", "installed"} {
			p.wantHello(name)
			wantContains(t, p.run("go", "version", "-m", name), "example.com/app")
			wantEqual(t, p.run("go", "tool", "buildid", name), p.run("go", "tool", "buildid", "app"))
			for line := range strings.Lines(harness.Run(p.cmd("eu-elflint", "--gnu-ld", "--quiet", name), limit).Stdout) {
				if !strings.Contains(line, "owner name 'Go'") { // as for every Go program
					t.Errorf("%s, %s: %s", mode, name, line)
				}
			}
		}
	}
}

func TestDebugBuildHasTheSameCode(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.go": keepsLeaf})
	p.mote("build", "-debug", "-o=debug")
	for _, mode := range []string{"-strip=false", "-strip"} {
		p.mote("build", mode)
		for _, name := range []string{".text", ".bss", ".go.buildinfo"} {
			got, want := p.openELF("app").Section(name), p.openELF("debug").Section(name)
			gotBytes, _ := got.Data()
			if wantBytes, _ := want.Data(); got.Addr != want.Addr || got.Size != want.Size || !slices.Equal(gotBytes, wantBytes) {
				t.Errorf("%s: %s differs from the debug build's", mode, name)
			}
		}
	}
	listing := p.run("go", "tool", "objdump", "-s", `^main\.branch$`, "debug")
	call := regexp.MustCompile(`main.go:6\s+(0x\w+)\s.*CALL main.leaf`).FindStringSubmatch(listing)
	if call == nil {
		t.Fatalf("no call in:\n%s", listing)
	}
	lookUp := p.cmd("go", "tool", "addr2line", "debug")
	lookUp.Stdin = strings.NewReader(call[1] + "\n")
	wantContains(t, harness.Run(lookUp, limit).Stdout, "main.branch\n", "main.go:6\n")
}

func TestOutputDoesNotDependOnCores(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.go": "package main\n\nimport \"fmt\"\n\nfunc main() { fmt.Println(\"hello\") }\n"})
	p.with("GOMAXPROCS=1").mote("build", "-debug", "-o=one")
	p.with("GOMAXPROCS=9").mote("build", "-debug", "-o=many")
	if p.read("one") != p.read("many") {
		t.Error("the outputs differ")
	}
}

func TestFIPSChecksumCoversTheCode(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.go": `package main

import (
	"crypto/fips140"
	"crypto/sha256"
)

func main() { println(fips140.Enabled(), sha256.Sum256(nil)[0]) }
`}).with("GODEBUG=fips140=on")
	p.mote("build", "-debug")
	wantEqual(t, p.run(p.path("app")), "true 227\n")

	f, image := p.openELF("app"), []byte(p.read("app"))
	symbols, err := f.Symbols()
	check(t, err)
	i := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "crypto/internal/fips140/sha256.(*Digest).Write" })
	text := f.Section(".text")
	image[text.Offset+symbols[i].Value-text.Addr+symbols[i].Size-1]++ // in the code that asks for more stack
	p.write(files{"app": string(image)})
	wantContains(t, harness.Run(p.cmd(p.path("app")), limit).Stderr, "fips140: verification mismatch")
}

// The links run in this process, so that a panic would end the test.
func TestDamagedArchives(t *testing.T) {
	t.Parallel()
	const keepsInputs = "#!/bin/sh\ncase \"$1 $2\" in */link\\ -o) for last; do :; done; cp \"$5\" \"$0.cfg\"; cp \"$last\" \"$0.a\"; esac\nexec \"$@\"\n"
	p := newProject(t, files{"keep": keepsInputs, "main.go": `package main

type T struct{ p *int }

func (T) Error() string { return "T" }

var v = any(&T{new(int)})

func main() { defer println(v.(error).Error()) }
`})
	p.mote("build", `-toolexec="`+p.path("keep")+`"`)
	p.mote("build", "-o=other", ".") // so that the packages are in the build cache, where the configuration looks for them
	good, before := []byte(p.read("keep.a")), p.read("app")
	try := func(archive []byte, debug bool) error {
		check(t, os.WriteFile(p.path("damaged.a"), archive, 0o666))
		defer os.Remove(p.path("damaged.a"))
		config := regexp.MustCompile(`(?m)^packagefile example.com/app=.*\n`).ReplaceAllString(p.read("keep.cfg"), "")
		p.write(files{"config": config, "app": before})
		flags, err := link.ParseFlags([]string{"-o", p.path("app"), "-importcfg", p.path("config"), p.path("damaged.a")})
		check(t, err)
		if err = link.Link(link.Options{Mode: link.Mode{Debug: debug}, Flags: flags}); err != nil && p.read("app") != before {
			t.Errorf("the output changed, though the link failed with %v", err)
		}
		return err
	}
	check(t, try(good, true))
	for want, archive := range map[string][]byte{
		"it is not an archive": nil,
		"it is cut short":      good[:len(good)-9],
		"not in the format":    []byte(strings.ReplaceAll(string(good), "go120ld", "go999ld")),
		`compiled for "linux`:  []byte(strings.ReplaceAll(string(good), "linux amd64", "linux arm64")),
	} {
		if err := try(archive, false); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "package main") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	random, start, refused := rand.New(rand.NewPCG(1, 2)), strings.Index(string(good), "go120ld"), 0
	for i := range 200 {
		archive := slices.Clone(good)
		for range 4 {
			archive[start+random.IntN(len(good)-start)] ^= 1 << random.IntN(8)
		}
		if try(archive, i%4 == 0) != nil {
			refused++
		}
	}
	if refused < 20 {
		t.Errorf("only %d damaged archives were refused", refused)
	}
}
