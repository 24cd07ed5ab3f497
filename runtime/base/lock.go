//go:build mote

// Locks and wake-ups between threads.
//
// These hold up the whole thread. What blocks only a goroutine is built on goparkunlock.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

func pause()
func cputicks() int64

// A mutex guards a few instructions, so a waiter spins and then yields its CPU, and no one has to
// be woken. That makes unlock a plain store. A goroutine that holds one is not preempted and starts
// no collection, but it may allocate and grow its stack.
type mutex struct{ held uint32 }

//go:nosplit
func (l *mutex) lock() {
	getg().m.locks++
	if !atomic.Cas(&l.held, 0, 1) {
		l.contend()
	}
}

//go:nosplit
func (l *mutex) unlock() {
	l.held = 0
	getg().m.locks--
}

// longestHold is in ticks, about 10 µs. A holder that takes longer has lost its CPU, or is in a system call.
const longestHold = 30_000

//go:noinline
func (l *mutex) contend() {
	wait := backoff(backoffSpins)
	for start := cputicks(); atomic.Load(&l.held) != 0 || !atomic.Cas(&l.held, 0, 1); {
		if uint64(cputicks()-start) < longestHold {
			getg().m.collisions.waitToRetry()
		} else {
			wait.step()
		}
	}
}

// collisions paces a thread that finds a lock taken. If it has only just found one taken, it and another core are
// passing a cache line to and fro, and both get more done if each has the lock to itself for a while.
type collisions struct {
	last  int64 // when the last wait ended, in ticks
	ticks uint64
}

func (c *collisions) waitToRetry() {
	const shortest, longest = 200, 12_800
	if uint64(cputicks()-c.last) < 4*c.ticks+2*shortest {
		c.ticks = min(2*c.ticks+shortest, longest)
	} else {
		c.ticks /= 4
	}
	spin(max(c.ticks, shortest))
	c.last = cputicks()
}

func spin(ticks uint64) {
	for start := cputicks(); uint64(cputicks()-start) < ticks; {
		pause()
	}
}

// A backoff paces a thread that waits for another, which may itself be waiting for a CPU.
type backoff uint32

const (
	backoffSpins  = 100
	backoffYields = 20
)

func (b *backoff) step() {
	switch *b++; {
	case *b < backoffSpins:
		pause()
	case *b < backoffSpins+backoffYields:
		linux.Yield()
	default:
		linux.Sleep(20 * microsecond)
	}
}

// acquirem keeps the goroutine on its M and P, and holds off collections, until releasem.
//
//go:nosplit
func acquirem() *m {
	mp := getg().m
	mp.locks++
	return mp
}

//go:nosplit
func releasem(mp *m) { mp.locks-- }

// preemptible reports whether the caller is a goroutine that may yield or collect.
func preemptible() bool {
	gp := getg()
	return gp == gp.m.curg && gp.m.locks == 0
}

// A note lets one thread sleep until another wakes it. A wake that comes first is remembered.
type note struct{ state uint32 }

const (
	noteClear = iota
	noteWoken
	noteSleeping
)

const forever = -1

func (n *note) wake() {
	if atomic.Xchg(&n.state, noteWoken) == noteSleeping {
		must("futex", linux.FutexWake(&n.state))
	}
}

// sleep may return early, so callers check what they wait for in a loop.
//
//go:nosplit
func (n *note) sleep(timeout int64) {
	if atomic.Cas(&n.state, noteClear, noteSleeping) {
		must("futex", linux.FutexWait(&n.state, noteSleeping, timeout))
	}
	atomic.Store(&n.state, noteClear)
}

// A flag is an atomic bool that can also be claimed.
type flag struct{ atomic.Bool }

// swap sets the flag, and returns what it was.
func (f *flag) swap(set bool) bool {
	var value uint8
	if set {
		value = 1
	}
	return atomic.Xchg8((*uint8)(unsafe.Pointer(f)), value) != 0
}
