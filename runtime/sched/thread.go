//go:build mote

// Threads: starting them, putting them to sleep and ending them.
//
// A program has one thread until needThreads is called. One that never calls it links none of this.

package runtime

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/system/linux"
)

var threads struct {
	started bool
	alone   bool     // the kernel refused; see alone.go
	onStart func(*m) // set while the CPU is profiled

	// lock is held to make a thread or end one, so holding it keeps sched.allm true.
	lock    mutex
	count   int // leaving out the first
	limit   int
	free    *m // exited, with stacks to reuse
	pending *m // for the monitor to start
}

const (
	systemStackSize    = 64 << 10
	defaultThreadLimit = 10_000
)

// needThreads starts the monitor, which starts other threads when there is work for them.
func needThreads() {
	if !threads.started && !threads.alone {
		startThreads()
	}
}

//go:noinline
func startThreads() {
	mp := acquirem()
	initCPU()
	handleAllSignals()
	threads.started = true
	sched.leftToMonitor.Store(true)
	monitor.m = allocm()
	if monitor.m.startThread() < 0 {
		threads.started, threads.count = false, 0
		runAlone()
	}
	releasem(mp)
}

// startm has an idle or new thread run pp.
//
//go:noinline
func startm(pp *p, searching bool) {
	self := acquirem()
	sched.lock.lock()
	mp := sched.idleM
	if mp != nil {
		sched.idleM = mp.schedlink
	}
	sched.lock.unlock()
	fresh := mp == nil
	if fresh {
		mp = allocm()
	}
	mp.searching = searching
	mp.handOver(pp)
	switch {
	case !fresh:
	case self.lockedExt == 0:
		mp.mustStartThread()
	default:
		// The program may have changed this thread, say its namespace, and a clone would inherit that.
		threads.lock.lock()
		mp.schedlink, threads.pending = threads.pending, mp
		threads.lock.unlock()
		monitor.wakeup.wake()
	}
	releasem(self)
}

// handoffp finds a use for a P whose M cannot run it.
func handoffp(pp *p) {
	sched.lock.lock()
	needed := pp.runq.Len() != 0 || sched.runq.size != 0 || needsLookout()
	if !needed {
		putIdleP(pp)
	}
	sched.lock.unlock()
	if needed {
		startm(pp, false)
	} else if findBacklog() != nil {
		wakep()
	}
}

func (mp *m) handOver(pp *p) {
	mp.nextp.Store(pp)
	mp.wakeup.wake()
}

// awaitP sleeps until someone hands mp a P.
func (mp *m) awaitP() {
	for mp.nextp.Load() == nil {
		mp.wakeup.sleep(forever)
	}
	pp := mp.nextp.Load()
	mp.nextp.Store(nil)
	mp.acquirep(pp)
}

func (mp *m) sleepIdle() {
	sched.lock.lock()
	mp.schedlink, sched.idleM = sched.idleM, mp
	sched.lock.unlock()
	mp.awaitP()
}

// allocm returns an M without a thread.
func allocm() *m {
	threads.lock.lock()
	threads.count++
	if threads.count >= threadLimit() {
		print("runtime: program exceeds ", threadLimit(), "-thread limit\n")
		fatal("thread exhaustion")
	}
	mp := threads.free
	if mp != nil && atomic.Load64(&mp.procid) == 0 { // the kernel says that it has left its stack
		threads.free = mp.schedlink
		mp.lockedExt, mp.lockedInt = 0, 0
		mp.preemptSignal.Store(false)
	} else {
		mp = persistentNew[m]()
		mp.g0, mp.gsignal = persistentNew[g](), persistentNew[g]()
		memory := sysAlloc(signalStackSize + systemStackSize)
		mp.gsignal.stack = stack{memory, memory + signalStackSize}
		mp.g0.stack = stack{mp.gsignal.stack.hi, mp.gsignal.stack.hi + systemStackSize}
		mp.g0.sched.sp = mp.g0.stack.hi - 4*ptrSize
		mp.g0.m, mp.gsignal.m, mp.tls = mp, mp, threadLocal{mp, mp.g0}
		mp.exited = true
		mp.alllink, sched.allm = sched.allm, mp
	}
	threads.lock.unlock()
	return mp
}

func threadLimit() int {
	if threads.limit == 0 {
		return defaultThreadLimit
	}
	return threads.limit
}

//go:linkname setMaxThreads runtime/debug.setMaxThreads
func setMaxThreads(limit int) (old int) {
	old, threads.limit = threadLimit(), max(limit, 1)
	return old
}

func clone(flags uintptr, mp *m) int

func (mp *m) mustStartThread() {
	if result := mp.startThread(); result < 0 {
		print("runtime: failed to create new OS thread (have ", threads.count, " already; errno=", -result, ")\n")
		if result == -linux.EAGAIN {
			print("runtime: may need to increase max user processes (ulimit -u)\n")
		}
		fatal("cannot create a thread")
	}
}

// startThread gives mp a thread, or returns a negated error number. The thread starts with every signal
// blocked, as it has no signal stack yet.
func (mp *m) startThread() int {
	const flags = linux.CLONE_VM | linux.CLONE_FS | linux.CLONE_FILES | linux.CLONE_SIGHAND | linux.CLONE_SYSVSEM |
		linux.CLONE_THREAD | linux.CLONE_SETTLS | linux.CLONE_PARENT_SETTID | linux.CLONE_CHILD_CLEARTID
	const attempts = 20 // threads that are exiting may be about to make room

	threads.lock.lock()
	mask := linux.Mask(linux.SIG_SETMASK, linux.AllSignals)
	result := clone(flags, mp)
	for try := int64(1); result == -linux.EAGAIN && try < attempts; try++ {
		linux.Sleep(try * millisecond)
		result = clone(flags, mp)
	}
	linux.Mask(linux.SIG_SETMASK, mask)
	mp.exited = result < 0
	if !mp.exited && threads.onStart != nil {
		threads.onStart(mp)
	}
	threads.lock.unlock()
	return result
}

func startPendingThreads() {
	for threads.pending != nil {
		threads.lock.lock()
		mp := threads.pending
		threads.pending = mp.schedlink
		threads.lock.unlock()
		mp.mustStartThread()
	}
}

// threadMain is the first Go code of every thread but the first.
func threadMain() {
	mp := getg().m
	linux.SetSignalStack(mp.gsignal.stack.lo, mp.gsignal.stack.size())
	linux.Mask(linux.SIG_SETMASK, signals.inherited&jobSignals)
	if mp == monitor.m {
		runMonitor()
	}
	mp.awaitP()
	schedule()
}

//go:noinline
func exitThread() {
	mp := getg().m
	handoffp(mp.releasep())
	for mp == &m0 { // the process would look dead in /proc without its first thread
		mp.wakeup.sleep(forever)
	}
	threads.lock.lock()
	linux.Mask(linux.SIG_SETMASK, linux.AllSignals)
	mp.exited = true
	mp.schedlink, threads.free = threads.free, mp
	threads.count--
	threads.lock.unlock()
	linux.ExitThread()
}
