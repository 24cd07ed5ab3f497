//go:build mote

// Coroutines, for iter.Pull.
//
// A coro always holds one parked goroutine. To switch is to trade places with it, on the same thread and
// without the scheduler, so a program that has only coroutines stays on one thread.

package runtime

import (
	"internal/abi"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

type coro struct {
	gp *g
	fn func(*coro)

	lock threadLock // as it was when the coro was made
}

// A threadLock is what LockOSThread has done to a goroutine. The two sides of a coro share one, so a switch
// cannot honour a lock that only one of them has.
type threadLock struct {
	m     *m
	count uint32
}

//go:nosplit
func (mp *m) threadLock() threadLock {
	if mp.lockedExt == 0 {
		return threadLock{}
	}
	return threadLock{mp, mp.lockedExt}
}

//go:linkname newcoro
func newcoro(fn func(*coro)) *coro {
	c := &coro{fn: fn}
	body := corostart(c)
	parent, pc := getg(), sys.GetCallerPC()
	systemstack(func() {
		gp := spawn(*(**funcval)(unsafe.Pointer(&body)), parent, pc)
		gp.waitreason = waitCoroutine
		casgstatus(gp, _Grunnable, _Gwaiting)
		c.gp, c.lock = gp, parent.m.threadLock()
	})
	return c
}

// A coroBody is a closure made by hand, as the compiler lets the runtime put none on the heap.
type coroBody struct {
	funcval
	c *coro
}

func corostart(c *coro) func() {
	body := &coroBody{funcval{abi.FuncPCABIInternal(runCoro)}, c}
	return *(*func())(unsafe.Pointer(&body))
}

// runCoro has no stack check, which would not know to preserve the closure.
//
//go:nosplit
func runCoro() {
	c := linux.At[coroBody](sys.GetClosurePtr()).c
	defer coroexit(c) // also after Goexit
	c.fn(c)
}

//go:linkname coroswitch
//go:nosplit
func coroswitch(c *coro) {
	gp := getg()
	c.prepare()
	next := c.trade(gp)
	beginPark(waitCoroutine)
	gp.m.adopt(next)
	goswitch(next)
}

//go:nosplit
func coroexit(c *coro) {
	gp := getg()
	c.prepare()
	gp.m.picked = c.trade(gp)
	c.gp = nil
	mcall(finishCoro)
}

func finishCoro(gp *g) {
	mp := gp.m
	next, locked := mp.picked, mp.lockedg
	mp.picked = nil
	if gp.bubble != nil {
		gp.bubble.members.Add(-1)
	}
	destroy(gp)
	mp.lockedg = locked
	mp.adopt(next)
	gogo(&next.sched)
}

// prepare does what the scheduler would before it ran the goroutine in c.
//
//go:nosplit
func (c *coro) prepare() {
	if lowPause && c.gp != nil {
		c.gp.scanFirst()
	}
	if c.gp != nil && c.gp.chores.any() {
		c.doChores()
	}
}

//go:nosplit
//go:noinline
func (c *coro) doChores() { systemstack(func() { doChores(c.gp) }) }

// trade leaves gp in c and returns the goroutine that was there, which takes over any lock on the thread.
//
//go:nosplit
func (c *coro) trade(gp *g) *g {
	next := c.gp
	if next == nil {
		throw("coroswitch on exited coro")
	}
	if gp.m.threadLock() != c.lock {
		throw("coro: OS thread locking must match locking at coroutine creation")
	}
	c.gp = gp
	if mp := gp.lockedm; mp != nil {
		gp.lockedm, next.lockedm, mp.lockedg = nil, mp, next
	}
	casgstatus(next, _Gwaiting, _Grunnable)
	return next
}
