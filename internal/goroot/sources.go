package goroot

// Where each file of the mote tree goes in a GOROOT:
//
//	rt0/*, asm/*, runtime/*   src/runtime/
//	runtime/PART/*            src/runtime/
//	runtime/PART/PKG/*        src/vendor/MODULE/runtime/PART/PKG/
//	runtime/std/PATH/*        src/PATH/
//	os/*                      src/os/, for -lean only
//	os/syscall/*              src/syscall/, for -lean only, each in place of its namesake

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/known"
)

const (
	runtimeDir = "src/runtime"
	osDir      = "src/os"
)

// Files holds file contents by slash-separated path.
type Files map[string][]byte

// ReadSources reads the Go, assembly and header files of a mote tree.
func ReadSources(tree fs.FS, roots ...string) (Files, error) {
	files := Files{}
	visit := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (ignored(entry.Name()) || entry.Name() == "testdata"):
			return fs.SkipDir
		case !entry.IsDir() && !ignored(entry.Name()) && isSource(name):
			files[name], err = fs.ReadFile(tree, name)
		}
		return err
	}
	for _, root := range roots {
		if err := fs.WalkDir(tree, root, visit); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Sum returns a short hash of the files and the extra strings.
func (files Files) Sum(extra ...string) string {
	h := sha256.New()
	fmt.Fprintf(h, "%q\n", extra)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(h, "%q %d\n", name, len(files[name]))
		h.Write(files[name])
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// placeSources returns the runtime's files by their paths in a GOROOT.
func placeSources(tree fs.FS, lean bool) (Files, error) {
	roots := []string{"rt0", "asm", "runtime"}
	if lean {
		roots = append(roots, "os")
	}
	sources, err := ReadSources(tree, roots...)
	if err != nil {
		return nil, fmt.Errorf("reading the runtime's sources: %w", err)
	}
	placed, taken := Files{}, map[string]bool{}
	for name, data := range sources {
		target := place(name)
		folded := strings.ToLower(target) // the cache may be on a file system that ignores case
		if taken[folded] {
			return nil, fmt.Errorf("two files of package runtime are named %s", path.Base(name))
		}
		if target != "" {
			placed[target], taken[folded] = data, true
		}
	}
	return placed, nil
}

// place returns the path in a GOROOT of a file of the mote tree, or "" if it has none.
func place(name string) string {
	if rest, ok := strings.CutPrefix(name, "runtime/std/"); ok {
		return "src/" + rest
	}
	top, rest, _ := strings.Cut(name, "/")
	switch {
	case top == "os" && path.Dir(rest) == "syscall":
		return "src/" + rest
	case top == "os":
		return osDir + "/" + rest
	case strings.Count(rest, "/") <= 1:
		return runtimeDir + "/" + path.Base(rest)
	case isTest(name) || !strings.HasPrefix(name, "runtime/"):
		return "" // a subsystem's tests import modules that a GOROOT lacks
	}
	return "src/" + known.Subsystems + rest
}

// Origin undoes place for one of the runtime's files, named by its path below src. Any other it returns as it is.
func Origin(tree fs.FS, name string) string {
	if rest, ok := strings.CutPrefix(name, known.Subsystems); ok {
		return "runtime/" + rest
	}
	if folder, base := path.Split(name); folder == "runtime/" {
		for _, folder := range []string{"rt0/", "asm/", "runtime/*/"} {
			if found, _ := fs.Glob(tree, folder+base); len(found) > 0 {
				return found[0]
			}
		}
	}
	return name
}

// ignored reports whether the go command would pass over a file or directory.
func ignored(base string) bool { return base[0] == '.' || base[0] == '_' }

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// isExtra reports whether a file joins the sources of a standard package instead of replacing them.
func isExtra(name string) bool { return strings.HasSuffix(name, "_extra.go") }

// isAmendment reports whether a file of ours takes the place of its namesake only, not of its whole package.
func isAmendment(name string) bool {
	return path.Dir(name) == "src/syscall" || path.Dir(name) == "src/internal/runtime/syscall/linux"
}

func isSource(name string) bool {
	ext := path.Ext(name)
	return ext == ".go" || ext == ".s" || ext == ".h"
}
