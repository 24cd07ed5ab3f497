package table_test

// The tests build a program with mote, map it into their own process, and compare
// what the reader says with what the pclntab of the program's debug build says.

import (
	"debug/elf"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/linked"
	"github.com/mote/mote/runtime/goroutine/table"
)

var subject = flag.String("subject", "./testdata/subject", "the `package` to build; it must need every table")

// build links the subject at an address that is free in this process.
func build(t testing.TB, toolchain string, flags ...string) string {
	path := filepath.Join(t.TempDir(), "subject")
	mote := exec.Command("go", "build", "-o", filepath.Join(t.TempDir(), "mote"), "../../../cmd/mote")
	cmd := exec.Command(mote.Args[3], slices.Concat([]string{"build", "-o", path, "-ldflags=-T=0x20000800"}, flags, []string{*subject})...)
	if toolchain != "" {
		cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+toolchain, "GOROOT=")
		version := exec.Command("go", "version")
		if version.Env = cmd.Env; version.Run() != nil {
			t.Skip("cannot get", toolchain)
		}
	}
	for _, step := range []*exec.Cmd{mote, cmd} {
		if out, err := step.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	return path
}

func parse(t testing.TB, path string) *linked.Binary {
	file, err := os.ReadFile(path)
	check(t, err)
	b, err := linked.Parse(file)
	check(t, err)
	return b
}

// load maps a program as the kernel would, and points the reader at it. Its debug build has the same addresses.
func load(t testing.TB, path string, b *linked.Binary) {
	f, err := elf.Open(path)
	check(t, err)
	defer f.Close()
	for _, p := range f.Progs {
		if p.Type != elf.PT_LOAD {
			continue
		}
		slack := p.Vaddr % 4096
		if p.Off%4096 != slack {
			t.Fatalf("segment at %#x has offset %#x", p.Vaddr, p.Off)
		}
		size := uintptr(slack + p.Memsz)
		mem, err := unix.MmapPtr(-1, 0, table.At(uintptr(p.Vaddr-slack)), size,
			unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_FIXED_NOREPLACE)
		check(t, err)
		t.Cleanup(func() { check(t, unix.MunmapPtr(mem, size)) })
		_, err = p.ReadAt(memory(p.Vaddr, p.Filesz), 0)
		check(t, err)
	}
	for name, variable := range table.Variables {
		s, ok := b.Symbol(known.TableVariable + name)
		if !ok {
			t.Fatalf("the subject does not use %s", name)
		}
		copy(unsafe.Slice((*byte)(variable), s.Size), memory(s.Value, s.Size))
	}
}

func memory(addr, size uint64) []byte { return unsafe.Slice((*byte)(table.At(uintptr(addr))), size) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReader(t *testing.T) {
	for _, c := range []struct {
		name, toolchain, tags string
		modes                 []string
	}{
		{"installed", "", "", []string{"-strip=false", "-strip", "-debug"}},
		{"go1.27", "go1.27.3", "profile", []string{"-debug"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := parse(t, build(t, c.toolchain, "-tags="+c.tags, "-debug"))
			for _, mode := range c.modes {
				t.Run(mode, func(t *testing.T) {
					load(t, build(t, c.toolchain, "-tags="+c.tags, mode), b)
					if table.Stripped() != (mode == "-strip") || table.BuildID() != b.BuildID {
						t.Fatalf("Stripped() = %v, and the ID is %#x where the debug build has %#x", table.Stripped(), table.BuildID(), b.BuildID)
					}
					checkFuncs(t, b, c.tags == "profile", mode == "-debug")
					checkProgram(t, b)
				})
			}
		})
	}
}

func BenchmarkLookup(b *testing.B) {
	binary := parse(b, build(b, "", "-debug"))
	load(b, build(b, ""), binary)
	var pcs []uintptr // the middle of each function
	for _, f := range binary.Funcs {
		pcs = append(pcs, uintptr(f.Entry)+uintptr(len(f.Code)/2))
	}
	for _, c := range []struct {
		name   string
		lookUp func(f table.Func, pc uintptr)
	}{
		{"Find", func(table.Func, uintptr) {}},
		{"Find+SPDelta+StackMaps", func(f table.Func, pc uintptr) { f.SPDelta(pc); f.StackMaps(pc) }},
		{"Find+SiteAt", func(f table.Func, pc uintptr) { f.SiteAt(pc) }},
		{"Find+SiteAt+Name", func(f table.Func, pc uintptr) { f.SiteAt(pc).Name().Len() }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				pc := pcs[i%len(pcs)]
				c.lookUp(table.Find(pc), pc)
			}
		})
	}
}
