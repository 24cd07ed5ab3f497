// Package cache keeps directories that are expensive or awkward to make.
//
// An entry is named for its content and never changes. It appears and
// disappears by one rename, so processes need no lock: whoever finds an entry
// finds all of it, and a killed process leaves only a scratch directory that a
// later one removes.
package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Kind is one subdirectory of the cache. Clean empties it, and MOTE_CACHE may
// be a directory with other uses, so the names are ones that nothing else has.
type Kind string

const (
	GOROOTs  Kind = "mote-goroots"  // derived GOROOTs
	Programs Kind = "mote-programs" // executables started by "mote run"
)

const (
	scratchPrefix = "tmp-"

	// An entry's modification time records its last use, to within touchInterval.
	touchInterval = time.Hour
	// Nothing used more recently than this is evicted: a build may be reading it.
	gracePeriod = 12 * time.Hour
	// Past the grace period, the keptEntries most recent live on for maxIdle.
	keptEntries = 8
	maxIdle     = 30 * 24 * time.Hour
)

// A Cache is the absolute path of the directory that holds the entries.
type Cache string

// Default returns the user's cache, which MOTE_CACHE may relocate.
func Default() (Cache, error) {
	dir := os.Getenv("MOTE_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no cache directory (%w); set MOTE_CACHE", err)
		}
		dir = filepath.Join(base, "mote")
	}
	dir, err := filepath.Abs(dir)
	return Cache(dir), err
}

// Ensure returns the path of the named entry. If there is none, it calls fill
// on an empty directory to make it, and reports whether this call published it.
func (c Cache) Ensure(kind Kind, name string, fill func(dir string) error) (path string, created bool, err error) {
	parent := filepath.Join(string(c), string(kind))
	path = filepath.Join(parent, name)
	if info, err := os.Stat(path); err == nil {
		if now := time.Now(); now.Sub(info.ModTime()) > touchInterval {
			os.Chtimes(path, now, now) // a read-only cache is still usable
		}
		return path, false, nil
	}

	scratch, err := makeScratch(parent)
	if err != nil {
		return "", false, fmt.Errorf("cannot write to the cache (%w); set MOTE_CACHE to a writable directory", err)
	}
	defer os.RemoveAll(scratch)
	// A directory of our own making gets the user's umask; scratch itself is private.
	draft := filepath.Join(scratch, name)
	if err := os.Mkdir(draft, 0o777); err != nil {
		return "", false, err
	}
	if err := fill(draft); err != nil {
		return "", false, err
	}
	if err := os.Rename(draft, path); errors.Is(err, fs.ErrExist) {
		return path, false, nil // another process made the same entry first
	} else if err != nil {
		return "", false, err
	}
	evict(parent, time.Now())
	return path, true, nil
}

// Clean removes every entry.
func (c Cache) Clean() error {
	var errs []error
	for _, kind := range []Kind{GOROOTs, Programs} {
		parent := filepath.Join(string(c), string(kind))
		for _, entry := range newestFirst(parent) {
			errs = append(errs, remove(parent, entry.Name()))
		}
		os.Remove(parent) // fails, rightly, if a build has just refilled it
	}
	return errors.Join(errs...)
}

func makeScratch(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, scratchPrefix)
}

// evict removes stale entries and abandoned scratch directories.
// What it fails to remove, the next call tries again.
func evict(parent string, now time.Time) {
	kept := 0
	for _, entry := range newestFirst(parent) {
		idle := now.Sub(entry.ModTime())
		if kept < keptEntries && idle < maxIdle && !strings.HasPrefix(entry.Name(), scratchPrefix) {
			kept++
		} else if idle > gracePeriod {
			remove(parent, entry.Name())
		}
	}
}

func newestFirst(parent string) []fs.FileInfo {
	entries, _ := os.ReadDir(parent) // no directory, no entries
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return infos
}

// remove takes an entry out of sight before it deletes the first file.
func remove(parent, name string) error {
	scratch, err := makeScratch(parent)
	if err != nil {
		return err
	}
	err = os.Rename(filepath.Join(parent, name), filepath.Join(scratch, name))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, os.RemoveAll(scratch))
}
