package explain

// The names of the kernel's constants, for the arguments of system calls. A value without a name is shown as a number.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

type names map[int32]string

// oneOf is for an argument that makes one choice.
func oneOf(choices names) argument {
	return func(n *narrator, values []uint64) string {
		return cmp.Or(choices[int32(values[0])], decimal(n, values))
	}
}

// anyOf is for an argument that is a set of flags. The name of 0, if there is one, is for the empty set.
func anyOf(flags names) argument { return oneAndAny(0, nil, flags) }

// oneAndAny is for an argument that makes a choice in the bits of mask, and has flags in the others.
func oneAndAny(mask int32, choices, flags names) argument {
	return func(_ *narrator, values []uint64) string {
		var parts []string
		rest := int32(values[0])
		if name, known := choices[rest&mask]; known {
			parts, rest = append(parts, name), rest&^mask
		}
		for _, flag := range slices.Sorted(maps.Keys(flags)) {
			if rest&flag != 0 {
				parts, rest = append(parts, flags[flag]), rest&^flag
			}
		}
		if rest != 0 {
			parts = append(parts, hex(uint64(uint32(rest))))
		}
		return cmp.Or(strings.Join(parts, "|"), flags[0], "0")
	}
}

// Memory.
var (
	protection = anyOf(names{
		unix.PROT_NONE: "PROT_NONE", unix.PROT_READ: "PROT_READ", unix.PROT_WRITE: "PROT_WRITE", unix.PROT_EXEC: "PROT_EXEC",
	})
	mapping = anyOf(names{
		unix.MAP_SHARED: "MAP_SHARED", unix.MAP_PRIVATE: "MAP_PRIVATE", unix.MAP_FIXED: "MAP_FIXED",
		unix.MAP_ANONYMOUS: "MAP_ANONYMOUS", unix.MAP_NORESERVE: "MAP_NORESERVE", unix.MAP_POPULATE: "MAP_POPULATE",
		unix.MAP_STACK: "MAP_STACK", unix.MAP_FIXED_NOREPLACE: "MAP_FIXED_NOREPLACE",
	})
	remapping = anyOf(names{unix.MREMAP_MAYMOVE: "MREMAP_MAYMOVE", unix.MREMAP_FIXED: "MREMAP_FIXED"})
	advice    = oneOf(names{
		unix.MADV_WILLNEED: "MADV_WILLNEED", unix.MADV_DONTNEED: "MADV_DONTNEED", unix.MADV_FREE: "MADV_FREE",
		unix.MADV_HUGEPAGE: "MADV_HUGEPAGE", unix.MADV_NOHUGEPAGE: "MADV_NOHUGEPAGE", unix.MADV_POPULATE_READ: "MADV_POPULATE_READ",
		unix.MADV_POPULATE_WRITE: "MADV_POPULATE_WRITE",
	})
)

// Threads, signals and time. Package unix lacks the constants of arch_prctl and futex.
var (
	archControl    = oneOf(names{0x1002: "ARCH_SET_FS", 0x1003: "ARCH_GET_FS"})
	futexOperation = oneAndAny(0x7f, names{0: "FUTEX_WAIT", 1: "FUTEX_WAKE"}, names{0x80: "FUTEX_PRIVATE_FLAG"})
	maskChange     = oneOf(names{
		unix.SIG_BLOCK: "SIG_BLOCK", unix.SIG_UNBLOCK: "SIG_UNBLOCK", unix.SIG_SETMASK: "SIG_SETMASK",
	})
	clock    = oneOf(names{unix.CLOCK_REALTIME: "CLOCK_REALTIME", unix.CLOCK_MONOTONIC: "CLOCK_MONOTONIC"})
	resource = oneOf(names{
		unix.RLIMIT_STACK: "RLIMIT_STACK", unix.RLIMIT_NOFILE: "RLIMIT_NOFILE", unix.RLIMIT_AS: "RLIMIT_AS",
	})
	processControl = oneOf(names{
		unix.PR_SET_PDEATHSIG: "PR_SET_PDEATHSIG", unix.PR_SET_NAME: "PR_SET_NAME", unix.PR_GET_NAME: "PR_GET_NAME",
		unix.PR_SET_TIMERSLACK: "PR_SET_TIMERSLACK", unix.PR_SET_NO_NEW_PRIVS: "PR_SET_NO_NEW_PRIVS",
	})
	sharing = oneAndAny(unix.CSIGNAL, names{int32(unix.SIGCHLD): "SIGCHLD"}, names{
		unix.CLONE_VM: "CLONE_VM", unix.CLONE_FS: "CLONE_FS", unix.CLONE_FILES: "CLONE_FILES", unix.CLONE_SIGHAND: "CLONE_SIGHAND",
		unix.CLONE_PIDFD: "CLONE_PIDFD", unix.CLONE_VFORK: "CLONE_VFORK", unix.CLONE_THREAD: "CLONE_THREAD",
		unix.CLONE_NEWNS: "CLONE_NEWNS", unix.CLONE_SYSVSEM: "CLONE_SYSVSEM", unix.CLONE_SETTLS: "CLONE_SETTLS",
		unix.CLONE_PARENT_SETTID: "CLONE_PARENT_SETTID", unix.CLONE_CHILD_CLEARTID: "CLONE_CHILD_CLEARTID",
		unix.CLONE_NEWUSER: "CLONE_NEWUSER", unix.CLONE_NEWPID: "CLONE_NEWPID", unix.CLONE_NEWNET: "CLONE_NEWNET",
	})
)

