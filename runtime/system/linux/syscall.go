// Package linux holds the system calls, constants and structures that the runtime uses.
//
// Calls return what the kernel returns: a result, or a negated error number. None grows the stack,
// so a pointer passed as an integer stays valid, and a child of vfork may use them.
package linux

import "unsafe"

func trap(number, a1, a2, a3, a4, a5, a6 uintptr) int

// Syscall makes any system call. It is kept out of line because its callers pass registers,
// which takes far less code than filling the stack frame of an assembly function.
//
//go:nosplit
//go:noinline
func Syscall(number, a1, a2, a3, a4, a5, a6 uintptr) int {
	return trap(number, a1, a2, a3, a4, a5, a6)
}

//go:nosplit
func syscall3(number, a1, a2, a3 uintptr) int { return Syscall(number, a1, a2, a3, 0, 0, 0) }

// Exit ends the process, by an illegal instruction if the kernel refuses.
//
//go:nosplit
func Exit(status int) {
	TryExit(status)
	abort()
}

// TryExit returns only if it fails.
//
//go:nosplit
func TryExit(status int) int { return syscall3(SYS_EXIT_GROUP, uintptr(status), 0, 0) }

func abort()

// ExitThread ends the calling thread. It returns only if it fails.
func ExitThread() int { return syscall3(SYS_EXIT, 0, 0, 0) }

func Getpid() int { return syscall3(SYS_GETPID, 0, 0, 0) }
func Gettid() int { return syscall3(SYS_GETTID, 0, 0, 0) }
func Yield()      { syscall3(SYS_SCHED_YIELD, 0, 0, 0) }

func Close(fd int) { syscall3(SYS_CLOSE, uintptr(fd), 0, 0) }

func Fcntl(fd, command, arg int) int {
	return syscall3(SYS_FCNTL, uintptr(fd), uintptr(command), uintptr(arg))
}

// Open opens a path, which must end in a NUL.
//
//go:nosplit
func Open(path string, flags uintptr) int {
	cwd := AT_FDCWD
	return syscall3(SYS_OPENAT, uintptr(cwd), uintptr(unsafe.Pointer(unsafe.StringData(path))), flags)
}

//go:nosplit
func Read(fd int, b []byte) int {
	return syscall3(SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)))
}

// ReadStart reads from the start of a file, wherever its offset is.
//
//go:nosplit
func ReadStart(fd int, b []byte) int {
	return syscall3(SYS_PREAD64, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)))
}

//go:nosplit
func Write(fd int, b []byte) int {
	return syscall3(SYS_WRITE, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)))
}

// Poll reports the state of descriptors without waiting.
//
//go:nosplit
func Poll(fds []PollFd) int {
	return syscall3(SYS_POLL, uintptr(unsafe.Pointer(unsafe.SliceData(fds))), uintptr(len(fds)), 0)
}

// Map returns the address of size bytes of zeroed memory: at addr unless that is 0. If anything
// is mapped there already, it fails with EEXIST.
func Map(addr, size uintptr) int { return mmap(addr, size, PROT_READ|PROT_WRITE) }

// Reserve is Map for addresses that are only to be kept from others.
func Reserve(addr, size uintptr) int { return mmap(addr, size, PROT_NONE) }

func mmap(addr, size, protection uintptr) int {
	flags := uintptr(MAP_PRIVATE | MAP_ANONYMOUS)
	if addr != 0 {
		flags |= MAP_FIXED_NOREPLACE
	}
	got := Syscall(SYS_MMAP, addr, size, protection, flags, ^uintptr(0), 0)
	if got >= 0 && addr != 0 && uintptr(got) != addr { // before Linux 4.17 the address is only a hint
		Unmap(uintptr(got), size)
		return -EEXIST
	}
	return got
}

// Unmap gives memory back. That may split a mapping, which fails once a process has too many, and then only the addresses are lost.
func Unmap(addr, size uintptr) {
	if syscall3(SYS_MUNMAP, addr, size, 0) < 0 {
		Discard(addr, size)
	}
}

// Discard gives pages back but keeps them mapped, to read as zeros. It stops at the first that mlock holds.
func Discard(addr, size uintptr) int { return syscall3(SYS_MADVISE, addr, size, MADV_DONTNEED) }

// PreferHugePages is only advice, so its failure does not matter.
func PreferHugePages(addr, size uintptr) { syscall3(SYS_MADVISE, addr, size, MADV_HUGEPAGE) }

