// The kernel's numbers and structures for amd64, under the kernel's names.

package linux

const PageSize = 4096

const (
	SYS_READ              = 0
	SYS_WRITE             = 1
	SYS_CLOSE             = 3
	SYS_POLL              = 7
	SYS_MMAP              = 9
	SYS_MUNMAP            = 11
	SYS_RT_SIGACTION      = 13
	SYS_RT_SIGPROCMASK    = 14
	SYS_RT_SIGRETURN      = 15
	SYS_PREAD64           = 17
	SYS_SCHED_YIELD       = 24
	SYS_MADVISE           = 28
	SYS_GETPID            = 39
	SYS_CLONE             = 56
	SYS_EXIT              = 60
	SYS_FCNTL             = 72
	SYS_GETRUSAGE         = 98
	SYS_SIGALTSTACK       = 131
	SYS_ARCH_PRCTL        = 158
	SYS_GETTID            = 186
	SYS_FUTEX             = 202
	SYS_SCHED_GETAFFINITY = 204
	SYS_TIMER_CREATE      = 222
	SYS_TIMER_SETTIME     = 223
	SYS_TIMER_DELETE      = 226
	SYS_CLOCK_GETTIME     = 228
	SYS_EXIT_GROUP        = 231
	SYS_EPOLL_CTL         = 233
	SYS_TGKILL            = 234
	SYS_OPENAT            = 257
	SYS_EPOLL_PWAIT       = 281
	SYS_EVENTFD2          = 290
	SYS_EPOLL_CREATE1     = 291
)

// Calls that the runtime only watches the program make.
const (
	SYS_FSTAT                  = 5
	SYS_LSEEK                  = 8
	SYS_IOCTL                  = 16
	SYS_PWRITE64               = 18
	SYS_READV                  = 19
	SYS_WRITEV                 = 20
	SYS_FORK                   = 57
	SYS_VFORK                  = 58
	SYS_EXECVE                 = 59
	SYS_WAIT4                  = 61
	SYS_PIVOT_ROOT             = 155
	SYS_PRCTL                  = 157
	SYS_SETRLIMIT              = 160
	SYS_CHROOT                 = 161
	SYS_MOUNT                  = 165
	SYS_UMOUNT2                = 166
	SYS_SCHED_SETAFFINITY      = 203
	SYS_WAITID                 = 247
	SYS_NEWFSTATAT             = 262
	SYS_UNSHARE                = 272
	SYS_PRLIMIT64              = 302
	SYS_SETNS                  = 308
	SYS_SECCOMP                = 317
	SYS_GETRANDOM              = 318
	SYS_EXECVEAT               = 322
	SYS_MOVE_MOUNT             = 429
	SYS_CLONE3                 = 435
	SYS_LANDLOCK_RESTRICT_SELF = 446
)

const (
	ESRCH     = 3
	EINTR     = 4
	EBADF     = 9
	EAGAIN    = 11
	ENOMEM    = 12
	EEXIST    = 17
	EINVAL    = 22
	EUSERS    = 87
	ETIMEDOUT = 110

	// MaxErrno bounds the results that stand for errors. Any other negative number is a value.
	MaxErrno = 4095

	RUSAGE_THREAD = 1
	F_GETFD       = 1
	NS_GET_NSTYPE = 0xb703

	AT_FDCWD   = -100
	O_RDWR     = 0x2
	O_NONBLOCK = 0x800
	O_CLOEXEC  = 0x80000
	O_PATH     = 0x200000
	POLLNVAL   = 0x20

	PROT_NONE           = 0x0
	PROT_READ           = 0x1
	PROT_WRITE          = 0x2
	MAP_PRIVATE         = 0x2
	MAP_ANONYMOUS       = 0x20
	MAP_FIXED_NOREPLACE = 0x100000
	MADV_DONTNEED       = 4
	MADV_HUGEPAGE       = 14

	CLOCK_REALTIME  = 0
	CLOCK_MONOTONIC = 1

	CLONE_NEWTIME        = 0x80
	CLONE_VM             = 0x100
	CLONE_FS             = 0x200
	CLONE_FILES          = 0x400
	CLONE_SIGHAND        = 0x800
	CLONE_THREAD         = 0x10000
	CLONE_NEWNS          = 0x20000
	CLONE_SYSVSEM        = 0x40000
	CLONE_SETTLS         = 0x80000
	CLONE_PARENT_SETTID  = 0x100000
	CLONE_CHILD_CLEARTID = 0x200000
	CLONE_NEWUSER        = 0x10000000
	CLONE_NEWPID         = 0x20000000

	EPOLL_CTL_ADD = 1
	EPOLL_CTL_DEL = 2
	EPOLLIN       = 0x1
	EPOLLOUT      = 0x4
	EPOLLERR      = 0x8
	EPOLLHUP      = 0x10
	EPOLLRDHUP    = 0x2000
	EPOLLET       = 0x80000000

	futexWaitPrivate = 128
	futexWakePrivate = 129
)

