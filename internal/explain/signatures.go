package explain

// The system calls that the story knows, and how to show their arguments.

import (
	"cmp"
	"fmt"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

type signature struct {
	name      string
	arguments []argument
}

// An argument shows values[0]. The call's later arguments follow it.
type argument func(n *narrator, values []uint64) string

func takes(name string, arguments ...argument) signature { return signature{name, arguments} }

var signatures = map[uint64]signature{
	unix.SYS_ACCEPT4:           takes("accept4", decimal, word, word, socketFlags),
	unix.SYS_ARCH_PRCTL:        takes("arch_prctl", archControl, word),
	unix.SYS_BIND:              takes("bind", decimal, word, decimal),
	unix.SYS_CHDIR:             takes("chdir", path),
	unix.SYS_CLOCK_GETTIME:     takes("clock_gettime", clock, word),
	unix.SYS_CLONE:             takes("clone", sharing, word, word, word, word),
	unix.SYS_CLONE3:            takes("clone3", word, decimal),
	unix.SYS_CLOSE:             takes("close", decimal),
	unix.SYS_CONNECT:           takes("connect", decimal, word, decimal),
	unix.SYS_COPY_FILE_RANGE:   takes("copy_file_range", decimal, word, decimal, word, word, word),
	unix.SYS_DUP3:              takes("dup3", decimal, decimal, fileFlags),
	unix.SYS_EPOLL_CREATE1:     takes("epoll_create1", epollFlags),
	unix.SYS_EPOLL_CTL:         takes("epoll_ctl", decimal, epollOperation, decimal, word),
	unix.SYS_EPOLL_PWAIT:       takes("epoll_pwait", decimal, word, decimal, decimal),
	unix.SYS_EPOLL_PWAIT2:      takes("epoll_pwait2", decimal, word, decimal, word),
	unix.SYS_EVENTFD2:          takes("eventfd2", decimal, eventFlags),
	unix.SYS_EXECVE:            takes("execve", path, word, word),
	unix.SYS_EXIT:              takes("exit", decimal),
	unix.SYS_EXIT_GROUP:        takes("exit_group", decimal),
	unix.SYS_FACCESSAT2:        takes("faccessat2", directory, path, word, word),
	unix.SYS_FCNTL:             takes("fcntl", decimal, fileControl, word),
	unix.SYS_FSTAT:             takes("fstat", decimal, word),
	unix.SYS_FSYNC:             takes("fsync", decimal),
	unix.SYS_FUTEX:             takes("futex", word, futexOperation, decimal, word),
	unix.SYS_GETCWD:            takes("getcwd", word, decimal),
	unix.SYS_GETDENTS64:        takes("getdents64", decimal, word, decimal),
	unix.SYS_GETEGID:           takes("getegid"),
	unix.SYS_GETEUID:           takes("geteuid"),
	unix.SYS_GETGID:            takes("getgid"),
	unix.SYS_GETPEERNAME:       takes("getpeername", decimal, word, word),
	unix.SYS_GETPID:            takes("getpid"),
	unix.SYS_GETPPID:           takes("getppid"),
	unix.SYS_GETRANDOM:         takes("getrandom", word, decimal, word),
	unix.SYS_GETSOCKNAME:       takes("getsockname", decimal, word, word),
	unix.SYS_GETSOCKOPT:        takes("getsockopt", decimal, socketLevel, decimal, word, word),
	unix.SYS_GETTID:            takes("gettid"),
	unix.SYS_GETUID:            takes("getuid"),
	unix.SYS_IOCTL:             takes("ioctl", decimal, word, word),
	unix.SYS_KILL:              takes("kill", decimal, signalName),
	unix.SYS_LISTEN:            takes("listen", decimal, decimal),
	unix.SYS_LSEEK:             takes("lseek", decimal, word, whence),
	unix.SYS_MADVISE:           takes("madvise", word, length, advice),
	unix.SYS_MKDIRAT:           takes("mkdirat", directory, path, permissions),
	unix.SYS_MMAP:              takes("mmap", word, length, protection, mapping, decimal, word),
	unix.SYS_MPROTECT:          takes("mprotect", word, length, protection),
	unix.SYS_MREMAP:            takes("mremap", word, length, length, remapping),
	unix.SYS_MUNMAP:            takes("munmap", word, length),
	unix.SYS_NANOSLEEP:         takes("nanosleep", word, word),
	unix.SYS_NEWFSTATAT:        takes("newfstatat", directory, path, word, pathFlags),
	unix.SYS_OPENAT:            takes("openat", directory, path, openFlags, permissions),
	unix.SYS_PIDFD_OPEN:        takes("pidfd_open", decimal, word),
	unix.SYS_PIDFD_SEND_SIGNAL: takes("pidfd_send_signal", decimal, signalName, word, word),
	unix.SYS_PIPE2:             takes("pipe2", word, fileFlags),
	unix.SYS_POLL:              takes("poll", word, decimal, decimal),
	unix.SYS_PRCTL:             takes("prctl", processControl, word, word, word, word),
	unix.SYS_PREAD64:           takes("pread64", decimal, word, decimal, word),
	unix.SYS_PRLIMIT64:         takes("prlimit64", decimal, resource, word, word),
	unix.SYS_PWRITE64:          takes("pwrite64", decimal, buffer, decimal, word),
	unix.SYS_READ:              takes("read", decimal, word, decimal),
	unix.SYS_READLINKAT:        takes("readlinkat", directory, path, word, decimal),
	unix.SYS_RENAMEAT:          takes("renameat", directory, path, directory, path),
	unix.SYS_RESTART_SYSCALL:   takes("restart_syscall"),
	unix.SYS_RT_SIGACTION:      takes("rt_sigaction", signalName, word, word),
	unix.SYS_RT_SIGPROCMASK:    takes("rt_sigprocmask", maskChange, word, word),
	unix.SYS_RT_SIGRETURN:      takes("rt_sigreturn"),
	unix.SYS_SCHED_GETAFFINITY: takes("sched_getaffinity", decimal, decimal, word),
	unix.SYS_SCHED_YIELD:       takes("sched_yield"),
	unix.SYS_SETSOCKOPT:        takes("setsockopt", decimal, socketLevel, decimal, word, decimal),
	unix.SYS_SHUTDOWN:          takes("shutdown", decimal, decimal),
	unix.SYS_SIGALTSTACK:       takes("sigaltstack", word, word),
	unix.SYS_SOCKET:            takes("socket", family, socketType, decimal),
	unix.SYS_SPLICE:            takes("splice", decimal, word, decimal, word, word, word),
	unix.SYS_TGKILL:            takes("tgkill", decimal, decimal, signalName),
	unix.SYS_TKILL:             takes("tkill", decimal, signalName),
	unix.SYS_UNAME:             takes("uname", word),
	unix.SYS_UNLINKAT:          takes("unlinkat", directory, path, pathFlags),
	unix.SYS_UNSHARE:           takes("unshare", sharing),
	unix.SYS_WAIT4:             takes("wait4", decimal, word, word, word),
	unix.SYS_WAITID:            takes("waitid", decimal, decimal, word, word, word),
	unix.SYS_WRITE:             takes("write", decimal, buffer, decimal),
	unix.SYS_WRITEV:            takes("writev", decimal, word, decimal),
}

func word(_ *narrator, values []uint64) string        { return hex(values[0]) }
func decimal(_ *narrator, values []uint64) string     { return fmt.Sprint(int32(values[0])) }
func length(_ *narrator, values []uint64) string      { return fmt.Sprint(values[0]) }
func permissions(_ *narrator, values []uint64) string { return fmt.Sprintf("%#o", uint32(values[0])) }
func path(n *narrator, values []uint64) string        { return strconv.Quote(n.cString(values[0])) }

func signalName(n *narrator, values []uint64) string {
	return cmp.Or(unix.SignalName(syscall.Signal(values[0])), decimal(n, values))
}

// buffer is followed by its length.
func buffer(n *narrator, values []uint64) string {
	const shownBytes = 40
	text := strconv.Quote(string(n.process.Read(values[0], int(min(values[1], shownBytes)))))
	if values[1] > shownBytes {
		text += "…"
	}
	return text
}
