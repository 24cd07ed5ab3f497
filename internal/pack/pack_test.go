package pack

// What the tables say is tested with their reader, in runtime/goroutine/table. These tests are about the file.

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mote/mote/internal/linked"
)

// link builds a program on the stock runtime, which does for all but running it.
func link(t testing.TB, pkg string, opts Options) []byte {
	path := filepath.Join(t.TempDir(), "program")
	cmd := exec.Command("go", "build", "-trimpath", "-o", path, "-ldflags", strings.Join(LinkFlags(opts), " "), pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return must(os.ReadFile(path))(t)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestPackedFile(t *testing.T) {
	plain, debug := link(t, "./testdata/marked", Options{}), link(t, "./testdata/marked", Options{Debug: true})
	twin := must(Bytes(debug, Options{Debug: true}))(t)
	id, _ := BuildID(must(linked.Parse(twin))(t))
	for _, opts := range []Options{{}, {Strip: true}, {Debug: true}, {Debug: true, Strip: true}} {
		input := plain
		if opts.Debug {
			input = debug
		}
		packed := must(Bytes(input, opts))(t)
		if !bytes.Equal(packed, must(Bytes(input, opts))(t)) {
			t.Errorf("%+v: packing twice gives different files", opts)
		}
		b, f := must(linked.Parse(input))(t), must(elf.NewFile(bytes.NewReader(packed)))(t)
		checkSegments(t, b, f)
		if got := buildID(b); got != id {
			t.Errorf("%+v: the ID is %#x, and its twin's %#x", opts, got, id)
		}
		if info := must(buildinfo.Read(bytes.NewReader(packed)))(t); !strings.HasSuffix(info.Path, "/marked") {
			t.Errorf("%+v: go version -m would name %q", opts, info.Path)
		}
		if _, err := f.DWARF(); (err == nil) != opts.Debug || (f.Section(".text") != nil) != opts.Debug || f.Section(buildInfoSection) == nil {
			t.Errorf("%+v: %d sections, DWARF: %v", opts, len(f.Sections), err)
		}
		if hasName := bytes.Contains(packed, []byte("Zyzzyva")); !opts.Debug && hasName == opts.Strip {
			t.Errorf("%+v: has a function's name: %v", opts, hasName)
		}
		total := 0
		for _, n := range must(Account(twin, opts))(t) {
			total += n
		}
		if total != len(packed) {
			t.Errorf("%+v: Account finds %d bytes of %d", opts, total, len(packed))
		}
	}
}

func checkSegments(t *testing.T, b *linked.Binary, f *elf.File) {
	var end uint64
	var note []byte
	for _, p := range f.Progs {
		if p.Flags&elf.PF_W != 0 && p.Flags&elf.PF_X != 0 {
			t.Errorf("%v at %#x is writable and executable", p.Type, p.Vaddr)
		}
		switch p.Type {
		case elf.PT_LOAD:
			if p.Off%pageSize != p.Vaddr%pageSize || p.Vaddr/pageSize*pageSize < end {
				t.Errorf("cannot map %+v after %#x", p.ProgHeader, end)
			}
			end = p.Vaddr + p.Memsz
		case elf.PT_NOTE:
			note = make([]byte, p.Filesz)
			must(p.ReadAt(note, 0))(t)
		}
	}
	if !bytes.HasPrefix(note, b.Contents(b.ELF.Section(goBuildIDNote))) {
		t.Errorf("the go command would not find its build ID in %q", note)
	}
	if last := f.Progs[len(f.Progs)-1]; last.Type != elf.PT_GNU_STACK {
		t.Error("nothing says that the stack is not executable")
	}
}

func TestOnlyLiveTables(t *testing.T) {
	uses := must(Account(link(t, "./testdata/marked", Options{}), Options{}))(t)
	for name, want := range map[string]bool{"initTasks": true, "funcIndex": true, "roots": false, "itabs": false, "typelinks": false} {
		if got := uses[Use{"tables", "(" + name + ")"}] > 0; got != want {
			t.Errorf("has the table %s: %v", name, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	good := link(t, "./testdata/marked", Options{})
	patched := func(offset int, value byte) []byte {
		file := bytes.Clone(good)
		file[offset] = value
		return file
	}
	pclntab := must(linked.Parse(good))(t).ELF.Section(".gopclntab")
	for _, c := range []struct {
		file []byte
		want string
	}{
		{nil, "not an ELF file"},
		{[]byte("#!/bin/sh\n"), "not an ELF file"},
		{good[:40], "truncated or damaged"},
		{good[:len(good)/2], "truncated or damaged"},
		{patched(16, byte(elf.ET_DYN)), "not a static executable"},
		{patched(18, byte(elf.EM_AARCH64)), "it is for EM_AARCH64"},
		{patched(int(pclntab.Offset), 0xf0), "not a program of Go 1.26 or 1.27"},
		{must(Bytes(good, Options{}))(t), "no symbol table"},
		{link(t, "./testdata/unmarked", Options{}), "not linked with mote's runtime"},
	} {
		path := filepath.Join(t.TempDir(), "program")
		must(0, os.WriteFile(path, c.file, 0o777))(t)
		if err := File(path, Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if !bytes.Equal(must(os.ReadFile(path))(t), c.file) {
			t.Errorf("%s: the file has changed", c.want)
		}
	}
}

// FuzzDamage overwrites a few bytes of the headers or of one section. The packer must refuse the
// file or give a well-formed one, and not panic or hang.
func FuzzDamage(f *testing.F) {
	good := link(f, "./testdata/marked", Options{})
	b := must(linked.Parse(good))(f)
	regions := []gap{{0, 2048}}
	for _, name := range []string{".gopclntab", ".gopclntab", ".go.module", ".noptrdata", ".symtab"} {
		s := b.ELF.Section(name)
		regions = append(regions, gap{s.Offset, s.Offset + s.Size})
	}
	for _, name := range []string{"runtime.pclntab", "runtime.gcdata", "runtime.gcbss", "go:main.inittasks"} {
		s, _ := b.Symbol(name)
		start := uint64(cap(good) - cap(b.From(s.Value)))
		regions = append(regions, gap{start, start + 64})
	}
	for seed := range 4 * len(regions) {
		f.Add(uint8(seed), uint64(seed))
	}
	f.Fuzz(func(t *testing.T, region uint8, seed uint64) {
		random, r := rand.New(rand.NewPCG(seed, 0)), regions[int(region)%len(regions)]
		file := bytes.Clone(good)
		for range 1 + random.IntN(4) {
			file[r.start+random.Uint64N(r.end-r.start)] = byte(random.Uint32())
		}
		if packed, err := Bytes(file, Options{Debug: seed%2 == 0}); err == nil && len(packed) > 4*len(good) {
			t.Errorf("%d bytes became %d", len(good), len(packed))
		}
	})
}
