//go:build mote

// Timers.
//
// A timer belongs to one queue, chosen by the P that made it, and that queue's lock guards it. Any P runs
// any queue's timers. It calls a timer's function with the lock held, so once Stop has the lock,
// no stale value can reach the channel.
//
// A timer with a channel is in the queue only while a goroutine waits on that channel; otherwise a receive
// checks the time itself. So an abandoned timer is garbage, and needs no thread.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
	"github.com/mote/mote/runtime/system/linux"
	"github.com/mote/mote/runtime/system/timerheap"
)

type timer struct {
	node   timerheap.Node
	queue  *timerQueue
	when   int64 // 0 if stopped
	period int64

	fire func(arg any, seq uintptr, late int64) // must not block
	arg  any
	seq  uintptr

	channel   *hchan
	receivers int // goroutines that wait on channel
}

type timerQueue struct {
	lock     mutex
	heap     timerheap.Heap
	earliest atomic.Int64 // 0 if the heap is empty
	fakeNow  int64        // a bubble's clock, or 0
	next     *timerQueue  // of the bubbles
	_        [72]byte     // apart from its neighbours, however the array is aligned
}

var (
	timerQueues     [32]timerQueue
	timerQueuesUsed atomic.Uint32 // a bit for each
	bubbleQueues    struct {
		lock mutex
		list *timerQueue
	}
)

// localTimers returns the queue for a new timer on the real clock.
func localTimers() *timerQueue {
	i := uint(getg().m.p.id) % uint(len(timerQueues))
	if timerQueuesUsed.Load()>>i&1 == 0 {
		timerQueuesUsed.Or(1 << i)
	}
	return &timerQueues[i]
}

// nextTimer returns the earliest deadline on the real clock, or never.
func nextTimer() int64 {
	if timerQueuesUsed.Load() == 0 {
		return never
	}
	return earliestTimer()
}

func runDueTimers() {
	if timerQueuesUsed.Load() != 0 {
		runTimers()
	}
}

func currentTimers() *timerQueue {
	if b := getg().bubble; b != nil {
		return &b.timers
	}
	return localTimers()
}

func eachTimerQueue(visit func(*timerQueue)) {
	for used := timerQueuesUsed.Load(); used != 0; used &= used - 1 {
		visit(&timerQueues[sys.TrailingZeros32(used)%len(timerQueues)])
	}
}

//go:noinline
func earliestTimer() int64 {
	when := int64(never)
	eachTimerQueue(func(q *timerQueue) {
		if earliest := q.earliest.Load(); earliest != 0 {
			when = min(when, earliest)
		}
	})
	return when
}

//go:noinline
func runTimers() {
	if when := earliestTimer(); when != never {
		if now := nanotime(); when <= now {
			eachTimerQueue(func(q *timerQueue) { q.run(now) })
		}
	}
}

func (q *timerQueue) run(now int64) {
	for when := q.earliest.Load(); when != 0 && when <= now; when = q.earliest.Load() {
		q.lock.lock()
		if q.heap.Len() > 0 {
			node, _ := q.heap.At(0)
			(*timer)(unsafe.Pointer(node)).fireIfDue(now)
		}
		q.lock.unlock()
	}
}

func (q *timerQueue) now() int64 {
	if q.fakeNow != 0 {
		return q.fakeNow
	}
	return nanotime()
}

//go:noinline
func markTimers(marker *heap.Marker) {
	markQueue := func(q *timerQueue) {
		if lowPause {
			q.lock.lock()
		}
		for i := range q.heap.Len() {
			node, _ := q.heap.At(i)
			marker.Mark(addressOf(node))
		}
		if lowPause {
			q.lock.unlock()
		}
	}
	eachTimerQueue(markQueue)
	if lowPause {
		bubbleQueues.lock.lock()
	}
	for q := bubbleQueues.list; q != nil; q = q.next {
		markQueue(q)
	}
	if lowPause {
		bubbleQueues.lock.unlock()
	}
}

// fireIfDue is called with the lock held.
func (t *timer) fireIfDue(now int64) {
	if t.when == 0 || t.when > now {
		return
	}
	late, next := now-t.when, int64(0)
	if t.period > 0 { // ticks that were missed are dropped
		next = deadlineAfter(now-late%t.period, t.period)
	}
	t.set(next)
	t.fire(t.arg, t.seq, late)
}

// deadlineAfter adds without overflow. The result is short of never, so such a wait is no deadlock.
func deadlineAfter(now, duration int64) int64 { return now + min(duration, never-1-now) }

