//go:build mote

// A system call made on every thread, for syscall.Setuid and its like.
//
// Linux keeps credentials for each thread. The caller stops the world and holds threads.lock, so that no thread
// starts or ends, and has the others repeat its call one at a time, in their signal handlers.

package runtime

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/system/linux"
)

var allThreads struct {
	args    [7]uintptr
	result  int
	target  atomic.Pointer[m] // whose turn it is; it clears this when done
	differs bool
}

const allThreadsSignal linux.Signal = 33 // the one that C libraries keep for this purpose

//go:linkname syscall_doAllThreadsSyscall syscall.runtime_doAllThreadsSyscall
//go:uintptrescapes
//go:noinline
func syscall_doAllThreadsSyscall(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, errno uintptr) {
	var result int
	stopTheWorld(func() {
		endShortCuts(trap, a3)
		threads.lock.lock()
		result = linux.Syscall(trap, a1, a2, a3, a4, a5, a6)
		if result >= 0 || result < -linux.MaxErrno {
			allThreads.args, allThreads.result = [...]uintptr{trap, a1, a2, a3, a4, a5, a6}, result
			repeatOnOtherThreads()
		}
		threads.lock.unlock()
	})
	if -linux.MaxErrno <= result && result < 0 {
		return ^uintptr(0), 0, uintptr(-result)
	}
	return uintptr(result), a3, 0
}

func repeatOnOtherThreads() {
	for mp := sched.allm; mp != nil; mp = mp.alllink {
		if mp == getg().m || mp.exited {
			continue
		}
		allThreads.target.Store(mp)
		result := linux.SignalThread(int(mp.procid), allThreadsSignal)
		if result == -linux.EAGAIN { // RLIMIT_SIGPENDING is used up, which stops only real-time signals
			result = linux.SignalThread(int(mp.procid), preemptSignal)
		}
		must("tgkill", result)
		for wait := backoff(0); allThreads.target.Load() != nil; {
			wait.step()
		}
	}
	if allThreads.differs {
		fatal("AllThreadsSyscall6 results differ between threads; runtime corrupted")
	}
}

// repeatSyscall reports whether it was this thread's turn.
//
//go:noinline
func repeatSyscall(mp *m, sig linux.Signal) bool {
	if allThreads.target.Load() != mp {
		return false
	}
	if sig == preemptSignal {
		mp.preemptSignal.Store(false) // one from the stop of the world may have merged with this
	}
	a := &allThreads.args
	if linux.Syscall(a[0], a[1], a[2], a[3], a[4], a[5], a[6]) != allThreads.result {
		allThreads.differs = true
	}
	allThreads.target.Store(nil)
	return true
}
