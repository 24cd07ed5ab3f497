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
	SYS_SCHED_YIELD       = 24
	SYS_MREMAP            = 25
	SYS_MADVISE           = 28
	SYS_GETPID            = 39
	SYS_CLONE             = 56
	SYS_EXIT              = 60
	SYS_FCNTL             = 72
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

const (
	EINTR  = 4
	EAGAIN = 11

	AT_FDCWD   = -100
	O_RDWR     = 0x2
	O_NONBLOCK = 0x800
	O_CLOEXEC  = 0x80000
	O_PATH     = 0x200000
	POLLNVAL   = 0x20

	PROT_READ           = 0x1
	PROT_WRITE          = 0x2
	MAP_PRIVATE         = 0x2
	MAP_ANONYMOUS       = 0x20
	MAP_FIXED_NOREPLACE = 0x100000
	MREMAP_MAYMOVE      = 0x1
	MADV_DONTNEED       = 4

	CLOCK_REALTIME  = 0
	CLOCK_MONOTONIC = 1

	CLONE_VM             = 0x100
	CLONE_FS             = 0x200
	CLONE_FILES          = 0x400
	CLONE_SIGHAND        = 0x800
	CLONE_THREAD         = 0x10000
	CLONE_SYSVSEM        = 0x40000
	CLONE_SETTLS         = 0x80000
	CLONE_PARENT_SETTID  = 0x100000
	CLONE_CHILD_CLEARTID = 0x200000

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

// Context is the start of ucontext_t: the registers of the interrupted code.
type Context struct {
	_, _                                 uintptr
	_                                    signalStack
	R8, R9, R10, R11, R12, R13, R14, R15 uintptr
	DI, SI, BP, BX, DX, AX, CX, SP, PC   uintptr
	Flags                                uintptr
	CS, GS, FS                           uint16
}
