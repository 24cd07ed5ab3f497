// Package output keeps a program's old file through a failure to write the new one.
//
// The go command links in a directory of its own. If the output is on another file system, it then
// removes the old file and copies the new one, so a full disk would cost both. Therefore each link
// gives the old file a second name, which takes no room, and the end of the build either drops
// that name or puts the file back.
package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// A Place is where one build's programs go. The zero Place is nowhere.
type Place struct {
	Dir    string // absolute
	Name   string // empty if each program is named after its package
	Prefix string // starts the second names that this build gives
}

// At returns the place for a file, or with an empty name for programs in a directory.
func At(dir, name string) (Place, error) {
	dir, err := filepath.Abs(dir)
	return Place{dir, name, ".mote-" + rand.Text()[:8] + "-"}, err
}

var majorVersion = regexp.MustCompile(`/v([2-9]|[1-9][0-9]+)$`)

// ProgramName returns the name that the go command gives to a main package's executable, or a test's.
func ProgramName(importPath string) string {
	if tested, ok := strings.CutSuffix(importPath, ".test"); ok {
		return ProgramName(tested) + ".test"
	}
	return path.Base(majorVersion.ReplaceAllString(importPath, ""))
}

// Protect gives a second name to the file that the package's program is about to replace.
func (p Place) Protect(importPath string) error {
	name := p.Name
	if name == "" {
		name = ProgramName(importPath)
	}
	file := filepath.Join(p.Dir, name)
	if info, err := os.Lstat(file); p.Dir == "" || err != nil || !info.Mode().IsRegular() {
		return nil
	}
	err := os.Link(file, filepath.Join(p.Dir, p.Prefix+name))
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("writing %s: %w", file, errors.Unwrap(err))
	}
	return nil // a file system without hard links must still take builds
}

// Settle puts back each protected file that is gone, and lets go of the others.
// If the go command was killed, a new file may be cut short, so all are put back.
func (p Place) Settle(killed bool) error {
	entries, _ := os.ReadDir(p.Dir) // no directory, no old files
	var errs []error
	for _, entry := range entries {
		name, ours := strings.CutPrefix(entry.Name(), p.Prefix)
		if !ours {
			continue
		}
		old, file := filepath.Join(p.Dir, entry.Name()), filepath.Join(p.Dir, name)
		if _, err := os.Lstat(file); killed || errors.Is(err, fs.ErrNotExist) {
			if err := os.Rename(old, file); err != nil {
				errs = append(errs, err)
				continue
			}
		}
		errs = append(errs, os.RemoveAll(old)) // renaming does nothing if both are still one file
	}
	return errors.Join(errs...)
}
