//go:build mote

// The CPU profile.
//
// Every thread has a timer on its own CPU clock, which sends it SIGPROF. The handler unwinds whatever it
// interrupted into a ring of samples, and package pprof's goroutine empties the ring.
//
// The handler may run at any instruction, even during a collection. So it takes no lock, and reads a
// goroutine's stack only if no other thread can be moving it.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

type cpuSample struct {
	labels unsafe.Pointer // the ring is on the heap to keep these alive
	full   atomic.Bool
	count  uint64
	stack  callStack
}

const (
	ringSize   = 512
	maxCPURate = 1_000_000
)

var cpuProfile struct {
	// Guarded by threads.lock, which also keeps the list of threads still.
	rate       int64 // samples a second; 0 once the reader has had the last
	ring       *[ringSize]cpuSample
	stopped    atomic.Bool // and no handler will write any more
	complained bool        // of a timer that could not be made

	sampling      atomic.Bool
	handlers      atomic.Int32 // that may have seen sampling set
	written, read atomic.Uint64
	lost          atomic.Uint64
	filling       note // wakes the reader

	// These belong to the reader.
	announced bool // the record with the rate has gone out
	data      []uint64
	tags      []unsafe.Pointer
}

// SetCPUProfileRate starts sampling hz times a second of CPU time, or stops if hz is not positive.
// The rate cannot change until the last profile has been read. Most programs use package runtime/pprof.
//
//go:noinline
func SetCPUProfileRate(hz int) { // the linker keeps every position in a program that links this name
	if hz <= 0 {
		stopCPUProfile()
	} else if !startCPUProfile(int64(min(hz, maxCPURate))) {
		print("runtime: cannot set cpu profile rate until previous profile has finished.\n")
	}
}

func startCPUProfile(rate int64) (started bool) {
	ring := new([ringSize]cpuSample)
	threads.lock.lock()
	if started = cpuProfile.rate == 0; started {
		cpuProfile.rate, cpuProfile.ring = rate, ring
		cpuProfile.stopped.Store(false)
		cpuProfile.sampling.Store(true)
		handleAllSignals()
		for mp := sched.allm; mp != nil; mp = mp.alllink {
			if !mp.exited {
				startProfileTimer(mp)
			}
		}
	}
	threads.lock.unlock()
	return started
}

func stopCPUProfile() {
	threads.lock.lock()
	for mp := sched.allm; mp != nil; mp = mp.alllink {
		stopProfileTimer(mp)
	}
	cpuProfile.sampling.Store(false)
	for wait := backoff(0); cpuProfile.handlers.Load() != 0; {
		wait.step()
	}
	cpuProfile.stopped.Store(true)
	threads.lock.unlock()
	cpuProfile.filling.wake()
}

// startProfileTimer starts at a random point of the period, to give short-lived threads their share.
//
//go:noinline
func startProfileTimer(mp *m) {
	if !cpuProfile.sampling.Load() {
		return
	}
	period := 1e9 / cpuProfile.rate
	result := linux.NewTimer(linux.ThreadClock(int(mp.procid)), int(mp.procid), linux.SIGPROF)
	if result >= 0 {
		mp.profileTimer = result + 1 // so that 0 is none
		result = linux.SetTimer(result, 1+int64(cheaprandn(uint32(period))), period)
	}
	if result < 0 && !cpuProfile.complained {
		cpuProfile.complained = true
		print("runtime: the CPU profile will lack threads: timer_create or timer_settime failed with errno ", -result, "\n")
	}
}

//go:noinline
func stopProfileTimer(mp *m) {
	if mp.profileTimer != 0 {
		linux.DeleteTimer(mp.profileTimer - 1)
		mp.profileTimer = 0
	}
}

// takeCPUSample is the handler of SIGPROF.
//
//go:noinline
func takeCPUSample(mp *m, info *linux.Siginfo, ctx *linux.Context) {
	cpuProfile.handlers.Add(1)
	if count := info.Expiries(); count != 0 && cpuProfile.sampling.Load() {
		if sample := claimSample(); sample != nil {
			sample.count, sample.stack.depth = count, 0
			sample.fill(mp, ctx.PC, ctx.SP)
			sample.full.Store(true)
		} else {
			cpuProfile.lost.Add(int64(count))
		}
		if cpuProfile.written.Load()-cpuProfile.read.Load() >= ringSize/8 {
			cpuProfile.filling.wake()
		}
	}
	cpuProfile.handlers.Add(-1)
}

