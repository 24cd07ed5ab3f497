package explain

// System calls. Each is told when it returns, with the function that wanted it.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mote/mote/internal/debuginfo"
)

// syscallsPerChapter keeps a busy main from burying the story.
const syscallsPerChapter = 200

type syscallLog struct {
	pending   map[int]*pendingCall // by thread
	inChapter int
	byMonitor int
	closed    bool // the story is over
}

type pendingCall struct {
	text   string
	caller debuginfo.Call
}

// signatures gives a call's name and a letter for each argument: d is a decimal, x a word,
// p a path, s a signal, and b a buffer whose length comes next.
var signatures = map[uint64]string{
	unix.SYS_READ: "read dxd", unix.SYS_WRITE: "write dbd", unix.SYS_CLOSE: "close d", unix.SYS_FSTAT: "fstat dx",
	unix.SYS_POLL: "poll xdd", unix.SYS_LSEEK: "lseek dxd", unix.SYS_MMAP: "mmap xxxxdx", unix.SYS_MPROTECT: "mprotect xxx",
	unix.SYS_MUNMAP: "munmap xx", unix.SYS_MREMAP: "mremap xxxx", unix.SYS_MADVISE: "madvise xxd", unix.SYS_IOCTL: "ioctl dxx",
	unix.SYS_RT_SIGACTION: "rt_sigaction sxx", unix.SYS_RT_SIGPROCMASK: "rt_sigprocmask dxx", unix.SYS_RT_SIGRETURN: "rt_sigreturn",
	unix.SYS_SIGALTSTACK: "sigaltstack xx", unix.SYS_KILL: "kill ds", unix.SYS_TGKILL: "tgkill dds", unix.SYS_TKILL: "tkill ds",
	unix.SYS_PREAD64: "pread64 dxdx", unix.SYS_PWRITE64: "pwrite64 dbdx", unix.SYS_WRITEV: "writev dxd",
	unix.SYS_SCHED_YIELD: "sched_yield", unix.SYS_SCHED_GETAFFINITY: "sched_getaffinity ddx", unix.SYS_NANOSLEEP: "nanosleep xx",
	unix.SYS_GETPID: "getpid", unix.SYS_GETPPID: "getppid", unix.SYS_GETTID: "gettid", unix.SYS_GETUID: "getuid",
	unix.SYS_GETEUID: "geteuid", unix.SYS_GETGID: "getgid", unix.SYS_GETEGID: "getegid", unix.SYS_UNAME: "uname x",
	unix.SYS_SOCKET: "socket dxd", unix.SYS_CONNECT: "connect dxd", unix.SYS_BIND: "bind dxd", unix.SYS_LISTEN: "listen dd",
	unix.SYS_ACCEPT4: "accept4 dxxx", unix.SYS_GETSOCKNAME: "getsockname dxx", unix.SYS_GETPEERNAME: "getpeername dxx",
	unix.SYS_SETSOCKOPT: "setsockopt dddxd", unix.SYS_GETSOCKOPT: "getsockopt dddxx", unix.SYS_SHUTDOWN: "shutdown dd",
	unix.SYS_CLONE: "clone xxxxx", unix.SYS_CLONE3: "clone3 xd", unix.SYS_EXECVE: "execve pxx", unix.SYS_UNSHARE: "unshare x",
	unix.SYS_EXIT: "exit d", unix.SYS_EXIT_GROUP: "exit_group d", unix.SYS_WAIT4: "wait4 dxxx", unix.SYS_WAITID: "waitid ddxxx",
	unix.SYS_PIDFD_OPEN: "pidfd_open dx", unix.SYS_PIDFD_SEND_SIGNAL: "pidfd_send_signal dsxx",
	unix.SYS_FCNTL: "fcntl ddx", unix.SYS_DUP3: "dup3 ddx", unix.SYS_PIPE2: "pipe2 xx", unix.SYS_FSYNC: "fsync d",
	unix.SYS_GETCWD: "getcwd xd", unix.SYS_CHDIR: "chdir p", unix.SYS_GETDENTS64: "getdents64 dxd",
	unix.SYS_OPENAT: "openat dpxx", unix.SYS_NEWFSTATAT: "newfstatat dpxx", unix.SYS_READLINKAT: "readlinkat dpxd",
	unix.SYS_MKDIRAT: "mkdirat dpx", unix.SYS_UNLINKAT: "unlinkat dpx", unix.SYS_RENAMEAT: "renameat dpdp",
	unix.SYS_FACCESSAT2: "faccessat2 dpxx", unix.SYS_COPY_FILE_RANGE: "copy_file_range dxdxxx", unix.SYS_SPLICE: "splice dxdxxx",
	unix.SYS_ARCH_PRCTL: "arch_prctl xx", unix.SYS_PRCTL: "prctl dxxxx", unix.SYS_PRLIMIT64: "prlimit64 ddxx",
	unix.SYS_FUTEX: "futex xddx", unix.SYS_CLOCK_GETTIME: "clock_gettime dx", unix.SYS_GETRANDOM: "getrandom xdx",
	unix.SYS_EPOLL_CREATE1: "epoll_create1 x", unix.SYS_EPOLL_CTL: "epoll_ctl dddx", unix.SYS_EPOLL_PWAIT: "epoll_pwait dxdd",
	unix.SYS_EPOLL_PWAIT2: "epoll_pwait2 dxdx", unix.SYS_EVENTFD2: "eventfd2 dx", unix.SYS_RESTART_SYSCALL: "restart_syscall",
}

