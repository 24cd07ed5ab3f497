// Package goroot derives a GOROOT that has mote's runtime in place of the stock one.
//
// Only the directories that lead to one of our files are real. Every other
// directory is a symbolic link into the stock GOROOT, so a derivation takes
// milliseconds and about a megabyte. Single files are copied, never linked:
// the go command neither embeds nor indexes a linked file.
package goroot

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/mote/mote/internal/cache"
	"github.com/mote/mote/internal/toolchain"
)

// layoutVersion changes whenever the same inputs would give a different tree.
const layoutVersion = "1"

// Derive returns the GOROOT made of the stock toolchain and the runtime in a
// mote tree, and reports whether it is new to the cache. With lean, package os is the tree's too.
func Derive(c cache.Cache, stock *toolchain.Toolchain, tree fs.FS, lean bool) (dir string, created bool, err error) {
	ours, err := placeSources(tree, lean)
	if err != nil {
		return "", false, err
	}
	name := stock.Release() + "-" + ours.Sum(layoutVersion, stock.GOROOT, stock.GOVERSION)
	return c.Ensure(cache.GOROOTs, name, func(dir string) error {
		return newMerge(stock.GOROOT, dir, ours).run()
	})
}

// A merge fills the directory out from the stock GOROOT and our files.
type merge struct {
	stock, out string
	ours       Files
	real       map[string]bool // directories with one of our files somewhere below
	replaced   map[string]bool // packages whose sources are ours
}

func newMerge(stock, out string, ours Files) *merge {
	m := &merge{stock: stock, out: out, ours: ours, real: map[string]bool{".": true}, replaced: map[string]bool{}}
	for name := range ours {
		if !isTest(name) && !isExtra(name) && !isAmendment(name) {
			m.replaced[path.Dir(name)] = true
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			m.real[dir] = true
		}
	}
	return m
}

func (m *merge) run() error {
	for dir := range m.real {
		if err := os.MkdirAll(filepath.Join(m.out, dir), 0o777); err != nil {
			return err
		}
		if err := m.inherit(dir); err != nil {
			return err
		}
	}
	for name, data := range m.ours {
		if err := m.write(name, data); err != nil {
			return err
		}
	}
	return nil
}

// inherit brings into a real directory what we keep of its stock counterpart.
func (m *merge) inherit(dir string) error {
	entries, err := os.ReadDir(filepath.Join(m.stock, dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		from := filepath.Join(m.stock, name)
		switch {
		case m.real[name]:
		case !entry.Type().IsRegular():
			err = os.Symlink(from, filepath.Join(m.out, name))
		case m.keeps(name):
			err = m.copy(from, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keeps reports whether a stock file stays.
func (m *merge) keeps(name string) bool {
	switch dir := path.Dir(name); {
	case dir == runtimeDir:
		// Assembly includes the headers, and gdb looks for its script here.
		return path.Ext(name) == ".h" || path.Base(name) == "runtime-gdb.py"
	case dir == osDir && m.replaced[dir]:
		return false // its tests need the whole of the stock package
	case m.replaced[dir]:
		return isTest(name) || !isSource(name)
	}
	return true
}

func (m *merge) copy(from, name string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return m.write(name, data)
}

// write backdates the file, because the go command parses a package afresh
// for as long as one of its files looks recently edited.
func (m *merge) write(name string, data []byte) error {
	file := filepath.Join(m.out, name)
	if err := os.WriteFile(file, data, 0o666); err != nil {
		return err
	}
	settled := time.Now().Add(-time.Minute)
	return os.Chtimes(file, settled, settled)
}