// claimSample returns the next place in the ring, or nil if it is full.
func claimSample() *cpuSample {
	for {
		read := cpuProfile.read.Load()
		n := cpuProfile.written.Load()
		if n-read >= ringSize {
			return nil
		}
		if cpuProfile.written.CompareAndSwap(n, n+1) {
			return &cpuProfile.ring[n%ringSize]
		}
	}
}

// fill records the interrupted calls. If they are on the system stack, those of the goroutine that
// they work for follow.
func (sample *cpuSample) fill(mp *m, pc, sp uintptr) {
	s, gp := &sample.stack, mp.curg
	if gp != nil && !mp.holdsStackStill(gp) {
		gp = nil
	}
	var f frame
	if fn := table.Find(pc); fn.Valid() {
		// Readers step back a byte from the address that we record, and a function may end in a one-byte RET.
		if f.start(pc, sp); table.Find(pc+1) == fn {
			f.callee = table.AsyncPreempt
		}
	} else { // The only code that is not ours is the vDSO's clock, and its caller tells us where it came from.
		s.room[0], s.depth = abi.FuncPCABIInternal(vdsoClock)+1, 1
		sp = mp.vdsoSP
	}

	within := mp.stackAround(sp, gp)
	if !f.valid() && within.contains(sp) { // go on from the vDSO's caller
		f.start(*wordAt(sp), sp+ptrSize)
	}
	s.addFrames(&f, within)
	if gp != nil {
		if sample.labels = gp.labels; !gp.stack.contains(sp) {
			s.addGoroutine(gp)
		}
	}
}

// stackAround returns the stack that sp is in: gp's or the system stack. Between two goroutines it is neither, and empty.
func (mp *m) stackAround(sp uintptr, gp *g) stack {
	if gp != nil && gp.stack.contains(sp) {
		return gp.stack
	} else if top := mp.g0.stack.hi; top-sp < systemStackSize {
		return stack{sp, top}
	}
	return stack{}
}

// holdsStackStill reports whether the M's goroutine is safe from having its stack shrunk by a collection.
// One cannot begin while the M's P is active, and it spares the stopper and those in system calls.
func (mp *m) holdsStackStill(gp *g) bool {
	if gp.syscallsp != 0 {
		return true
	}
	if mp.p == nil || !mp.p.active.Load() || lowPause && gp.owesScan() {
		return false
	}
	return !world.stopping.Load() || world.stopper == gp && mp.locks != 0
}

// readProfile waits for samples, and returns them in memory that its next call reuses. A record is its
// length, a time that nobody reads, a count and a stack; each has a tag. The first holds the rate.
//
//go:linkname readProfile runtime/pprof.readProfile
func readProfile() (data []uint64, tags []unsafe.Pointer, eof bool) {
	if cpuProfile.rate == 0 {
		return nil, nil, true
	}
	cpuProfile.data, cpuProfile.tags = cpuProfile.data[:0], cpuProfile.tags[:0]
	if !cpuProfile.announced {
		cpuProfile.announced = true
		addCPURecord(uint64(cpuProfile.rate), nil, nil)
	} else if !cpuProfile.stopped.Load() {
		entersyscall()
		cpuProfile.filling.sleep(forever)
		exitsyscall()
	}
	eof = cpuProfile.stopped.Load()
	drainSamples()
	data, tags = cpuProfile.data, cpuProfile.tags
	if eof {
		threads.lock.lock()
		cpuProfile.rate, cpuProfile.ring, cpuProfile.announced, cpuProfile.data, cpuProfile.tags = 0, nil, false, nil, nil
		threads.lock.unlock()
	}
	return data, tags, eof
}

func drainSamples() {
	for range ringSize {
		sample := &cpuProfile.ring[cpuProfile.read.Load()%ringSize]
		if !sample.full.Load() {
			break
		}
		addCPURecord(sample.count, sample.stack.pcs(), sample.labels)
		sample.labels = nil
		sample.full.Store(false)
		cpuProfile.read.Add(1)
	}
	if lost := cpuProfile.lost.Swap(0); lost != 0 {
		addCPURecord(0, []uintptr{uintptr(lost)}, nil) // the form in which package pprof expects a loss
	}
}

func addCPURecord(count uint64, pcs []uintptr, labels unsafe.Pointer) {
	cpuProfile.data = append(cpuProfile.data, uint64(3+len(pcs)), 0, count)
	for _, pc := range pcs {
		cpuProfile.data = append(cpuProfile.data, uint64(pc))
	}
	cpuProfile.tags = append(cpuProfile.tags, labels)
}
