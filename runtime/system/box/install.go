// Making a link for each tool.
//
// The links are relative, so that a tree which is put together in one place works when it becomes
// an image's root. Nothing here needs /proc, which an initramfs has yet to mount.

package box

import (
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

const (
	sysGetcwd, sysChdir, sysFchdir, sysMkdir, sysSymlink, sysReadlink = 79, 80, 81, 83, 88, 89

	errNotPermitted, errMissing, errAccess, errExists, errNotDir, errFull, errReadOnly, errTooLong = 1, 2, 13, 17, 20, 28, 30, 36

	maxPath = 4096
)

// Install links each tool's name in dir to the executable, and returns the exit status.
// It makes dir if need be, and leaves whatever is there as it is.
func Install(tools []Tool, executable, dir string) (status int) {
	var home, here, target path
	homeDir, name := split(executable)
	start := linux.Open(".\x00", linux.O_PATH)
	if result := home.enter(homeDir, "."); result < 0 {
		return fail(executable, "", result)
	}
	linux.Syscall(sysFchdir, uintptr(start), 0, 0, 0, 0, 0)
	if result := here.set(dir).call(sysMkdir, nil, 0o777); result < 0 && result != -errExists {
		return fail(dir, "", result)
	}
	if result := here.enter(dir); result < 0 {
		return fail(dir, "", result)
	}
	target.setRelative(here.text(), home.text()).add(name)
	for i := range tools {
		if result := link(&target, tools[i].Name); result < 0 {
			status = fail(dir, tools[i].Name, result)
		}
	}
	return status
}

// link succeeds too if the link is there already.
func link(target *path, name string) int {
	var file, old path
	result := target.call(sysSymlink, file.set(name), 0)
	if result == -errExists {
		if old.length = max(0, file.call(sysReadlink, &old, maxPath)); old.text() == target.text() {
			return 0
		}
	}
	return result
}

// fail reports a system call's failure on a file, or on a name in a directory.
func fail(file, name string, result int) (status int) {
	say("-install: ", file)
	if name != "" {
		say("/", name)
	}
	say(": ", describe(-result), "\n")
	return 1
}

func describe(errno int) string {
	switch errno {
	case errExists:
		return "already exists, and is left as it is"
	case errMissing:
		return "no such file or directory"
	case errAccess, errNotPermitted:
		return "permission denied"
	case errNotDir:
		return "not a directory"
	case errFull:
		return "no space left on device"
	case errReadOnly:
		return "read-only file system"
	case errTooLong:
		return "file name too long"
	}
	return "the kernel refused it"
}

// A path is text that ends in a NUL. One that grows too long is cut at a length that the kernel refuses.
type path struct {
	bytes  [maxPath + 1]byte
	length int
}

func (p *path) text() string {
	bytes := p.bytes[:p.length]
	return *(*string)(unsafe.Pointer(&bytes))
}

func (p *path) set(text string) *path {
	p.length = 0
	return p.add(text)
}

func (p *path) add(text string) *path {
	for i := 0; i < len(text) && p.length < maxPath; i++ {
		p.bytes[p.length] = text[i]
		p.length++
	}
	p.bytes[p.length] = 0
	return p
}

// setRelative makes p the way from one directory to another. All three end in a slash.
func (p *path) setRelative(from, to string) *path {
	common := 0
	for i := 0; i < len(from) && i < len(to) && from[i] == to[i]; i++ {
		if from[i] == '/' {
			common = i + 1
		}
	}
	p.set("")
	for i := common; i < len(from); i++ {
		if from[i] == '/' {
			p.add("../")
		}
	}
	return p.add(to[common:])
}

// enter changes to the directory that the parts spell, and sets p to its true path with a final slash.
func (p *path) enter(parts ...string) int {
	p.set("")
	for _, part := range parts {
		p.add(part)
	}
	result := p.call(sysChdir, nil, 0)
	if result == 0 {
		result = p.call(sysGetcwd, nil, maxPath)
	}
	if p.length = max(0, result-1); p.length > 1 { // the kernel counts the NUL
		p.add("/")
	}
	return result
}

// call makes a system call that takes p, then another path if there is one, and then a number.
//
//go:nosplit
func (p *path) call(number uintptr, other *path, last uintptr) int {
	if other == nil {
		return linux.Syscall(number, uintptr(unsafe.Pointer(&p.bytes)), last, 0, 0, 0, 0)
	}
	return linux.Syscall(number, uintptr(unsafe.Pointer(&p.bytes)), uintptr(unsafe.Pointer(&other.bytes)), last, 0, 0, 0)
}