// set changes the deadline and brings the queue up to date. The lock is held.
//
//go:noinline
func (t *timer) set(when int64) {
	q := t.queue
	t.when = min(when, never-1)
	if when != 0 && (t.channel == nil || t.receivers > 0) {
		q.heap.Set(&t.node, t.when)
	} else {
		if lowPause && writeBarrier.enabled && t.node.Queued() {
			shade(addressOf(t)) // the queue is a root, and has no barrier of its own
		}
		q.heap.Remove(&t.node)
	}

	old, earliest := q.earliest.Load(), int64(0)
	if q.heap.Len() > 0 {
		_, earliest = q.heap.At(0)
	}
	if earliest != old {
		q.earliest.Store(earliest)
		if earliest != 0 && (old == 0 || earliest < old) && q.fakeNow == 0 {
			timerMoved(earliest)
		}
	}
}

// beforeReceive is called ahead of a receive from t's channel: one that may block, if blocking is set.
//
//go:noinline
func (t *timer) beforeReceive(blocking bool) {
	q := t.queue
	now := q.now()
	if !blocking && (t.when == 0 || t.when > now) {
		return
	}
	q.lock.lock()
	t.fireIfDue(now)
	if blocking {
		t.receivers++
		t.set(t.when)
	}
	q.lock.unlock()
}

// afterWait undoes a blocking beforeReceive.
//
//go:noinline
func (t *timer) afterWait() {
	t.queue.lock.lock()
	t.receivers--
	t.set(t.when)
	t.queue.lock.unlock()
}

// reset sets the deadline, or stops the timer if that is 0, and discards any value in its channel.
// It reports whether the timer had yet to fire, or its value had yet to be received.
func (t *timer) reset(when, period int64) (pending bool) {
	q := t.queue
	q.lock.lock()
	pending, t.period = t.when != 0, period
	if c := t.channel; c != nil {
		c.lock.lock()
		pending = pending || c.qcount != 0
		c.qcount = 0
		c.lock.unlock()
	}
	t.set(when)
	q.lock.unlock()
	return pending
}

// start is reset for a caller that goes on running, so that another M has to do the waiting.
func (t *timer) start(when, period int64) (pending bool) {
	pending = t.reset(when, period)
	if t.node.Queued() && t.queue.fakeNow == 0 && sched.lookout == nil && tooSoonForMonitor(when) {
		mp := acquirem()
		wakep()
		releasem(mp)
	}
	return pending
}

// ownTimer returns the goroutine's timer, which is stopped, ready to call fire with seq.
func (gp *g) ownTimer(q *timerQueue, fire func(any, uintptr, int64), seq uintptr) *timer {
	if gp.timer == nil {
		gp.timer = persistentNew[timer]()
	}
	gp.timer.queue, gp.timer.fire, gp.timer.seq = q, fire, seq
	return gp.timer
}

//go:linkname timeSleep time.Sleep
func timeSleep(duration int64) {
	if duration <= 0 {
		return
	}
	gp, q := getg(), currentTimers()
	t := gp.ownTimer(q, wakeSleeper, addressOf(gp))
	when := deadlineAfter(q.now(), duration)
	q.lock.lock()
	t.set(when)
	goparkunlock(&q.lock, waitSleep)
}

func wakeSleeper(_ any, gp uintptr, _ int64) { ready(linux.At[g](gp)) }

// A timeTimer begins as a time.Timer or time.Ticker does.
type timeTimer struct {
	c           unsafe.Pointer
	initialised bool
	timer
}

//go:linkname newTimer time.newTimer
func newTimer(when, period int64, fire func(any, uintptr, int64), arg any, channel *hchan) *timeTimer {
	t := &timeTimer{initialised: true, timer: timer{queue: currentTimers(), fire: fire, arg: arg, channel: channel}}
	if channel != nil {
		channel.timer = &t.timer
	} else {
		needThreads() // it has to fire even if this thread blocks in a system call
	}
	t.start(when, period)
	return t
}

//go:linkname stopTimer time.stopTimer
func stopTimer(t *timeTimer) bool {
	t.checkBubble("stop of synctest timer")
	return t.reset(0, 0)
}

//go:linkname resetTimer time.resetTimer
func resetTimer(t *timeTimer, when, period int64) bool {
	t.checkBubble("reset of synctest timer")
	return t.start(when, period)
}

func (t *timer) checkBubble(operation string) {
	if t.queue.fakeNow != 0 && t.queue != currentTimers() {
		wrongBubble(operation)
	}
}

// The tests of package time ask whether a sleep can be as short as a millisecond.
//
//go:linkname haveHighResSleep
var haveHighResSleep = true
