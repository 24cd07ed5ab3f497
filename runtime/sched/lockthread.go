//go:build mote

// Tying a goroutine to its thread.
//
// g.lockedm and m.lockedg point to each other while either of the M's counts is above zero. The goroutine is
// queued like any other. An M that finds it runnable does not run it, but hands its own P to the locked M.
//
// A program locks a thread in order to change it, and a clone inherits such changes. So a locked thread
// leaves cloning to the monitor. If there is no monitor yet, locking first clones a spare thread, which only sleeps
// until it is needed as one. The spare goes away when the program has to have a single thread.

package runtime

import (
	"internal/runtime/atomic"

	"github.com/mote/mote/runtime/system/linux"
)

// Only the first thread uses these, before there are other workers.
var spare struct {
	m       *m
	refusal int // why there is none
	made    int
	kept    bool // no other could be made
	settled bool // locking has nothing to prepare: there are threads, or a spare that stays
}

// Unlocking dismisses the spare, so that the program has one thread again. A spare costs about 50 µs, so
// a program that has had this many keeps it.
const maxSpares = 16

// LockOSThread ties the calling goroutine to its thread, which runs nothing else until as many calls of
// UnlockOSThread. If the goroutine ends first, so does the thread.
//
//go:noinline
//go:nosplit
func LockOSThread() {
	lockThread(&getg().m.lockedExt)
	if !spare.settled {
		systemstack(prepareToBeLocked)
	}
}

func prepareToBeLocked() {
	if threads.alone {
		stopTakingTurns()
	} else if getg().m.lockedExt == 1 {
		needSpare()
		spare.settled = spare.m != nil && spare.made >= maxSpares
	}
}

// stopTakingTurns moves the other goroutines off the thread, or ends the program.
//
//go:noinline
func stopTakingTurns() { startThreads() }

// UnlockOSThread undoes one call of LockOSThread, if there was one.
//
//go:nosplit
func UnlockOSThread() {
	unlockThread(&getg().m.lockedExt)
	unlessSettled(dropNeedlessSpare)
}

// unlessSettled is what lets UnlockOSThread be inlined: the compiler counts the call of a parameter as cheap.
func unlessSettled(fn func()) {
	if !spare.settled {
		fn()
	}
}

//go:nosplit
//go:noinline
func dropNeedlessSpare() {
	if spare.m != nil && getg().m.lockedExt == 0 && !spare.kept {
		systemstack(dismissSpare)
	}
}

//go:nosplit
func lockThread(count *uint32) {
	gp := getg()
	mp := gp.m
	*count++
	gp.lockedm, mp.lockedg = mp, gp
}

//go:nosplit
func unlockThread(count *uint32) {
	gp := getg()
	if *count != 0 {
		*count--
	}
	if mp := gp.m; mp.lockedExt|mp.lockedInt == 0 {
		gp.lockedm, mp.lockedg = nil, nil
	}
}

// awaitLockedG sleeps until another M finds mp's goroutine runnable, and hands its P over.
func (mp *m) awaitLockedG() *g {
	if mp.p != nil {
		handoffp(mp.releasep())
	}
	mp.awaitP()
	return mp.lockedg
}

func needSpare() {
	if spare.m == nil {
		spare.m, spare.refusal = startFirstThread(spareRole)
		spare.made++
	}
}

func assignSpare(r role) (mp *m) {
	mp, spare.m, spare.kept, spare.settled = spare.m, nil, false, false
	atomic.Store((*uint32)(&mp.role), uint32(r))
	mp.wakeup.wake()
	return mp
}

func promoteSpare() {
	if spare.m == nil {
		threadRefused(spare.refusal)
	}
	assignSpare(monitorRole)
}

// dismissSpare returns when the kernel no longer counts the thread, which is a little later than it clears procid.
//
//go:noinline
func dismissSpare() {
	tid := int(spare.m.procid)
	mp := assignSpare(dismissed)
	for wait := backoff(backoffSpins); ; wait.step() {
		if result := linux.SignalThread(tid, 0); result == -linux.ESRCH || result < 0 && atomic.Load64(&mp.procid) == 0 {
			break
		}
	}
	// The kernel forgets the id and then unlists the thread, under a lock that this call takes too.
	linux.SetAction(preemptSignal, nil)
	mp.leave()
}

// changeNamespaces makes the program's call of unshare or setns, before it has started threads.
//
//go:noinline
func changeNamespaces(number, a1, a2 uintptr) (result int) {
	// Only a process with one thread may enter a user namespace, or join one for mounts or time.
	flags, needsOneThread := a1, uintptr(linux.CLONE_NEWUSER|linux.CLONE_THREAD|linux.CLONE_SIGHAND|linux.CLONE_VM)
	if number == linux.SYS_SETNS {
		flags, needsOneThread = a2, linux.CLONE_NEWUSER|linux.CLONE_NEWNS|linux.CLONE_NEWTIME
		if flags == 0 { // whichever kind the descriptor is
			if kind := linux.Syscall(linux.SYS_IOCTL, a1, linux.NS_GET_NSTYPE, 0, 0, 0, 0); kind > 0 {
				flags = uintptr(kind)
			} else {
				flags = needsOneThread
			}
		}
	}
	if flags&linux.CLONE_NEWPID != 0 {
		if number == linux.SYS_UNSHARE && flags&needsOneThread != 0 { // in two steps, with a spare made in between
			if result = changeNamespaces(number, a1&^linux.CLONE_NEWPID, 0); result < 0 {
				return result
			}
			return changeNamespaces(number, linux.CLONE_NEWPID, 0)
		}
		if !threads.alone {
			needSpare() // afterwards this thread cannot be cloned, and a later lock would find no other
		}
	}
	result = linux.Syscall(number, a1, a2, 0, 0, 0, 0)
	if spare.m != nil && flags&needsOneThread != 0 && (result == -linux.EINVAL || result == -linux.EUSERS) {
		dismissSpare()
		if result = linux.Syscall(number, a1, a2, 0, 0, 0, 0); getg().m.lockedExt != 0 {
			needSpare()
		}
	} else if result == 0 && flags&linux.CLONE_NEWPID != 0 {
		spare.kept = true
	} else if spare.m != nil && getg().m.lockedExt == 0 && !spare.kept {
		dismissSpare() // what an unlocked thread enters is meant for all later ones
	}
	return result
}