// Keys of the auxiliary vector.
const (
	AT_NULL         = 0
	AT_SECURE       = 23
	AT_RANDOM       = 25
	AT_SYSINFO_EHDR = 33
)

type Timespec struct{ Sec, Nsec int64 }

//go:nosplit
func TimespecOf(ns int64) Timespec { return Timespec{ns / 1e9, ns % 1e9} }

type rusage struct {
	_                    [16]int64
	voluntarySwitches, _ int64
}

type PollFd struct {
	Fd              int32
	Events, Revents int16
}

// EpollEvent is packed on amd64, hence the tag in two halves.
type EpollEvent struct{ Events, tagLow, tagHigh uint32 }

func (e EpollEvent) Tag() uint64 { return uint64(e.tagHigh)<<32 | uint64(e.tagLow) }

type Signal uint32

const (
	SIGHUP Signal = 1 + iota
	SIGINT
	SIGQUIT
	SIGILL
	SIGTRAP
	SIGABRT
	SIGBUS
	SIGFPE
	SIGKILL
	SIGUSR1
	SIGSEGV
	SIGUSR2
	SIGPIPE
	SIGALRM
	SIGTERM
	SIGSTKFLT
	SIGCHLD
	SIGCONT
	SIGSTOP
	SIGTSTP
	SIGTTIN
	SIGTTOU
	SIGURG
	SIGXCPU
	SIGXFSZ
	SIGVTALRM
	SIGPROF
	SIGWINCH
	SIGIO
	SIGPWR
	SIGSYS

	LastSignal Signal = 64
)

// A Sigset has bit n-1 set for signal n.
type Sigset uint64

const AllSignals = ^Sigset(0)

func (s Signal) Set() Sigset         { return 1 << ((s - 1) & 63) }
func (s Sigset) Has(sig Signal) bool { return s&sig.Set() != 0 }

const (
	SIG_BLOCK   = 0
	SIG_UNBLOCK = 1
	SIG_SETMASK = 2

	SIG_DFL = 0
	SIG_IGN = 1

	SA_SIGINFO  = 0x4
	SA_RESTORER = 0x4000000
	SA_ONSTACK  = 0x8000000
	SA_RESTART  = 0x10000000

	SI_USER  = 0
	SI_TKILL = -6
)

type Sigaction struct {
	Handler, Flags, Restorer uintptr
	Mask                     Sigset
}

type signalStack struct{ lo, flags, size uintptr }

// Siginfo is the start of siginfo_t.
type Siginfo struct {
	Signo, Errno, Code int32
	Addr               uintptr // of a fault
}

// FromProcess reports whether a process sent the signal, as opposed to the kernel.
func (i *Siginfo) FromProcess() bool { return i.Code <= 0 }

// FromTgkill reports whether tgkill may have sent the signal. Once RLIMIT_SIGPENDING is used up, the kernel
// keeps no details of one, and says that process 0 sent it.
func (i *Siginfo) FromTgkill() bool {
	sender := uint32(i.Addr) // si_pid shares its place with si_addr
	return i.Code == SI_TKILL || i.Code == SI_USER && sender == 0
}

// Context is the start of ucontext_t: the registers of the interrupted code.
type Context struct {
	_, _                                 uintptr
	_                                    signalStack
	R8, R9, R10, R11, R12, R13, R14, R15 uintptr
	DI, SI, BP, BX, DX, AX, CX, SP, PC   uintptr
	Flags                                uintptr
	CS, GS, FS                           uint16
}
