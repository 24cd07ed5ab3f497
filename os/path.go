//go:build mote

package os

// Operations on names.

import "syscall"

const (
	PathSeparator     = '/'
	PathListSeparator = ':'
	DevNull           = "/dev/null"
)

func IsPathSeparator(c uint8) bool { return c == PathSeparator }

func onPath(op, name string, call func() error) error { return pathError(op, name, retry(call)) }

func onPaths(op, from, to string, call func(from, to string) error) error {
	if err := retry(func() error { return call(from, to) }); err != nil {
		return &LinkError{op, from, to, err}
	}
	return nil
}

func Mkdir(name string, perm FileMode) error {
	return onPath("mkdir", name, func() error { return syscall.Mkdir(name, kernelMode(perm)) })
}

func Chmod(name string, mode FileMode) error {
	return onPath("chmod", name, func() error { return syscall.Chmod(name, kernelMode(mode)) })
}

func Chdir(dir string) error {
	return onPath("chdir", dir, func() error { return syscall.Chdir(dir) })
}

// Remove removes a file or an empty directory.
func Remove(name string) error {
	return onPath("remove", name, func() error {
		asFile := syscall.Unlink(name)
		if asFile == nil || asFile == syscall.EINTR {
			return asFile
		}
		if asDir := syscall.Rmdir(name); asDir != syscall.ENOTDIR {
			return asDir
		}
		return asFile
	})
}

func Link(oldname, newname string) error { return onPaths("link", oldname, newname, syscall.Link) }

func Symlink(oldname, newname string) error {
	return onPaths("symlink", oldname, newname, syscall.Symlink)
}

// Rename, unlike the system call, never replaces a directory.
func Rename(oldpath, newpath string) error {
	return onPaths("rename", oldpath, newpath, func(from, to string) error {
		var source, target syscall.Stat_t
		if syscall.Lstat(to, &target) != nil || target.Mode&syscall.S_IFMT != syscall.S_IFDIR {
			return syscall.Rename(from, to)
		}
		if err := syscall.Lstat(from, &source); err != nil {
			return err
		}
		// Two spellings of one directory: the file system may ignore case.
		if from != to && source.Dev == target.Dev && source.Ino == target.Ino {
			return syscall.Rename(from, to)
		}
		return syscall.EEXIST
	})
}

func Readlink(name string) (target string, err error) {
	err = onPath("readlink", name, func() error {
		var buffer [syscall.PathMax]byte // Linux keeps no longer target
		n, err := syscall.Readlink(name, buffer[:])
		target = string(buffer[:max(n, 0)])
		return err
	})
	return target, err
}

// Getwd prefers $PWD, which remembers the symbolic links on the way here.
func Getwd() (dir string, err error) {
	if pwd := Getenv("PWD"); pwd != "" && pwd[0] == '/' {
		here, err := Stat(".")
		if err != nil {
			return "", err
		}
		if there, _ := Stat(pwd); SameFile(here, there) {
			return pwd, nil
		}
	}
	err = retry(func() (err error) {
		dir, err = syscall.Getwd()
		return err
	})
	return dir, NewSyscallError("getwd", err)
}
