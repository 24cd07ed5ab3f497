//go:build mote

package os

// Listing directories. The kernel gives many records at a time, and the file keeps those not yet asked for.

import (
	"internal/bytealg"
	"internal/byteorder"
	"io"
	"io/fs"
	"slices"
	"sync/atomic"
	"syscall"
	"unsafe"
)

type DirEntry = fs.DirEntry

type dirEntry struct {
	dir, name string
	kind      FileMode
}

func (e *dirEntry) Name() string            { return e.name }
func (e *dirEntry) Type() FileMode          { return e.kind }
func (e *dirEntry) IsDir() bool             { return e.kind.IsDir() }
func (e *dirEntry) Info() (FileInfo, error) { return Lstat(e.dir + "/" + e.name) }
func (e *dirEntry) String() string          { return fs.FormatDirEntry(e) }

// ReadDir returns a directory's entries sorted by name; with an error, those before it.
func ReadDir(name string) ([]DirEntry, error) {
	f, err := open(name, O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.ReadDir(0)
	slices.SortFunc(entries, func(a, b DirEntry) int { return bytealg.CompareString(a.Name(), b.Name()) })
	return entries, err
}

// ReadDir returns up to n entries, or io.EOF if none is left. For n <= 0, it returns all that are left.
func (f *File) ReadDir(n int) ([]DirEntry, error) {
	return list(f, n, func(name string, kind byte) (DirEntry, error) {
		entry := &dirEntry{f.s.name, name, fileTypes[kind&15]}
		if kind == syscall.DT_UNKNOWN { // not every file system tells
			info, err := entry.Info()
			if err != nil {
				return nil, err
			}
			entry.kind = info.Mode().Type()
		}
		return entry, nil
	})
}

// Readdirnames is ReadDir for the names alone.
func (f *File) Readdirnames(n int) ([]string, error) {
	return list(f, n, func(name string, _ byte) (string, error) { return name, nil })
}

func list[T any](f *File, limit int, describe func(name string, kind byte) (T, error)) ([]T, error) {
	if f == nil {
		return nil, ErrInvalid
	}
	items := []T{}
	for limit <= 0 || len(items) < limit {
		name, kind, err := f.s.nextRecord()
		if err == io.EOF && (limit <= 0 || len(items) > 0) {
			break
		}
		if err != nil {
			return items, err
		}
		if name == "." || name == ".." {
			continue
		}
		item, err := describe(name, kind)
		if err == nil {
			items = append(items, item)
		} else if !IsNotExist(err) { // it may have been removed meanwhile
			return items, err
		}
	}
	return items, nil
}

// Where the fields of a record are.
const (
	recordLength = unsafe.Offsetof(syscall.Dirent{}.Reclen)
	recordKind   = unsafe.Offsetof(syscall.Dirent{}.Type)
	recordName   = unsafe.Offsetof(syscall.Dirent{}.Name)
)

func (s *shared) nextRecord() (name string, kind byte, err error) {
	if !s.d.begin(reading) {
		return "", 0, pathError("readdirent", s.name, ErrClosed)
	}
	defer s.d.end(reading)
	if atomic.SwapUint32(&s.sought, 0) != 0 || len(s.listed) == 0 {
		if err := s.readRecords(); err != nil {
			return "", 0, err
		}
	}
	record := s.listed
	s.listed = record[byteorder.LEUint16(record[recordLength:]):]
	text := record[recordName:]
	return string(text[:bytealg.IndexByte(text, 0)]), record[recordKind], nil
}

func (s *shared) readRecords() error {
	buffer := make([]byte, 8<<10)
	err := onPath("readdirent", s.name, func() error {
		n, err := syscall.ReadDirent(s.d.number, buffer)
		s.listed = buffer[:max(n, 0)]
		return err
	})
	if err == nil && len(s.listed) == 0 {
		return io.EOF
	}
	return err
}
