//go:build mote

// The scheduler's core: parking a goroutine, making it runnable, and running the next.
//
// A G is a goroutine, an M a thread, and a P the right to run Go code, with a run queue and an
// allocation cache. An M needs a P to run a G. There are GOMAXPROCS Ps, but until a program shows
// work for a second one there is only the first.
//
// A goroutine that blocks switches straight to the next in its P's queue. Every so often, or if the queue is
// empty, it goes by way of the system stack and findRunnable (find.go), which looks everywhere.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/sched/runq"
	"github.com/mote/mote/runtime/system/linux"
)

type m struct {
	tls     threadLocal
	g0      *g // stands for the thread's own stack, where the scheduler runs
	gsignal *g // stands for its signal stack

	_ [168]byte // puts p where modules look for it; see g.go

	curg  *g
	p     *p
	locks int32 // while above zero, curg is not preempted
	call  uint8 // the low byte of the number of the program's last system call
	rand  randState

	picked     *g   // chosen on a goroutine's stack, for the system stack to run
	searching  bool // counted in sched.searching
	collisions collisions
	latencies  latencySampler
	lastPoll   int64             // equals poller.lastPoll if this M was the last to poll
	nextp      atomic.Pointer[p] // handed to it while it sleeps
	wakeup     note
	sleeps     int64 // what the kernel will count, if none is in a system call; see sleptInCall
	schedlink  *m

	role role

	lockedg              *g
	lockedExt, lockedInt uint32 // calls of LockOSThread by the program, and by the runtime

	fault            fault
	preemptSignal    flag  // one is on its way
	unreachableSince int64 // when the kernel first refused to send one that is still needed
	forkMask         linux.Sigset
	printDepth       int
	capture          *[]byte // where print writes, if not to standard error
	crashing         bool
	exited           bool // it has no thread: not yet, or no longer

	profileTimer int     // its id plus one, or 0
	vdsoSP       uintptr // of the last call into the vDSO, whose own frames the profiler cannot unwind

	procid  uint64 // the kernel's id for the thread
	alllink *m
}

// threadLocal lies just below the thread pointer. The toolchain requires g to be its last word.
type threadLocal struct {
	m *m
	g *g
}

type p struct {
	id        int // first, where modules look for it; see g.go
	m         *m
	tick      uint32 // counts the scheduler's choices, so not switches of coroutine; see lookAround
	slice     uint32 // counts time slices; a goroutine from the "next" slot inherits its waker's
	sliceOver bool   // the monitor wants curg to give up the P
	overdue   bool   // timers and the network are owed a look

	active    atomic.Bool    // its M may be touching the heap; see stopTheWorld
	inSyscall atomic.Uintptr // its M, while that is in a system call and the P may be taken
	syscalls  uint32         // counts them, so that the monitor can tell one long call from many

	gFree                     gList
	lastGoid                  uint64
	started, ended            int64 // goroutines
	endedAtSweep, endedAtDrop int64 // see dropIdleStacks
	link                      *p

	runq runq.Queue
	seen observation // belongs to the monitor
	_    [64]byte    // keeps what other threads read off the cache lines below

	busy   busyTime
	stacks stackCache
	marker marker
	log    [ifLowPause]barrierLog
	cache  allocCache
}

const maxProcs = 1024

var sched struct {
	lock mutex

	// Read without the lock.
	_         [108]byte    // puts searching where gVisor looks for it; see g.go
	idleCount atomic.Int32 // Ps
	searching atomic.Int32 // Ms that hold a P and look for work
	pCount    atomic.Int32

	leftToMonitor atomic.Bool // the monitor, and not each waker, decides when to wake a P; see wake.go

	// Guarded by lock.
	runq     gQueue // overflow, and goroutines that yielded or were woken by an M without a P
	idleP    *p
	idleM    *m
	lookout  *m    // the idle M that waits for timers and the network; see idle.go
	wakeAt   int64 // when the lookout will wake by itself
	detached int   // Ms in a system call whose P was taken
	allm     *m
}

var (
	p0     p
	onlyP0 = [...]*p{&p0}

	// allp is an array of sched.pCount Ps. It has room for maxProcs once there is a second.
	allp = unsafe.Pointer(&onlyP0)
)

func allPs() []*p {
	count := int(sched.pCount.Load()) // before allp, which changes first
	return sliceAt[*p](allp, count)
}

// A gQueue is first in, first out, and linked by schedlink.
type gQueue struct {
	head, tail *g
	size       int
}

func (q *gQueue) push(gp *g) {
	gp.schedlink = nil
	if q.size == 0 {
		q.head = gp
	} else {
		q.tail.schedlink = gp
	}
	q.tail = gp
	q.size++
}

func (q *gQueue) append(rest gQueue) {
	if q.size == 0 {
		*q = rest
	} else if rest.size != 0 {
		q.tail.schedlink, q.tail, q.size = rest.head, rest.tail, q.size+rest.size
	}
}

func (q *gQueue) pop() *g {
	if q.size == 0 {
		return nil
	}
	gp := q.head
	q.head = gp.schedlink
	q.size--
	return gp
}

func putGlobal(gp *g) {
	sched.lock.lock()
	sched.runq.push(gp)
	sched.lock.unlock()
}

func (pp *p) put(gp *g) {
	for !pp.runq.Put(addressOf(gp)) {
		pp.overflow()
	}
}

// overflow moves the older half of a full ring to the global queue. The P goes on with the newer, so a
// tree of goroutines is worked through branch by branch, and few of them exist at once.
func (pp *p) overflow() {
	var older gQueue
	for range runq.Size / 2 {
		if gp := pp.runq.Take(); gp != 0 { // else thieves have emptied it
			older.push(linux.At[g](gp))
		}
	}
	sched.lock.lock()
	sched.runq.append(older)
	sched.lock.unlock()
}

