package goroot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mote/mote/internal/cache"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/toolchain"
)

// tree returns files that all hold the same text.
func tree(text, names string) fstest.MapFS {
	files := fstest.MapFS{}
	for name := range strings.FieldsSeq(names) {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func fakeStock(t *testing.T) *toolchain.Toolchain {
	root := t.TempDir()
	err := os.CopyFS(root, tree("stock", `VERSION src/fmt/print.go src/vendor/modules.txt src/vendor/golang.org/x/a.go
		src/runtime/proc.go src/runtime/mgc.go src/runtime/gc_test.go src/runtime/go_tls.h src/runtime/debug/mod.go
		src/internal/abi/type.go src/internal/godebug/old.go src/internal/godebug/old_test.go`))
	if err != nil {
		t.Fatal(err)
	}
	return &toolchain.Toolchain{GOROOT: root, GOVERSION: "go1.26.8"}
}

const ourFiles = `rt0/entry.s asm/switch.s runtime/goroutine/proc.go runtime/goroutine/.#proc.go runtime/notes.md
	runtime/gc/heap/heap.go runtime/gc/heap/heap_test.go runtime/std/internal/godebug/new.go runtime/std/fmt/more_extra.go`

func TestLayout(t *testing.T) {
	root, _, err := Derive(cache.Cache(t.TempDir()), fakeStock(t), tree("ours", ourFiles), false)
	if err != nil {
		t.Fatal(err)
	}
	heap := "src/" + known.Subsystems + "gc/heap/"
	for want, names := range map[string]string{
		"ours": "src/runtime/entry.s src/runtime/switch.s src/runtime/proc.go src/internal/godebug/new.go src/fmt/more_extra.go " + heap + "heap.go",
		"stock": `VERSION src/fmt/print.go src/vendor/modules.txt src/vendor/golang.org/x/a.go src/runtime/go_tls.h
			src/runtime/debug/mod.go src/internal/abi/type.go src/internal/godebug/old_test.go`,
		"": `src/runtime/mgc.go src/runtime/gc_test.go src/runtime/.#proc.go src/runtime/notes.md
			src/internal/godebug/old.go ` + heap + "heap_test.go",
	} {
		for name := range strings.FieldsSeq(names) {
			if got, _ := os.ReadFile(filepath.Join(root, name)); string(got) != want {
				t.Errorf("%s holds %q, want %q", name, got, want)
			}
		}
	}
}

func TestKeyedByContent(t *testing.T) {
	c, stock := cache.Cache(t.TempDir()), fakeStock(t)
	patched := *stock
	patched.GOVERSION = "go1.26.9"
	for i, step := range []struct {
		stock *toolchain.Toolchain
		text  string
		isNew bool
	}{{stock, "a", true}, {stock, "a", false}, {stock, "b", true}, {&patched, "a", true}, {fakeStock(t), "a", true}} {
		if _, created, err := Derive(c, step.stock, tree(step.text, ourFiles), false); err != nil || created != step.isNew {
			t.Errorf("step %d: created = %v, %v", i, created, err)
		}
	}
}

func TestClashingNames(t *testing.T) {
	for _, name := range []string{"asm/proc.go", "asm/Proc.go"} {
		_, _, err := Derive(cache.Cache(t.TempDir()), fakeStock(t), tree("", ourFiles+" "+name), false)
		if err == nil || !strings.Contains(err.Error(), "roc.go") {
			t.Errorf("%s: got %v, want an error that names the file", name, err)
		}
	}
}

func TestOriginUndoesPlace(t *testing.T) {
	for _, name := range []string{"rt0/entry.s", "asm/switch.s", "runtime/goroutine/proc.go", "runtime/gc/heap/heap.go"} {
		if got := Origin(tree("", ourFiles), strings.TrimPrefix(place(name), "src/")); got != name {
			t.Errorf("%s came back as %s", name, got)
		}
	}
}
