//go:build mote

// The times behind package runtime/metrics: where CPU time goes, and how long goroutines and stops of the world take.
//
// They are measured only in a program that links readMetrics. Every call into this file stands under "if hasMetrics".

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
)

// A timeHistogram has stock Go's buckets: the first for negative times, four of 64 ns, and then four to each doubling.
type timeHistogram [2 + 4*40]atomic.Uint64

// timeBound returns where a bucket starts, in nanoseconds. The first has no start.
func timeBound(bucket int) uint64 {
	if bucket--; bucket < 4 {
		return uint64(bucket) << 6
	}
	return uint64(4+bucket%4) << (5 + bucket/4)
}

func (h *timeHistogram) add(nanoseconds int64, count uint8) {
	units := uint64(max(nanoseconds, 0)) >> 6
	doublings := max(sys.Len64(units)-3, 0)
	h[min(1+4*doublings+int(units>>doublings), len(h)-1)].Add(int64(count))
}

var times struct {
	latencies        timeHistogram
	stopping, paused [2]timeHistogram // by stopReason
	releasing        atomic.Int64
}

//go:noinline
func beginMeasuring() {
	cpuTimes.until = nanotime()
	p0.busy.begin()
	if godebug("updatemaxprocs") == "0" {
		godebug_count("updatemaxprocs")
	}
}

// A latencySampler picks the waits for a P that are timed: one in latencySampling, as in stock Go. On a thread that wakes
// goroutines so fast that the clock would slow it, it picks fewer, and each counts for more.
type latencySampler struct {
	skip   int32 // wake-ups until the next
	rarity uint8 // that one counts 1<<rarity times
	last   int64
}

const (
	latencySampling = 8
	mostRarity      = 5

	// Timing a wait takes about a hundredth of this.
	leastLatencyGap = 8 * microsecond
)

//go:noinline
func sampleLatency(gp *g) {
	s, now := &getg().m.latencies, nanotime()
	gp.readySince, gp.chores.latency = now, 1<<s.rarity
	if gap := now - s.last; gap < leastLatencyGap {
		s.rarity = min(s.rarity+1, mostRarity)
	} else if gap > 4*leastLatencyGap {
		s.rarity = 0
	}
	s.last, s.skip = now, int32(cheaprandn(2*latencySampling<<s.rarity-1)) // at random, or a cycle of goroutines might always show the same one
}

//go:noinline
func endLatency(gp *g) {
	times.latencies.add(nanotime()-gp.readySince, gp.chores.latency)
	gp.chores.latency = 0
}

//go:noinline
func timeStop(reason stopReason, fn func()) {
	start := nanotime()
	stopOthers()
	times.stopping[reason].add(nanotime()-start, 1)
	if reason == collection {
		catchUpCPU(false)
	}
	fn()
	if reason == collection {
		catchUpCPU(true)
	}
	times.paused[reason].add(nanotime()-start, 1)
}

//go:noinline
func timeRelease(keep uint64, calls int) {
	start := nanotime()
	mheap.Release(uintptr(keep), calls)
	times.releasing.Add(nanotime() - start)
}

//go:noinline
func timeLockWait(l *mutex, reason waitReason) {
	start := nanotime()
	goparkunlock(l, reason)
	waited := nanotime() - start
	getg().m.p.busy.lockWaits += waited
}

// busyTime is how long Ms have held a P, and how long its goroutines have waited for locks.
type busyTime struct {
	// The total, less the time of the last begin while the P is held. So it is one word, which others can read.
	offset    int64
	lockWaits int64
}

//go:noinline
func (b *busyTime) begin() { b.offset -= nanotime() + heldBias }

//go:noinline
func (b *busyTime) end() { b.offset += nanotime() + heldBias }

// heldBias makes the offset of a held P negative, however early the clock is.
const heldBias = 1 << 62

func (b *busyTime) until(now int64) int64 {
	offset := atomic.Loadint64(&b.offset)
	if offset < 0 {
		offset += now + heldBias
	}
	return offset
}

// cpuClasses divide up GOMAXPROCS times the time that has passed, in nanoseconds.
type cpuClasses struct{ collecting, releasing, user, idle int64 }

// cpuTimes is guarded by procs.lock.
var cpuTimes struct {
	cpuClasses
	until, busy int64 // when they were last brought up to date, and the Ps' sum then
}

func catchUpCPU(collecting bool) cpuClasses {
	procs.lock.lock()
	accountCPU(collecting)
	classes := cpuTimes.cpuClasses
	procs.lock.unlock()
	return classes
}

// accountCPU shares out the time since its last call. A collection takes all of it, as nothing else can run.
//
//go:noinline
func accountCPU(collecting bool) {
	t, now, busy := &cpuTimes, nanotime(), int64(0)
	for _, pp := range allPs() {
		busy += pp.busy.until(now)
	}
	available := (now - t.until) * int64(procsSetting())
	releasing := min(times.releasing.Load()-t.releasing, available)
	worked := min(max(busy-t.busy, releasing), available)
	if t.releasing += releasing; collecting {
		t.collecting += available - releasing
	} else {
		t.user += worked - releasing
		t.idle += available - worked
	}
	t.until, t.busy = now, busy
}