func (pp *p) putNext(gp *g) {
	if displaced := pp.runq.PutNext(addressOf(gp)); displaced != 0 {
		pp.put(linux.At[g](displaced))
	}
}

// take returns the P's next goroutine, or nil.
//
//go:nosplit
func (pp *p) take() *g {
	gp := pp.runq.TakeNext()
	if gp == 0 {
		gp = pp.runq.Take()
		pp.slice++
	}
	return (*g)(pointerAt(gp))
}

// gogo resumes a goroutine, and does not return.
//
//go:noescape
func gogo(buf *gobuf)

// goswitch saves the caller's state, resumes next, and clears the caller's m.
func goswitch(next *g)

// mcall saves the caller's state and calls fn on the system stack. fn must not return.
func mcall(fn func(*g))

// systemstack calls fn on the system stack, which does not move, and is not preempted or scanned.
// Meanwhile the caller's state is in its gobuf.
//
//go:noescape
func systemstack(fn func())

// schedule runs the next goroutine, and does not return.
func schedule() { execute(findRunnable(getg().m)) }

// execute runs gp, once the thread that last ran it has left its stack. It does not return.
func execute(gp *g) {
	if atomic.Loadp(unsafe.Pointer(&gp.m)) != nil {
		awaitDrop(gp)
	}
	if lowPause {
		gp.scanFirst()
	}
	if gp.chores.any() {
		doChores(gp)
	}
	mp := getg().m
	mp.p.tick++
	mp.adopt(gp)
	gogo(&gp.sched)
}

// doChores runs on the system stack, just before gp does.
//
//go:noinline
func doChores(gp *g) {
	if gp.chores.profile.Load() != 0 {
		addToProfile(gp)
	}
	if gp.chores.stack {
		gp.takeFirstStack(getg().m.p)
	}
	if gp.chores.latency != 0 {
		endLatency(gp)
	}
}

//go:noinline
func awaitDrop(gp *g) {
	for wait := backoff(0); atomic.Loadp(unsafe.Pointer(&gp.m)) != nil; {
		wait.step()
	}
}

//go:nosplit
func (mp *m) adopt(gp *g) {
	casgstatus(gp, _Grunnable, _Grunning)
	gp.m, mp.curg = mp, gp
}

// dropg lets go of a goroutine whose state is saved.
func dropg(gp *g) {
	gp.m.curg = nil
	gp.m = nil // last, as another thread may then run it
}

// goparkunlock blocks the goroutine until someone calls ready. It unlocks l, which guards the place where
// the waker will find it, unless l is nil.
//
//go:nosplit
func goparkunlock(l *mutex, reason waitReason) {
	beginPark(reason)
	if l != nil {
		l.unlock()
	}
	finishPark()
}

// beginPark makes the goroutine fit to be woken. A waker may write to its stack, so from here to the end of
// finishPark the stack must not move: everything called must be nosplit.
//
//go:nosplit
func beginPark(reason waitReason) {
	gp := getg()
	gp.waitreason, gp.idleSince = reason, 0
	casgstatus(gp, _Grunning, _Gwaiting)
}

// timesWaits is set once the program asks for a block or mutex profile.
var timesWaits bool

// finishPark leaves the goroutine, for the next one directly if that needs no help from the scheduler.
// A waker may have queued it already, so until its g.m is cleared no one else may run it.
//
//go:nosplit
func finishPark() {
	if timesWaits && parkAndTime() {
		return
	}
	gp := getg()
	mp := gp.m
	if !mp.p.mustLookAround() && gp.lockedm == nil && gp.bubble == nil {
		next := mp.p.take()
		if next != nil && next.m == nil && next.lockedm == nil && !next.chores.any() && !(lowPause && next.owesScan()) {
			mp.p.tick++
			mp.adopt(next)
			goswitch(next)
			return
		}
		mp.picked = next
	}
	mcall(parkSlow)
}

func parkSlow(gp *g) {
	if gp.bubble != nil && gp.waitreason.durable() {
		gp.bubble.block()
	}
	dropg(gp)
	schedule()
}

// ready wakes a parked goroutine. It will run next on this P, as the waker is likely to block soon.
func ready(gp *g) {
	if gp.bubble != nil && gp.waitreason.durable() {
		gp.bubble.running.Add(1)
	}
	casgstatus(gp, _Gwaiting, _Grunnable)
	makeRunnable(gp)
}

func makeRunnable(gp *g) {
	mp := acquirem()
	gp.noteRunnable()
	mp.p.putNext(gp)
	if mp.curg != nil { // the scheduler itself sees to other Ps once it has chosen
		wakep()
	}
	releasem(mp)
}

// noteRunnable is called before gp joins a queue.
func (gp *g) noteRunnable() {
	if hasMetrics {
		s := &getg().m.latencies
		if s.skip--; s.skip < 0 {
			sampleLatency(gp)
		}
	}
}

// Gosched lets other goroutines run. The caller goes on later by itself.
//
//go:noinline
func Gosched() { mcall(yield) }

// yield sends gp to the back of the global queue, and does not return.
func yield(gp *g) {
	casgstatus(gp, _Grunning, _Grunnable)
	gp.noteRunnable()
	dropg(gp)
	putGlobal(gp)
	schedule()
}

//go:noinline
func deadlock() {
	message := "no goroutines (main called runtime.Goexit) - deadlock!"
	eachGoroutine(func(*g) { message = "all goroutines are asleep - deadlock!" })
	fatal(message)
}
