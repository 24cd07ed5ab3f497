//go:build mote

// The scheduler, for modules such as gVisor that build their own ways to wait.

package runtime

import "unsafe"

//go:linkname wakep
//go:linkname sched

// gopark blocks the goroutine until someone calls goready. commit, unless nil, runs once the goroutine can be
// woken, and so may tell others of it. If it returns false, the goroutine goes on instead.
//
//go:linkname gopark
//go:nosplit
func gopark(commit func(*g, unsafe.Pointer) bool, arg unsafe.Pointer, reason waitReason, _ uint8, _ int) {
	gp, committed := getg(), true
	beginPark(reason &^ waitInBubble)
	if commit != nil {
		systemstack(func() { committed = commit(gp, arg) }) // ours may no longer grow
	}
	if committed {
		finishPark()
	} else {
		casgstatus(gp, _Gwaiting, _Grunning)
	}
}

//go:linkname goready
func goready(gp *g, _ int) { ready(gp) }

//go:linkname goyield
func goyield() { mcall(yieldLocally) }

//go:linkname procyield
func procyield(pauses uint32) {
	for range pauses {
		pause()
	}
}

// entersyscallblock is entersyscall with a hint that the call will be long. The monitor finds that out by itself.
//
//go:linkname entersyscallblock
func entersyscallblock()

//go:linkname getm
func getm() uintptr { return addressOf(getg().m) }

//go:linkname lockedOSThread
func lockedOSThread() bool { return getg().lockedm != nil }
