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
	alone   bool // the kernel refused; see alone.go

	// lock is held to make a thread or end one, so holding it keeps sched.allm true.
	lock    mutex
	count   int // leaving out the first
	limit   int // less the default, so that it starts as zero
	leaving *m  // exited, with stacks that they may still be on
	free    *m  // exited, without stacks
	pending *m  // for the monitor to start
}

// A role is what a thread is for.
type role uint32

const (
	worker role = iota
	monitorRole
	spareRole // see lockthread.go
	dismissed
)

const (
	systemStackSize    = 64 << 10
	threadMemory       = signalStackSize + systemStackSize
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
	dropAlarm()
	threads.started, threads.alone = true, false
	sched.leftToMonitor.Store(true)
	if mp.lockedExt != 0 {
		promoteSpare()
	} else if _, result := startFirstThread(monitorRole); result < 0 {
		threads.started, spare.refusal = false, result
		runAlone()
	} else if spare.m != nil {
		dismissSpare()
	}
	spare.settled = threads.started
	releasem(mp)
}

// startFirstThread is for a program that may be able to do without.
//
//go:noinline
func startFirstThread(r role) (mp *m, result int) {
	handleAllSignals()
	mp = allocm(r)
	if result = mp.startThread(); result < 0 {
		mp.leave()
		return nil, result
	}
	return mp, result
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
		mp = allocm(worker)
	}
	mp.searching = searching
	mp.handOver(pp)
	// The program may have changed a locked thread, say its namespace, and a clone would inherit that.
	// Nor can a thread be cloned once its children are to have a PID namespace of their own.
	if fresh && (self.lockedExt != 0 || mp.startThread() < 0) {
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
	needed := pp.hasQueue() || needsLookout()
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
func allocm(r role) *m {
	threads.lock.lock()
	threads.count++
	checkThreadLimit()
	mp := takeFreeM()
	if mp != nil {
		mp.lockedExt, mp.lockedInt = 0, 0
		mp.preemptSignal.Store(false)
	} else {
		mp = persistentNew[m]()
		mp.g0, mp.gsignal = persistentNew[g](), persistentNew[g]()
		mp.g0.m, mp.gsignal.m = mp, mp
		mp.exited = true
		mp.alllink, sched.allm = sched.allm, mp
	}
	if mp.g0.stack.lo == 0 {
		memory := sysAlloc(threadMemory)
		mp.gsignal.stack = stack{memory, memory + signalStackSize}
		mp.g0.stack = stack{memory + signalStackSize, memory + threadMemory}
	}
	mp.g0.sched.sp = mp.g0.stack.hi - 4*ptrSize
	mp.tls, mp.role = threadLocal{mp, mp.g0}, r
	threads.lock.unlock()
	return mp
}

// leave puts away an M whose thread has ended, is about to, or never began.
func (mp *m) leave() {
	threads.lock.lock()
	if hasCPUProfile {
		stopProfileTimer(mp)
	}
	trimExitedMs()
	mp.exited = true
	mp.schedlink, threads.leaving = threads.leaving, mp
	threads.count--
	threads.lock.unlock()
}

// takeExitedM removes an M whose thread has gone, which the kernel tells by clearing procid. The lock is held.
func takeExitedM(link **m) *m {
	for ; *link != nil; link = &(*link).schedlink {
		if mp := *link; atomic.Load64(&mp.procid) == 0 {
			*link = mp.schedlink
			return mp
		}
	}
	return nil
}

// takeFreeM prefers one that has its stacks.
func takeFreeM() *m {
	if mp := takeExitedM(&threads.leaving); mp != nil {
		return mp
	}
	return takeExitedM(&threads.free)
}

// trimExitedMs frees the stacks of all but the latest few.
func trimExitedMs() {
	const kept = 16
	older := &threads.leaving
	for i := 0; i < kept && *older != nil; i++ {
		older = &(*older).schedlink
	}
	for mp := takeExitedM(older); mp != nil; mp = takeExitedM(older) {
		linux.Unmap(mp.gsignal.stack.lo, threadMemory)
		mp.g0.stack, mp.schedlink, threads.free = stack{}, threads.free, mp
	}
}

// threadCount includes the first thread, which the runtime did not start.
func threadCount() int { return threads.count + 1 }

func checkThreadLimit() {
	if threadCount() > threadLimit() {
		print("runtime: program exceeds ", threadLimit(), "-thread limit\n")
		throw("thread exhaustion")
	}
}

func threadLimit() int { return defaultThreadLimit + threads.limit }

//go:linkname setMaxThreads runtime/debug.setMaxThreads
func setMaxThreads(limit int) (old int) {
	old, threads.limit = threadLimit(), min(limit, 1<<31-1)-defaultThreadLimit
	checkThreadLimit()
	return old
}

func clone(flags uintptr, mp *m) int

// mustStartThread waits a while if the limit of processes is reached, as threads that are exiting may make room.
func (mp *m) mustStartThread() {
	const attempts = 20
	result := mp.startThread()
	for try := int64(1); result == -linux.EAGAIN && try < attempts; try++ {
		linux.Sleep(try * millisecond)
		result = mp.startThread()
	}
	if result < 0 {
		threadRefused(result)
	}
}

func threadRefused(result int) {
	print("runtime: failed to create new OS thread (have ", threadCount(), " already; errno=", -result, ")\n")
	if result == -linux.EAGAIN {
		print("runtime: may need to increase max user processes (ulimit -u)\n")
	}
	fatal("cannot create a thread")
}

// startThread gives mp a thread, or returns a negated error number. The thread starts with every signal
// blocked, as it has no signal stack yet.
func (mp *m) startThread() int {
	const flags = linux.CLONE_VM | linux.CLONE_FS | linux.CLONE_FILES | linux.CLONE_SIGHAND | linux.CLONE_SYSVSEM |
		linux.CLONE_THREAD | linux.CLONE_SETTLS | linux.CLONE_PARENT_SETTID | linux.CLONE_CHILD_CLEARTID

	threads.lock.lock()
	mask := sigprocmask(linux.SIG_SETMASK, linux.AllSignals)
	result := clone(flags, mp)
	sigprocmask(linux.SIG_SETMASK, mask)
	mp.exited = result < 0
	if !mp.exited && hasCPUProfile {
		startProfileTimer(mp)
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
	must("sigaltstack", linux.SetSignalStack(mp.gsignal.stack.lo, mp.gsignal.stack.size()))
	sigprocmask(linux.SIG_SETMASK, signals.inherited)
	for mp.currentRole() == spareRole {
		mp.wakeup.sleep(forever)
	}
	if mp.currentRole() == dismissed {
		endThread()
	}
	serve(mp)
}

func (mp *m) currentRole() role { return role(atomic.Load((*uint32)(&mp.role))) }

//go:noinline
func serve(mp *m) {
	if mp.role == monitorRole {
		runMonitor()
	}
	mp.awaitP()
	schedule()
}

func endThread() {
	sigprocmask(linux.SIG_SETMASK, linux.AllSignals)
	must("exit", linux.ExitThread())
}

//go:noinline
func exitThread() {
	mp := getg().m
	handoffp(mp.releasep())
	for mp == &m0 { // the process would look dead in /proc without its first thread
		mp.wakeup.sleep(forever)
	}
	mp.leave()
	endThread()
}
