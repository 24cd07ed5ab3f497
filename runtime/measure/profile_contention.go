//go:build mote

// The block and mutex profiles.
//
// While either is on, a goroutine notes the time when it parks. The block profile charges the wait to
// the goroutine itself, when it runs again. The mutex profile charges it to the Unlock that ends it.

package runtime

import (
	"internal/profilerecord"
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname
)

type delayTally struct {
	events      float64
	nanoseconds int64
}

// A delayProfile holds estimates: each sample stands for the events that were passed over too.
type delayProfile struct {
	rate   atomic.Int64
	stacks stackTable[delayTally]
}

var blockProfile, mutexProfile delayProfile

// SetBlockProfileRate has the block profile take one sample for about every rate nanoseconds that
// goroutines wait for channels and package sync. With 1 it records every wait, and with 0 or less none.
func SetBlockProfileRate(rate int) { blockProfile.setRate(max(rate, 0)) }

// SetMutexProfileFraction has the mutex profile record about one in rate waits for a lock, or with 0 none.
// It returns the previous rate, and changes nothing if rate is negative.
func SetMutexProfileFraction(rate int) int {
	old := mutexProfile.rate.Load()
	if rate >= 0 {
		mutexProfile.setRate(rate)
	}
	return int(old)
}

//go:noinline
func (profile *delayProfile) setRate(rate int) {
	if profile.rate.Store(int64(rate)); rate != 0 {
		timesWaits = true
	}
}

const (
	lockWaits    uint64 = 1<<waitMutex | 1<<waitRLock | 1<<waitRWLock
	channelWaits uint64 = 1<<waitChanSend | 1<<waitChanReceive | 1<<waitSelect
	blockWaits          = lockWaits | channelWaits | 1<<waitCond | 1<<waitWaitGroup | 1<<waitSemaphore
)

//go:nosplit
func (r waitReason) among(set uint64) bool { return set>>(r&^waitInBubble)&1 != 0 }

//go:nosplit
func (profile *delayProfile) wants(reason waitReason, waits uint64) bool {
	return profile.rate.Load() != 0 && reason.among(waits)
}

// plumbing returns how many calls lead from the runtime out to the operation that the program wrote.
func (r waitReason) plumbing() int {
	switch {
	case r.among(channelWaits):
		return 0
	case r == waitMutex:
		return 4 // sync.Mutex wraps that of internal/sync, which has a slow path
	}
	return 2
}

// parkAndTime does the work of finishPark if a profile wants to know of the wait, and reports whether it did.
//
//go:nosplit
//go:noinline
func parkAndTime() bool {
	reason := getg().waitreason
	if blockProfile.wants(reason, blockWaits) || mutexProfile.wants(reason, lockWaits) {
		mcall(noteTimeAndPark)
		chargeWait(reason)
		return true
	}
	return false
}

func noteTimeAndPark(gp *g) {
	gp.waitsince = nanotime()
	parkSlow(gp)
}

// chargeWait samples a wait that is shorter than the rate with a chance in proportion to its length.
func chargeWait(reason waitReason) {
	gp, rate := getg(), blockProfile.rate.Load()
	wait := max(1, nanotime()-gp.waitsince)
	gp.waitsince = 0
	if rate != 0 && int64(cheaprand64()%uint64(rate)) < wait {
		blockProfile.add(reason, max(1, float64(rate)/float64(wait)), max(rate, wait))
	}
}

// chargeUnlock is called before a semaphore wakes gp.
//
//go:noinline
func chargeUnlock(gp *g) {
	since, rate := gp.waitsince, mutexProfile.rate.Load()
	if since != 0 && rate != 0 && gp.waitreason.among(lockWaits) && cheaprand64()%uint64(rate) == 0 {
		mutexProfile.add(gp.waitreason, float64(rate), rate*(nanotime()-since))
	}
}

func (profile *delayProfile) add(reason waitReason, events float64, nanoseconds int64) {
	withCallers(reason.plumbing(), func(pcs []uintptr) {
		profile.stacks.lock.lock()
		tally := profile.stacks.tally(pcs, 0)
		tally.events += events
		tally.nanoseconds += nanoseconds
		profile.stacks.lock.unlock()
	})
}

// read counts the records, and visits them if there are at most room.
func (profile *delayProfile) read(room int, visit func(int, profilerecord.BlockProfileRecord)) (n int, ok bool) {
	profile.stacks.lock.lock()
	n = profile.stacks.count
	for i, e := 0, profile.stacks.newest; n <= room && e != nil; i, e = i+1, e.older {
		visit(i, profilerecord.BlockProfileRecord{Count: int64(e.tally.events), Cycles: e.tally.nanoseconds, Stack: e.pcs})
	}
	profile.stacks.lock.unlock()
	return n, n <= room
}

// A BlockProfileRecord describes the waits charged to one call stack. A cycle is a nanosecond.
type BlockProfileRecord struct {
	Count  int64
	Cycles int64
	StackRecord
}

func (profile *delayProfile) readShort(p []BlockProfileRecord) (n int, ok bool) {
	return profile.read(len(p), func(i int, r profilerecord.BlockProfileRecord) {
		p[i] = BlockProfileRecord{r.Count, r.Cycles, StackRecord{shortStack(r.Stack)}}
	})
}

func (profile *delayProfile) readDeep(p []profilerecord.BlockProfileRecord) (n int, ok bool) {
	return profile.read(len(p), func(i int, r profilerecord.BlockProfileRecord) { p[i] = r })
}

// BlockProfile returns the number of records in the block profile, and copies them if p has room.
func BlockProfile(p []BlockProfileRecord) (n int, ok bool) { return blockProfile.readShort(p) }

// MutexProfile returns the number of records in the mutex profile, and copies them if p has room.
func MutexProfile(p []BlockProfileRecord) (n int, ok bool) { return mutexProfile.readShort(p) }

//go:linkname pprof_blockProfileInternal
func pprof_blockProfileInternal(p []profilerecord.BlockProfileRecord) (n int, ok bool) {
	return blockProfile.readDeep(p)
}

//go:linkname pprof_mutexProfileInternal
func pprof_mutexProfileInternal(p []profilerecord.BlockProfileRecord) (n int, ok bool) {
	return mutexProfile.readDeep(p)
}

//go:linkname pprof_cyclesPerSecond runtime/pprof.runtime_cyclesPerSecond
func pprof_cyclesPerSecond() int64 { return 1e9 }
