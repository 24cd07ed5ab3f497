//go:build unix

package object

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// mapFile spares reading the greater part of an archive, which is code that is not linked and DWARF. The mapping lasts
// as long as the process. release takes its pages out of our memory until they are next read; the system still caches them.
func mapFile(path string) (contents []byte, release func(), err error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	var info unix.Stat_t
	if unix.Fstat(fd, &info) == nil {
		if mapped, err := unix.Mmap(fd, 0, int(info.Size), unix.PROT_READ, unix.MAP_PRIVATE); err == nil {
			return mapped, func() { unix.Madvise(mapped, unix.MADV_DONTNEED) }, nil // it is only advice
		}
	}
	contents, err = os.ReadFile(path) // an empty file cannot be mapped, nor can any on some file systems
	return contents, func() {}, err
}