// Files and sockets.
var (
	fileFlagNames = names{
		unix.O_CREAT: "O_CREAT", unix.O_EXCL: "O_EXCL", unix.O_TRUNC: "O_TRUNC", unix.O_APPEND: "O_APPEND",
		unix.O_NONBLOCK: "O_NONBLOCK", unix.O_DIRECTORY: "O_DIRECTORY", unix.O_NOFOLLOW: "O_NOFOLLOW", unix.O_CLOEXEC: "O_CLOEXEC",
		unix.O_PATH: "O_PATH",
	}
	socketFlagNames = names{unix.SOCK_NONBLOCK: "SOCK_NONBLOCK", unix.SOCK_CLOEXEC: "SOCK_CLOEXEC"}

	fileFlags = anyOf(fileFlagNames)
	openFlags = oneAndAny(unix.O_ACCMODE, names{unix.O_RDONLY: "O_RDONLY", unix.O_WRONLY: "O_WRONLY", unix.O_RDWR: "O_RDWR"}, fileFlagNames)
	directory = oneOf(names{unix.AT_FDCWD: "AT_FDCWD"})
	pathFlags = anyOf(names{
		unix.AT_SYMLINK_NOFOLLOW: "AT_SYMLINK_NOFOLLOW", unix.AT_REMOVEDIR: "AT_REMOVEDIR", unix.AT_EMPTY_PATH: "AT_EMPTY_PATH",
	})
	whence = oneOf(names{
		unix.SEEK_SET: "SEEK_SET", unix.SEEK_CUR: "SEEK_CUR", unix.SEEK_END: "SEEK_END",
	})
	fileControl = oneOf(names{
		unix.F_GETFD: "F_GETFD", unix.F_SETFD: "F_SETFD", unix.F_GETFL: "F_GETFL", unix.F_SETFL: "F_SETFL",
		unix.F_DUPFD_CLOEXEC: "F_DUPFD_CLOEXEC",
	})
	epollFlags     = anyOf(names{unix.EPOLL_CLOEXEC: "EPOLL_CLOEXEC"})
	epollOperation = oneOf(names{
		unix.EPOLL_CTL_ADD: "EPOLL_CTL_ADD", unix.EPOLL_CTL_DEL: "EPOLL_CTL_DEL", unix.EPOLL_CTL_MOD: "EPOLL_CTL_MOD",
	})
	eventFlags = anyOf(names{unix.EFD_NONBLOCK: "EFD_NONBLOCK", unix.EFD_CLOEXEC: "EFD_CLOEXEC"})
	family     = oneOf(names{
		unix.AF_UNIX: "AF_UNIX", unix.AF_INET: "AF_INET", unix.AF_INET6: "AF_INET6", unix.AF_NETLINK: "AF_NETLINK",
	})
	socketFlags = anyOf(socketFlagNames)
	socketType  = oneAndAny(0xf, names{
		unix.SOCK_STREAM: "SOCK_STREAM", unix.SOCK_DGRAM: "SOCK_DGRAM", unix.SOCK_RAW: "SOCK_RAW",
	}, socketFlagNames)
	socketLevel = oneOf(names{
		unix.SOL_SOCKET: "SOL_SOCKET", unix.IPPROTO_TCP: "IPPROTO_TCP", unix.IPPROTO_IPV6: "IPPROTO_IPV6",
	})
)
