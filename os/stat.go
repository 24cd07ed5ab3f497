//go:build mote

package os

// File modes and attributes, between the kernel's form and io/fs's.

import (
	"internal/filepathlite"
	"io/fs"
	"syscall"
	"time"
)

type (
	FileInfo = fs.FileInfo
	FileMode = fs.FileMode
)

const (
	ModeDir        = fs.ModeDir
	ModeAppend     = fs.ModeAppend
	ModeExclusive  = fs.ModeExclusive
	ModeTemporary  = fs.ModeTemporary
	ModeSymlink    = fs.ModeSymlink
	ModeDevice     = fs.ModeDevice
	ModeNamedPipe  = fs.ModeNamedPipe
	ModeSocket     = fs.ModeSocket
	ModeSetuid     = fs.ModeSetuid
	ModeSetgid     = fs.ModeSetgid
	ModeCharDevice = fs.ModeCharDevice
	ModeSticky     = fs.ModeSticky
	ModeIrregular  = fs.ModeIrregular
	ModeType       = fs.ModeType
	ModePerm       = fs.ModePerm
)

var specialBits = [...]struct {
	mode   FileMode
	kernel uint32
}{{ModeSetuid, syscall.S_ISUID}, {ModeSetgid, syscall.S_ISGID}, {ModeSticky, syscall.S_ISVTX}}

// fileTypes is indexed by the type in a directory record, which is also the top four bits of st_mode.
var fileTypes = [16]FileMode{
	syscall.DT_FIFO: ModeNamedPipe,
	syscall.DT_CHR:  ModeDevice | ModeCharDevice,
	syscall.DT_DIR:  ModeDir,
	syscall.DT_BLK:  ModeDevice,
	syscall.DT_LNK:  ModeSymlink,
	syscall.DT_SOCK: ModeSocket,
}

func kernelMode(mode FileMode) uint32 {
	bits := uint32(mode.Perm())
	for _, special := range specialBits {
		if mode&special.mode != 0 {
			bits |= special.kernel
		}
	}
	return bits
}

type fileStat struct {
	name string
	raw  syscall.Stat_t
}

func (s *fileStat) Name() string       { return s.name }
func (s *fileStat) Size() int64        { return s.raw.Size }
func (s *fileStat) ModTime() time.Time { return time.Unix(s.raw.Mtim.Unix()) }
func (s *fileStat) IsDir() bool        { return s.Mode().IsDir() }
func (s *fileStat) Sys() any           { return &s.raw }

func (s *fileStat) Mode() FileMode {
	mode := fileTypes[s.raw.Mode&syscall.S_IFMT>>12] | FileMode(s.raw.Mode).Perm()
	for _, special := range specialBits {
		if s.raw.Mode&special.kernel != 0 {
			mode |= special.mode
		}
	}
	return mode
}

func Stat(name string) (FileInfo, error)  { return statPath("stat", syscall.Stat, name) }
func Lstat(name string) (FileInfo, error) { return statPath("lstat", syscall.Lstat, name) }

func statPath(op string, call func(string, *syscall.Stat_t) error, name string) (FileInfo, error) {
	info := &fileStat{name: filepathlite.Base(name)}
	if err := onPath(op, name, func() error { return call(name, &info.raw) }); err != nil {
		return nil, err
	}
	return info, nil
}

func (f *File) Stat() (FileInfo, error) {
	info := new(fileStat)
	if err := f.use("stat", func(fd int) error { return syscall.Fstat(fd, &info.raw) }); err != nil {
		return nil, err
	}
	info.name = filepathlite.Base(f.s.name)
	return info, nil
}

// SameFile is false for descriptions that are not this package's.
func SameFile(a, b FileInfo) bool {
	x, _ := a.(*fileStat)
	y, _ := b.(*fileStat)
	return x != nil && y != nil && x.raw.Dev == y.raw.Dev && x.raw.Ino == y.raw.Ino
}
