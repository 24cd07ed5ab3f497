//go:build mote

// The profiles of goroutines and of threads, which are counts of the present and need no sampling.

package runtime

import (
	"internal/profilerecord"
	"unsafe"
)

// goroutineCount includes those that run finalizers and cleanups, as the program's code may be stuck there.
func goroutineCount() int { return NumGoroutine() + int(systemGoroutines.Load()) }

// readGoroutines stops the world and visits the goroutines, if there are at most room.
// The stack that visit gets is valid only during the call.
func readGoroutines(room int, visit func(i int, gp *g, pcs []uintptr)) (n int, ok bool) {
	if n = goroutineCount(); n > room {
		return n, false
	}
	stopTheWorld(func() {
		if n = goroutineCount(); n > room {
			return
		}
		n, ok = 0, true
		var s callStack
		eachGoroutine(func(gp *g) {
			if n < room {
				s.depth = 0
				s.addGoroutine(gp)
				visit(n, gp, s.fromEntry())
				n++
			}
		})
	})
	return n, ok
}

// GoroutineProfile returns the number of goroutines. If p has room for them, it fills in their stacks.
func GoroutineProfile(p []StackRecord) (n int, ok bool) {
	return readGoroutines(len(p), func(i int, _ *g, pcs []uintptr) { p[i].Stack0 = shortStack(pcs) })
}

//go:linkname pprof_goroutineProfileWithLabels
func pprof_goroutineProfileWithLabels(p []profilerecord.StackRecord, labels []unsafe.Pointer) (n int, ok bool) {
	return readGoroutines(len(p), func(i int, gp *g, pcs []uintptr) {
		p[i].Stack = append([]uintptr(nil), pcs...)
		if i < len(labels) {
			labels[i] = gp.labels
		}
	})
}

// ThreadCreateProfile returns the number of threads. If p has room for them, it gives each an empty
// stack: the scheduler starts threads for no goroutine in particular.
func ThreadCreateProfile(p []StackRecord) (n int, ok bool) { return readThreads(p) }

//go:linkname pprof_threadCreateInternal
func pprof_threadCreateInternal(p []profilerecord.StackRecord) (n int, ok bool) {
	return readThreads(p)
}

func readThreads[Record any](p []Record) (n int, ok bool) {
	if n = threadCount(); n > len(p) {
		return n, false
	}
	clear(p[:n])
	return n, true
}
