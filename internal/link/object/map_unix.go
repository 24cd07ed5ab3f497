//go:build unix

package object

import (
	"io/fs"
	"os"
	"syscall"
)

// mapFile spares reading the greater part of an archive, which is code that is not linked and DWARF.
// The mapping lasts as long as the process.
func mapFile(path string) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer syscall.Close(fd)
	var info syscall.Stat_t
	if syscall.Fstat(fd, &info) == nil {
		if contents, err := syscall.Mmap(fd, 0, int(info.Size), syscall.PROT_READ, syscall.MAP_PRIVATE); err == nil {
			return contents, nil
		}
	}
	return os.ReadFile(path) // an empty file cannot be mapped, nor can any on some file systems
}
