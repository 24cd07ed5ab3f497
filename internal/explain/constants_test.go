package explain

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestConstantsByName(t *testing.T) {
	const unnamed = 1 << 30
	for _, c := range []struct {
		show  argument
		value int64
		want  string
	}{
		{protection, unix.PROT_NONE, "PROT_NONE"},
		{protection, unix.PROT_READ | unix.PROT_EXEC | unnamed, "PROT_READ|PROT_EXEC|0x40000000"},
		{fileFlags, 0, "0"},
		{openFlags, unix.O_RDONLY | unix.O_CLOEXEC, "O_RDONLY|O_CLOEXEC"},
		{sharing, unix.CLONE_VM | int64(unix.SIGCHLD), "SIGCHLD|CLONE_VM"},
		{directory, unix.AT_FDCWD, "AT_FDCWD"},
		{directory, 3, "3"},
	} {
		if got := c.show(nil, []uint64{uint64(c.value)}); got != c.want {
			t.Errorf("%#x is shown as %s, want %s", c.value, got, c.want)
		}
	}
}
