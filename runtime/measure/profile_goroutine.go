//go:build mote

// The profiles of goroutines and of threads, which are counts of the present and need no sampling.
//
// The goroutine profile shows one instant, yet stops the world only to flag the goroutines. A stack does not change
// until its goroutine runs, so each is recorded later: by the profiler, or by the scheduler if that gets there first.

package runtime

import (
	"internal/profilerecord"
	"internal/runtime/atomic"
	"unsafe"
)

// The values of chores.profile.
const (
	profileWanted = 1 + iota
	profileRecording
)

// goroutineProfile belongs to whoever has set profilingGoroutines.
var goroutineProfile struct {
	count  atomic.Int64
	short  []StackRecord // only one of these two is set
	deep   []profilerecord.StackRecord
	labels []unsafe.Pointer
}

// readGoroutines counts the goroutines, and records them if there is room. That includes those that run
// finalizers and cleanups, as the program's code may be stuck there.
//
//go:noinline
func readGoroutines(short []StackRecord, deep []profilerecord.StackRecord, labels []unsafe.Pointer) (n int, ok bool) {
	room := len(short) + len(deep)
	if n = max(goroutineCount(), 1); n > room {
		return n, false
	}
	for profilingGoroutines.swap(true) {
		Gosched()
	}
	profile := &goroutineProfile
	profile.short, profile.deep, profile.labels = short, deep, labels
	profile.count.Store(0)
	var listed uintptr
	stopTheWorld(func() {
		if n = goroutineCount(); n <= room {
			listed, ok = allglen, true
			eachGoroutine(flagForProfile)
		}
	})
	for i := range listed {
		recordIfFlagged(gAt(i))
	}
	profile.short, profile.deep, profile.labels = nil, nil, nil
	profilingGoroutines.Store(false)
	return n, ok
}

// flagForProfile records at once a goroutine that is on a thread, since it will go on without the scheduler.
func flagForProfile(gp *g) {
	*(*uint32)(unsafe.Pointer(&gp.chores.profile)) = profileWanted // an atomic store would wait for each cache miss in turn
	if gp.m != nil {
		addToProfile(gp)
	}
}

// recordIfFlagged is a function for its stack check, at which the profiler can be preempted.
//
//go:noinline
func recordIfFlagged(gp *g) {
	if gp.chores.profile.Load() != 0 {
		systemstack(func() { addToProfile(gp) })
	}
}

// addToProfile returns once gp is recorded. It runs on the system stack of an M with a P, so no collection moves the stack meanwhile.
//
//go:noinline
func addToProfile(gp *g) {
	if !gp.chores.profile.CompareAndSwap(profileWanted, profileRecording) {
		for wait := backoff(0); gp.chores.profile.Load() != 0; {
			wait.step()
		}
		return
	}
	if lowPause {
		gp.scanFirst() // after that no marker moves its stack
	}
	var s callStack
	s.addGoroutine(gp)
	profile := &goroutineProfile
	i := int(profile.count.Add(1) - 1)
	if profile.short != nil {
		profile.short[i].Stack0 = shortStack(s.fromEntry())
	} else {
		profile.deep[i].Stack = append([]uintptr(nil), s.fromEntry()...)
	}
	if i < len(profile.labels) {
		profile.labels[i] = gp.labels
	}
	gp.chores.profile.Store(0)
}

// GoroutineProfile returns the number of goroutines. If p has room for them, it fills in their stacks.
func GoroutineProfile(p []StackRecord) (n int, ok bool) {
	return readGoroutines(p, nil, nil)
}

//go:linkname pprof_goroutineProfileWithLabels
func pprof_goroutineProfileWithLabels(p []profilerecord.StackRecord, labels []unsafe.Pointer) (n int, ok bool) {
	return readGoroutines(nil, p, labels)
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
