//go:build mote

// Tying a goroutine to its thread.
//
// g.lockedm and m.lockedg point to each other while either of the M's counts is above zero. The goroutine is
// queued like any other. An M that finds it runnable does not run it, but hands its own P to the locked M.

package runtime

// LockOSThread ties the calling goroutine to its thread, which runs nothing else until as many calls of
// UnlockOSThread. If the goroutine ends first, so does the thread.
//
//go:noinline
//go:nosplit
func LockOSThread() { lockThread(&getg().m.lockedExt) }

// UnlockOSThread undoes one call of LockOSThread, if there was one.
//
//go:noinline
//go:nosplit
func UnlockOSThread() { unlockThread(&getg().m.lockedExt) }

//go:nosplit
func lockThread(count *uint32) {
	gp := getg()
	*count++
	gp.lockedm, gp.m.lockedg = gp.m, gp
}

//go:nosplit
func unlockThread(count *uint32) {
	gp := getg()
	*count -= min(*count, 1)
	if gp.m.lockedExt == 0 && gp.m.lockedInt == 0 {
		gp.lockedm, gp.m.lockedg = nil, nil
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