// FutexWait sleeps while *word is value, for at most timeout nanoseconds unless that is negative.
// It may return early, and that is no failure.
//
//go:nosplit
func FutexWait(word *uint32, value uint32, timeout int64) int {
	limit, limitAddr := TimespecOf(timeout), uintptr(0)
	if timeout >= 0 {
		limitAddr = uintptr(unsafe.Pointer(&limit))
	}
	result := Syscall(SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWaitPrivate, uintptr(value), limitAddr, 0, 0)
	if result == -EAGAIN || result == -EINTR || result == -ETIMEDOUT {
		return 0
	}
	return result
}

// FutexWake wakes every thread that sleeps on word.
//
//go:nosplit
func FutexWake(word *uint32) int {
	return syscall3(SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWakePrivate, 1<<31-1)
}

// Sleep stops the thread for about ns nanoseconds.
func Sleep(ns int64) {
	var never uint32
	FutexWait(&never, 0, ns)
}

// Pause returns only after a signal handler has run.
//
//go:nosplit
func Pause() { syscall3(SYS_POLL, 0, 0, ^uintptr(0)) }

//go:nosplit
func ClockGettime(clock uintptr, t *Timespec) int {
	return syscall3(SYS_CLOCK_GETTIME, clock, uintptr(unsafe.Pointer(t)), 0)
}

// Sleeps counts the times that the calling thread has blocked. It is 0 if the kernel will not say.
//
//go:nosplit
func Sleeps() int64 {
	var usage rusage
	syscall3(SYS_GETRUSAGE, RUSAGE_THREAD, uintptr(unsafe.Pointer(&usage)), 0)
	return usage.voluntarySwitches
}

// Affinity fills mask with the CPUs that the calling thread may use, and returns how many bytes it wrote.
//
//go:nosplit
func Affinity(mask []uint64) int {
	return syscall3(SYS_SCHED_GETAFFINITY, 0, uintptr(len(mask)*8), uintptr(unsafe.Pointer(unsafe.SliceData(mask))))
}

// SetAction installs action, unless it is nil, and returns the handler that it replaces.
//
//go:nosplit
func SetAction(sig Signal, action *Sigaction) (handler uintptr, result int) {
	var old Sigaction
	result = Syscall(SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(&old)), 8, 0, 0)
	return old.Handler, result
}

// Mask changes the thread's blocked signals and returns the previous ones.
//
//go:nosplit
func Mask(how uintptr, set Sigset) (old Sigset, result int) {
	result = Syscall(SYS_RT_SIGPROCMASK, how, uintptr(unsafe.Pointer(&set)), uintptr(unsafe.Pointer(&old)), 8, 0, 0)
	return old, result
}

// SetSignalStack makes the thread run its signal handlers on the given memory.
//
//go:nosplit
func SetSignalStack(lo, size uintptr) int {
	stack := signalStack{lo: lo, size: size}
	return syscall3(SYS_SIGALTSTACK, uintptr(unsafe.Pointer(&stack)), 0, 0)
}

// SignalThread sends sig to one thread of this process. With 0 it only asks whether the thread exists.
func SignalThread(tid int, sig Signal) int {
	return syscall3(SYS_TGKILL, uintptr(Getpid()), uintptr(tid), uintptr(sig))
}

func EpollCreate() int { return syscall3(SYS_EPOLL_CREATE1, O_CLOEXEC, 0, 0) }
func Eventfd() int     { return syscall3(SYS_EVENTFD2, 0, O_CLOEXEC|O_NONBLOCK, 0) }

// EpollControl adds or removes fd. Its events will carry tag.
//
//go:nosplit
func EpollControl(epoll int, op uintptr, fd int, events uint32, tag uint64) int {
	event := EpollEvent{events, uint32(tag), uint32(tag >> 32)}
	return Syscall(SYS_EPOLL_CTL, uintptr(epoll), op, uintptr(fd), uintptr(unsafe.Pointer(&event)), 0, 0)
}

//go:nosplit
func EpollWait(epoll int, events []EpollEvent, milliseconds int) int {
	list := unsafe.Pointer(unsafe.SliceData(events))
	return Syscall(SYS_EPOLL_PWAIT, uintptr(epoll), uintptr(list), uintptr(len(events)), uintptr(milliseconds), 0, 0)
}
