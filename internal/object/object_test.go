package object

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func goOutput(t *testing.T, args ...string) string {
	out, err := exec.Command("go", args...).Output()
	if err != nil {
		t.Fatal(args, err)
	}
	return strings.TrimSpace(string(out))
}

// compiled returns stock Go's GOROOT, and its package strconv with all that it imports.
func compiled(t *testing.T) (goroot string, packages []Package) {
	for line := range strings.Lines(goOutput(t, "list", "-export", "-deps", "-f", "{{if .Export}}{{.ImportPath}} {{.Export}}{{end}}", "strconv")) {
		if path, file, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			packages = append(packages, Package{path, file})
		}
	}
	return goOutput(t, "env", "GOROOT"), packages
}

func load(t *testing.T, goroot string, packages []Package) *Program {
	p, err := Load(goroot, packages)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// reachable lists symbols in an order that depends only on their relocations.
func reachable(root *Symbol) []*Symbol {
	list, seen := []*Symbol{root}, map[*Symbol]bool{root: true, nil: true}
	for i := 0; i < len(list); i++ {
		for _, r := range list[i].Relocs {
			if target := r.Target(); !seen[target] {
				list, seen[target] = append(list, target), true
			}
		}
	}
	return list
}

func TestEditsComeBack(t *testing.T) {
	goroot, packages := compiled(t)
	for seed := range uint64(3) {
		random, p := rand.New(rand.NewPCG(seed, 0)), load(t, goroot, packages)
		root, other := p.Lookup("strconv.Quote", ABIInternal), p.Lookup("strconv.Unquote", ABIInternal)
		for _, s := range reachable(root) {
			if len(s.Relocs) == 0 || s == root || random.IntN(4) != 0 {
				continue
			}
			s.Edit()
			switch r := &s.Relocs[random.IntN(len(s.Relocs))]; random.IntN(4) {
			case 0:
				r.Weak = true
			case 1:
				r.Retarget(other)
			case 2:
				s.Relocs, s.Data = s.Relocs[1:], s.Data[:(len(s.Data)+1)/2]
			case 3:
				s.Relocs, s.Data = append(s.Relocs, *r), append(s.Data, byte(seed))
			}
		}
		written, err := p.Write(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		want, got := reachable(root), reachable(load(t, goroot, written).Lookup(root.Name, ABIInternal))
		if len(want) < 1000 || len(got) != len(want) {
			t.Fatalf("seed %d: %d symbols came back as %d", seed, len(want), len(got))
		}
		for i, s := range want {
			if s.Name != got[i].Name || s.Flags != got[i].Flags || !bytes.Equal(s.Data, got[i].Data) || !bytes.Equal(encodeRelocs(s), encodeRelocs(got[i])) {
				t.Fatalf("seed %d: %s did not come back as it was written", seed, s.Name)
			}
		}
	}
}

func TestUnchangedObjectKeepsItsBytes(t *testing.T) {
	goroot, packages := compiled(t)
	for _, a := range load(t, goroot, packages).archives {
		for _, m := range a.members {
			if !bytes.Equal(slices.Concat(m.object.encode()...), m.object.bytes) {
				t.Errorf("an object of %s changed", a.Path)
			}
		}
	}
}

func TestBadArchives(t *testing.T) {
	goroot, packages := compiled(t)
	good, err := os.ReadFile(packages[len(packages)-1].File)
	if err != nil {
		t.Fatal(err)
	}
	for name, contents := range map[string][]byte{
		"text":      []byte("no archive"),
		"truncated": good[:len(good)/2],
		"version":   bytes.ReplaceAll(good, []byte(magic), []byte("\x00go999ld")),
		"foreign":   bytes.ReplaceAll(good, []byte("go object "), []byte("\x7fELFobject")),
	} {
		file := filepath.Join(t.TempDir(), "bad.a")
		if err := os.WriteFile(file, contents, 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := Load(goroot, []Package{{"bad", file}})
		if name == "foreign" && !errors.Is(err, ErrForeign) || name != "foreign" && (err == nil || !strings.Contains(err.Error(), file)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