func (n *narrator) enterSyscall() {
	log := &n.syscalls
	if log.closed {
		return
	}
	var calls []debuginfo.Call
	for _, f := range n.frames() {
		calls = append(calls, n.program.CallsAt(f.pc)...)
	}
	if slices.ContainsFunc(calls, func(c debuginfo.Call) bool { return c.Function == "runtime.runMonitor" }) {
		log.byMonitor++
		return
	}
	if log.inChapter++; log.inChapter > syscallsPerChapter {
		return
	}
	call := &pendingCall{text: n.formatSyscall()}
	if i := slices.IndexFunc(calls, func(c debuginfo.Call) bool { return !onlyPassesOn(c.Position) }); i >= 0 {
		call.caller = calls[i]
	}
	if number := n.stop.Regs.Orig_rax; number == unix.SYS_EXIT || number == unix.SYS_EXIT_GROUP || number == unix.SYS_EXECVE {
		n.tellSyscall(call, "") // there may be no return
	} else {
		log.pending[n.stop.Thread] = call
	}
}

// onlyPassesOn reports whether a position is in the layers between the kernel and whoever has a reason to call it.
func onlyPassesOn(position string) bool {
	layers := []string{"runtime/system/linux/", "asm/syscall_amd64.s", "internal/runtime/syscall/", "internal/syscall/", "internal/poll/", "syscall/zsyscall_", "syscall/syscall_", "syscall/asm_"}
	return slices.ContainsFunc(layers, func(prefix string) bool { return strings.HasPrefix(position, prefix) })
}

func (n *narrator) formatSyscall() string {
	const shownBytes = 40
	r := &n.stop.Regs
	signature, known := signatures[r.Orig_rax]
	if !known {
		signature = fmt.Sprintf("syscall_%d xxxxxx", r.Orig_rax)
	}
	name, letters, _ := strings.Cut(signature, " ")
	values := []uint64{r.Rdi, r.Rsi, r.Rdx, r.R10, r.R8, r.R9}
	args := make([]string, len(letters))
	for i, letter := range letters {
		switch signal := unix.SignalName(syscall.Signal(values[i])); {
		case letter == 'x':
			args[i] = hex(values[i])
		case letter == 'p':
			args[i] = strconv.Quote(n.cString(values[i]))
		case letter == 'b':
			if args[i] = strconv.Quote(string(n.process.Read(values[i], int(min(values[i+1], shownBytes))))); values[i+1] > shownBytes {
				args[i] += "…"
			}
		case letter == 's' && signal != "":
			args[i] = signal
		default:
			args[i] = fmt.Sprint(int32(values[i]))
		}
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

func (n *narrator) leaveSyscall() {
	const maxErrno, smallestAddress = 4095, 1 << 32
	call := n.syscalls.pending[n.stop.Thread]
	if delete(n.syscalls.pending, n.stop.Thread); call == nil || n.syscalls.closed {
		return
	}
	switch result := int64(n.stop.Regs.Rax); {
	case -maxErrno <= result && result < 0:
		name := unix.ErrnoName(syscall.Errno(-result))
		if name == "" { // one of the kernel's own, which the program never sees
			name = "interrupted"
		}
		n.tellSyscall(call, " = "+name)
	case result >= smallestAddress:
		n.tellSyscall(call, " = "+hex(uint64(result)))
	default:
		n.tellSyscall(call, fmt.Sprint(" = ", result))
	}
}

func (n *narrator) tellSyscall(call *pendingCall, result string) {
	if n.stop.Thread != n.process.Pid {
		result += fmt.Sprint(", on thread ", n.stop.Thread)
	}
	n.add(note{Syscall: call.text + result, Position: call.caller.Position})
}

func (n *narrator) closeSyscallList() {
	if more := n.syscalls.inChapter - syscallsPerChapter; more > 0 {
		n.say("", "Not listed: %d more system calls.", more)
	}
	n.syscalls.inChapter = 0
}
