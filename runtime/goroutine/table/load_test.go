package table_test

// The tests link a program with the stock toolchain, pack it, map it into their own process
// and compare what the reader says with what the linker's tables say.

import (
	"bytes"
	"debug/elf"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mote/mote/internal/linked"
	"github.com/mote/mote/internal/pack"
	"github.com/mote/mote/runtime/goroutine/table"
)

var subject = flag.String("subject", "./testdata/subject", "the `package` to pack; it must use package table")

// link builds the subject at an address that is free in this process.
func link(t testing.TB, toolchain, tags string) *linked.Binary {
	path := filepath.Join(t.TempDir(), "subject")
	flags := append(pack.LinkFlags(pack.Options{}), "-T=0x20000800")
	cmd := exec.Command("go", "build", "-o", path, "-tags", tags, "-ldflags", strings.Join(flags, " "), *subject)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if toolchain != "" {
		cmd.Env = append(cmd.Env, "GOTOOLCHAIN="+toolchain)
		version := exec.Command("go", "version")
		if version.Env = cmd.Env; version.Run() != nil {
			t.Skip("cannot get", toolchain)
		}
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	file, err := os.ReadFile(path)
	check(t, err)
	b, err := linked.Parse(file)
	check(t, err)
	return b
}

// load packs a program, maps it as the kernel would, and points the reader at it.
func load(t testing.TB, b *linked.Binary, opts pack.Options) {
	image, err := pack.Bytes(b.File, opts)
	check(t, err)
	f, err := elf.NewFile(bytes.NewReader(image))
	check(t, err)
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
		copy(memory(p.Vaddr, p.Filesz), image[p.Off:])
	}
	for name, variable := range table.Variables {
		s, ok := b.Symbol("github.com/mote/mote/runtime/goroutine/table." + name)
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
		options               []pack.Options
	}{
		{"installed", "", "", []pack.Options{{}, {Strip: true}, {Debug: true}}},
		{"go1.27", "go1.27.3", "profile", []pack.Options{{Debug: true}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := link(t, c.toolchain, c.tags)
			for _, opts := range c.options {
				t.Run("", func(t *testing.T) {
					load(t, b, opts)
					if table.Stripped() != opts.Strip {
						t.Fatalf("Stripped() = %v with %+v", table.Stripped(), opts)
					}
					checkFuncs(t, b, c.tags == "profile", opts.Debug)
					checkProgram(t, b)
				})
			}
		})
	}
}

func BenchmarkLookup(b *testing.B) {
	binary := link(b, "", "")
	load(b, binary, pack.Options{})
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
