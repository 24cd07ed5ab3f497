//go:build mote

// Keeping the runtime's short cuts out of the program's sight.
//
// The runtime puts off what it can: installing most signal handlers, looking up GOMAXPROCS and the vDSO, and starting
// threads. A program could notice only by a system call. Every call of package syscall comes through here,
// so whatever has been put off is done just before a call that could reveal it or make it impossible.
//
// A call's arguments may be addresses in the stack, so nothing here may move it.

package runtime

import (
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/system/linux"
)

// programSyscall is where the standard library's lowest system call function jumps.
//
//go:linkname programSyscall
//go:nosplit
func programSyscall(number, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, errno uintptr) {
	// Locks are held around exec, and in the child of a fork, which shares our memory but not our threads.
	if isTransfer(number) || getg().m.locks != 0 {
		return syscallResults(linux.Syscall(number, a1, a2, a3, a4, a5, a6), a3)
	}
	var result int
	var done, hushed bool
	systemstack(func() {
		endShortCuts(number, a3)
		if hasLockOSThread && !threads.started && (number == linux.SYS_UNSHARE || number == linux.SYS_SETNS) {
			result, done = changeNamespaces(number, a1, a2), true
		} else if alarm.set && !threads.alone && !bearsAlarm(number) {
			hushed = !sigprocmask(linux.SIG_BLOCK, preemptSignal.Set()).Has(preemptSignal)
		}
	})
	if !done {
		result = linux.Syscall(number, a1, a2, a3, a4, a5, a6)
	}
	if hushed {
		sigprocmask(linux.SIG_UNBLOCK, preemptSignal.Set())
	}
	return syscallResults(result, a3)
}

// syscallResults gives a result the form that package syscall wants. Its second word is DX, which the kernel leaves as it was.
//
//go:nosplit
func syscallResults(result int, dx uintptr) (r1, r2, errno uintptr) {
	if -linux.MaxErrno <= result && result < 0 {
		return ^uintptr(0), 0, uintptr(-result)
	}
	return uintptr(result), dx, 0
}

// isTransfer picks out the commonest calls, which reveal nothing.
//
//go:nosplit
func isTransfer(number uintptr) bool {
	const transfers = 1<<linux.SYS_READ | 1<<linux.SYS_WRITE | 1<<linux.SYS_PREAD64 | 1<<linux.SYS_PWRITE64 |
		1<<linux.SYS_READV | 1<<linux.SYS_WRITEV
	return uint32(transfers)>>number&1 != 0
}

// endShortCuts prepares for a call of the program's.
func endShortCuts(number, a3 uintptr) {
	switch number {
	case linux.SYS_CLOSE, linux.SYS_FSTAT, linux.SYS_NEWFSTATAT, linux.SYS_LSEEK, linux.SYS_FCNTL, linux.SYS_IOCTL,
		linux.SYS_MMAP, linux.SYS_GETPID, linux.SYS_GETRANDOM:
		return // Even to open a file is more than these: it may be /proc/self/status.
	case linux.SYS_PRLIMIT64:
		if a3 == 0 || !mainStarted { // package syscall raises a limit as it starts
			return
		}
		lookAroundWhilePossible()
	case linux.SYS_SETRLIMIT, linux.SYS_SCHED_SETAFFINITY, linux.SYS_SECCOMP, linux.SYS_PRCTL, linux.SYS_LANDLOCK_RESTRICT_SELF,
		linux.SYS_CHROOT, linux.SYS_PIVOT_ROOT, linux.SYS_MOUNT, linux.SYS_UMOUNT2, linux.SYS_MOVE_MOUNT,
		linux.SYS_UNSHARE, linux.SYS_SETNS:
		lookAroundWhilePossible()
	}
	handleAllSignals()
}

// lookAroundWhilePossible comes before a call that may confine the program, or change what it sees of the machine.
func lookAroundWhilePossible() {
	if readsProcs {
		currentProcs()
	}
	if readsClock && clock.vdso == 0 {
		findVDSOClock()
	}
}

// bearsAlarm reports whether a call can be made with the alarm's signal unblocked: the kernel restarts it after
// a handler, or else it would pass the mask on. Any other might fail with EINTR.
func bearsAlarm(number uintptr) bool {
	switch number {
	case linux.SYS_WAIT4, linux.SYS_WAITID, linux.SYS_RT_SIGPROCMASK, linux.SYS_EXECVE, linux.SYS_EXECVEAT,
		linux.SYS_FORK, linux.SYS_VFORK, linux.SYS_CLONE, linux.SYS_CLONE3:
		return true
	}
	return false
}
