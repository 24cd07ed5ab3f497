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
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

// shortCutsOver is set when the program has threads, and nothing is left that has been put off.
var shortCutsOver bool

const (
	// transfers are the commonest calls, which reveal nothing.
	transfers = 1<<linux.SYS_READ | 1<<linux.SYS_WRITE | 1<<linux.SYS_PREAD64 | 1<<linux.SYS_PWRITE64 |
		1<<linux.SYS_READV | 1<<linux.SYS_WRITEV

	maxErrno = linux.MaxErrno // for assembly
)

// A systemCall is one that may need more than making. It lies in the frame of Syscall6, which fills in only the words.
type systemCall struct {
	words  [7]uintptr // the number, and then the arguments
	result int

	sleeps    int64 // of the thread, before the call
	handedOff bool  // see syscall.go
	hushed    bool  // the alarm is blocked
	made      bool
}

// Syscall6 has room for this much.
var _ [80]byte = [unsafe.Sizeof(systemCall{})]byte{}

// beforeSyscall reports whether the call is still to be made.
//
//go:nosplit
func beforeSyscall(c *systemCall) bool {
	c.handedOff, c.hushed, c.made = false, false, false
	// Locks are held around exec, and in the child of a fork, which shares our memory but not our threads.
	if getg().m.locks == 0 {
		systemstack(func() { c.prepare() })
	}
	return !c.made
}

func (c *systemCall) prepare() {
	number := c.words[0]
	if !shortCutsOver && uint32(transfers)>>number&1 == 0 {
		endShortCuts(number, c.words[3])
		if hasLockOSThread && !threads.started && (number == linux.SYS_UNSHARE || number == linux.SYS_SETNS) {
			c.result, c.made = changeNamespaces(number, c.words[1], c.words[2]), true
		} else if alarm.set && !threads.alone && !bearsAlarm(number) {
			c.hushed = !sigprocmask(linux.SIG_BLOCK, preemptSignal.Set()).Has(preemptSignal)
		}
	}
	if blockingCalls>>(number%64)&1 != 0 {
		handOffEarly(c)
	}
}

//go:nosplit
func afterSyscall(c *systemCall) {
	if c.hushed || c.handedOff {
		systemstack(func() {
			if c.hushed {
				sigprocmask(linux.SIG_UNBLOCK, preemptSignal.Set())
			} else {
				checkExpectation(c)
			}
		})
	}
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

// ownSyscalls is the key of a gate. The linker turns it if a module's assembly calls the kernel, which the runtime does not see.
var ownSyscalls bool

//go:noinline
func takeNoShortCuts() {
	lookAroundWhilePossible()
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
	shortCutsOver = threads.started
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
