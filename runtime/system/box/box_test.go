package box

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestConstantsMatchTheKernel(t *testing.T) {
	ours := [...]unix.Errno{
		sysGetcwd, sysChdir, sysFchdir, sysMkdir, sysSymlink, sysReadlink, maxPath,
		errNotPermitted, errMissing, errAccess, errExists, errNotDir, errFull, errReadOnly, errTooLong,
	}
	kernels := [...]unix.Errno{
		unix.SYS_GETCWD, unix.SYS_CHDIR, unix.SYS_FCHDIR, unix.SYS_MKDIR, unix.SYS_SYMLINK, unix.SYS_READLINK, unix.PathMax,
		unix.EPERM, unix.ENOENT, unix.EACCES, unix.EEXIST, unix.ENOTDIR, unix.ENOSPC, unix.EROFS, unix.ENAMETOOLONG,
	}
	if ours != kernels {
		t.Errorf("got %d, want %d", ours, kernels)
	}
}

func TestRelativePaths(t *testing.T) {
	for _, c := range [][3]string{
		{"/a/", "/a/", ""}, {"/", "/a/b/", "a/b/"}, {"/a/b/", "/", "../../"}, {"/a/bin/", "/a/bin2/", "../bin2/"},
	} {
		if got := new(path).setRelative(c[0], c[1]).text(); got != c[2] {
			t.Errorf("from %s to %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
