package main

// Files and names, and their errors.

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/mote/mote/tests/internal/cases"
)

func tryEveryMethod(f *os.File) {
	b := make([]byte, 3)
	show(f.Write([]byte("hello")))
	show(f.WriteString(""))
	show(f.Seek(1, io.SeekStart))
	show(f.Seek(-9, io.SeekStart))
	show(f.Read(nil))
	show(f.Read(b))
	show(f.Read(b))
	show(f.Read(b))
	for _, offset := range []int64{-1, 0, 4, 99} {
		show(f.ReadAt(b, offset))
		show(f.WriteAt([]byte("X"), offset))
	}
	show(f.ReadAt(nil, 0))
	show(string(b), f.Truncate(2), f.Truncate(-1), f.Chmod(0o640), f.Sync())
	show(failure(f.Stat()), f.Fd() == ^uintptr(0))
	show(f.Close(), f.Close())
}

var _ = cases.Add("nil-file", func() {
	tryEveryMethod(nil)
	show(os.NewFile(^uintptr(0), "none") == nil, new(os.File).Close())
	show((*os.File)(nil).Readdirnames(0))
})

var _ = cases.Add("closed-file", func() {
	f := cases.Must(os.Create("é f"))
	cases.Do(f.Close())
	tryEveryMethod(f)
	show(f.Name())
})

var _ = cases.Add("bad-descriptor", func() { tryEveryMethod(os.NewFile(999, "bad")) })

var _ = cases.Add("open-flags", func() {
	for _, flag := range []int{os.O_RDONLY, os.O_WRONLY, os.O_RDWR | os.O_TRUNC, os.O_RDWR | os.O_APPEND} {
		cases.Do(os.WriteFile("f", []byte("0123456"), 0o600))
		tryEveryMethod(cases.Must(os.OpenFile("f", flag, 0)))
		show(os.ReadFile("f"))
	}
	show(failure(os.OpenFile("f", os.O_CREATE|os.O_EXCL, 0)))
	fd := cases.Must(os.Open("f")).Fd()
	inherited, _, _ := syscall.Syscall(syscall.SYS_FCNTL, fd, syscall.F_GETFD, 0)
	status, _, _ := syscall.Syscall(syscall.SYS_FCNTL, fd, syscall.F_GETFL, 0)
	show(inherited, status)
})

// makeTree makes one of each kind of name, and returns those with some that are wrong.
func makeTree() []string {
	syscall.Umask(0o022)
	cases.Do(os.Mkdir("full", 0o777|os.ModeSticky))
	cases.Do(os.Mkdir("empty", 0o700))
	cases.Do(os.WriteFile("full/file", []byte("text"), 0o755|os.ModeSetuid))
	cases.Do(os.WriteFile("file", nil, 0o666))
	cases.Do(os.Symlink("full", "link"))
	cases.Do(os.Symlink("loop", "loop"))
	return []string{"", "nul\x00", "missing/x", "file/x", strings.Repeat("long", 70), "loop", "link", "full/", "full/file", "empty", "file"}
}

func describe(info os.FileInfo, err error) {
	if show(err); err == nil {
		raw := info.Sys().(*syscall.Stat_t)
		show(info.Name(), info.Mode().String(), info.IsDir(), info.Size() == raw.Size, info.ModTime().UnixNano() == raw.Mtim.Nano())
	}
}

var _ = cases.Add("names", func() {
	for _, name := range makeTree() {
		describe(os.Stat(name))
		describe(os.Lstat(name))
		show(failure(os.Open(name)))
		show(os.ReadFile(name))
		show(os.Readlink(name))
		show(failure(os.ReadDir(name)))
		show(os.WriteFile(name, nil, 0o600), os.Mkdir(name, 0o700), os.Chmod(name, 0o700))
		show(os.Link("missing", name), os.Symlink("x", name))
		show(os.Rename(name, name), os.Rename(name, "full"), os.Rename("missing", name))
		show(os.Remove(name))
	}
	describe(os.Stat(os.DevNull))
	show(os.WriteFile("/dev/full", []byte("x"), 0), os.Chdir("missing"))
})

var _ = cases.Add("walk", func() {
	makeTree()
	cases.Do(syscall.Mkfifo("fifo", 0o600))
	show(filepath.WalkDir(".", func(path string, entry os.DirEntry, err error) error {
		fmt.Println(path, entry, entry.Type(), err)
		describe(entry.Info())
		return nil
	}))
	show(filepath.Glob("f*/*"))
	show(filepath.EvalSymlinks("link/file"))
	top := cases.Must(os.Getwd())
	cases.Do(os.Chdir("link"))
	for _, pwd := range []string{top + "/link", top, "link", ""} {
		os.Setenv("PWD", pwd)
		show(strings.TrimPrefix(cases.Must(os.Getwd()), top))
	}
})

var _ = cases.Add("long-directory", func() {
	for i := range 300 {
		cases.Do(os.WriteFile(fmt.Sprintf("%060d", i), nil, 0o600))
	}
	dir := cases.Must(os.Open("."))
	for _, batch := range []int{7, 130, 0} {
		dir.Readdirnames(1)
		show(dir.Seek(0, io.SeekStart))
		var all []string
		for {
			names, err := dir.Readdirnames(batch)
			show(len(names), err)
			if all = append(all, names...); len(names) == 0 {
				break
			}
		}
		slices.Sort(all)
		show(len(slices.Compact(all)), all[0])
		dir.Seek(0, io.SeekStart)
	}
})

var _ = cases.Add("whole-files", func() {
	for _, size := range []int{0, 1, 511, 512, 513, 1 << 20} {
		data := bytes.Repeat([]byte("0123456"), size)[:size]
		cases.Do(os.WriteFile("f", data, 0o600))
		r, w := pipe() // its size says nothing
		go func() {
			io.Copy(w, cases.Must(os.Open("f")))
			w.Close()
		}()
		piped := cases.Must(os.ReadFile(fmt.Sprint("/proc/self/fd/", r.Fd())))
		show(bytes.Equal(cases.Must(os.ReadFile("f")), data), bytes.Equal(piped, data), r.Close())
	}
})

var _ = cases.Add("short-write", func() {
	cases.Do(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 10, Max: 10}))
	show(cases.Must(os.Create("f")).WriteString("more than ten bytes"))
	show(os.WriteFile("f", []byte("more than ten bytes"), 0))
})
