//go:build mote

// Bubbles, for testing/synctest.
//
// A bubble is a group of goroutines with a clock of its own. It counts those that are not durably blocked
// (see waitReason.durable). When none is left, the goroutine that made the bubble wakes, and moves the
// clock on to the next timer.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

type bubble struct {
	running atomic.Int32 // members that are not durably blocked
	members atomic.Int32
	id      uint64
	timers  timerQueue

	lock   mutex
	root   *g
	main   *g
	waiter *g // in Wait
	done   bool
}

var lastBubbleID atomic.Uint64

// bubbleEpoch is midnight UTC on 1 January 2000.
const bubbleEpoch = 946684800 * 1e9

// A bubbleDeadlock is what Run panics with if goroutines are left that nothing can wake.
type bubbleDeadlock struct{ *bubble }

func (e bubbleDeadlock) Error() string {
	if crash.panicking == getg() { // the text is for a crash report, which should show those goroutines
		crash.bubble = e.bubble
	}
	if e.done {
		return "deadlock: main bubble goroutine has exited but blocked goroutines remain"
	}
	return "deadlock: all goroutines in bubble are blocked"
}

// Run is a visit to a new bubble, during which the visitor keeps its clock.
//
//go:linkname synctest_Run internal/synctest.Run
func synctest_Run(f func()) {
	b, pc := newBubble(), sys.GetCallerPC()
	if godebug("asynctimerchan") == "1" { // then time decides by itself when a timer's channel is ready
		panic("synctest.Run not supported with asynctimerchan!=0")
	} else if !b.visit(func() { b.keepTime(f, pc) }) {
		panic("synctest.Run called from within a synctest bubble")
	} else if b.members.Load() != 0 {
		panic(bubbleDeadlock{b})
	}
}

// newBubble makes an empty bubble, which nothing else knows of until it is opened.
//
//go:noinline
func newBubble() *bubble { return new(bubble) }

// visit calls f inside the bubble, though the caller is no member. It fails if the caller is in one already.
func (b *bubble) visit(f func()) bool {
	gp := getg()
	outside := gp.bubble == nil
	if outside {
		defer func() { gp.bubble = nil }()
		gp.bubble = b
		f()
	}
	return outside
}

// keepTime starts main, as if by a go statement at pc, and moves the clock on until nothing more can happen.
func (b *bubble) keepTime(main func(), pc uintptr) {
	b.open()
	systemstack(func() {
		needThreads()
		b.main = spawn(*(**funcval)(unsafe.Pointer(&main)), b.root, pc)
		makeRunnable(b.main)
	})
	for {
		goparkunlock(nil, waitBubbleRun)
		next := b.timers.earliest.Load()
		if next == 0 || b.done && next > b.timers.fakeNow {
			break
		}
		b.timers.fakeNow = max(next, b.timers.fakeNow)
		b.timers.run(b.timers.fakeNow)
	}
	b.close()
}

func (b *bubble) open() {
	b.id, b.root, b.timers.fakeNow = lastBubbleID.Add(1), getg(), bubbleEpoch
	b.running.Store(2) // the root and the main goroutine
	bubbleQueues.lock.lock()
	b.timers.next, bubbleQueues.list = bubbleQueues.list, &b.timers
	bubbleQueues.lock.unlock()
}

func (b *bubble) close() {
	bubbleQueues.lock.lock()
	link := &bubbleQueues.list
	for *link != &b.timers {
		link = &(*link).next
	}
	*link = b.timers.next
	b.timers.heap.Free()
	bubbleQueues.lock.unlock()
}

// block counts one fewer running. The last one wakes the waiter, unless timers are due, or else the root.
//
//go:noinline
func (b *bubble) block() {
	if b.running.Add(-1) != 0 {
		return
	}
	if next := b.timers.earliest.Load(); b.waiter != nil && (next == 0 || next > b.timers.fakeNow) {
		ready(b.waiter)
	} else {
		ready(b.root)
	}
}

//go:noinline
func (b *bubble) leave(gp *g) {
	if gp == b.main {
		b.done = true
	}
	b.members.Add(-1)
	b.block()
}

//go:linkname synctest_Wait internal/synctest.Wait
func synctest_Wait() {
	gp := getg()
	b := gp.bubble
	if b == nil {
		panic("goroutine is not in a bubble")
	}
	b.lock.lock()
	if b.waiter != nil {
		b.lock.unlock()
		panic("wait already in progress")
	}
	b.waiter = gp
	goparkunlock(&b.lock, waitBubbleWait)
	b.waiter = nil
}

//go:linkname synctest_IsInBubble internal/synctest.IsInBubble
func synctest_IsInBubble() bool { return getg().bubble != nil }

//go:linkname synctest_acquire internal/synctest.acquire
func synctest_acquire() any {
	b := getg().bubble
	if b == nil {
		return nil
	}
	b.running.Add(1)
	return b
}

//go:linkname synctest_release internal/synctest.release
func synctest_release(b any) { b.(*bubble).block() }

//go:linkname synctest_inBubble internal/synctest.inBubble
func synctest_inBubble(b any, f func()) {
	if !b.(*bubble).visit(f) {
		panic("goroutine is already bubbled")
	}
}

// How a value, such as a WaitGroup, stands to the current bubble.
const (
	unassociated = iota
	associatedHere
	associatedElsewhere
)

func association(p unsafe.Pointer, create bool) int {
	result, id := unassociated, getg().bubble.id
	s := lockShard(uintptr(p))
	if link := s.find(watchBubble, uintptr(p), 0); link != nil {
		if result = associatedElsewhere; (*link).watcher().id == id {
			result = associatedHere
		}
	} else if create && objectBase(uintptr(p)) != 0 {
		w := &watcher{watch: watch{addr: uintptr(p)}, id: id}
		s.add(watchBubble, &w.watch)
		result = associatedHere
	}
	s.lock.unlock()
	KeepAlive(p)
	return result
}

//go:linkname synctest_associate internal/synctest.associate
func synctest_associate(p unsafe.Pointer) int { return association(p, true) }

//go:linkname synctest_isAssociated internal/synctest.isAssociated
func synctest_isAssociated(p unsafe.Pointer) bool { return association(p, false) == associatedHere }

//go:linkname synctest_disassociate internal/synctest.disassociate
func synctest_disassociate(p unsafe.Pointer) { removeWatch(watchBubble, uintptr(p), 0) }
