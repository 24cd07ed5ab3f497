//go:build mote

// What package sync asks of the scheduler, short of blocking: whether to spin, and to stay on one P.

package runtime

import _ "unsafe" // for go:linkname

// A sync.Mutex spins only if its holder may be running, and this P has nothing better to do.
//
//go:linkname sync_canSpin internal/sync.runtime_canSpin
//go:nosplit
func sync_canSpin(round int) bool {
	const rounds = 4
	others := procs.limit.Load() - sched.idleCount.Load() - sched.searching.Load() - 1
	return round < rounds && others > 0 && getg().m.p.runq.Len() == 0
}

//go:linkname sync_doSpin internal/sync.runtime_doSpin
func sync_doSpin() { getg().m.collisions.waitToRetry() }

//go:linkname procPin
//go:nosplit
func procPin() int { return acquirem().p.id }

//go:linkname procUnpin
//go:nosplit
func procUnpin() { releasem(getg().m) }

//go:linkname sync_procPin sync.runtime_procPin
//go:nosplit
func sync_procPin() int { return procPin() }

//go:linkname sync_procUnpin sync.runtime_procUnpin
//go:nosplit
func sync_procUnpin() { procUnpin() }

//go:linkname atomic_procPin sync/atomic.runtime_procPin
//go:nosplit
func atomic_procPin() int { return procPin() }

//go:linkname atomic_procUnpin sync/atomic.runtime_procUnpin
//go:nosplit
func atomic_procUnpin() { procUnpin() }
