//go:build mote

// Parking lot for semaphores.
//
// A semaphore is a bare uint32 in user memory, so its waiters live here, in a table keyed by address.
// A goroutine is in at most one bucket, and only while its status is waiting.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A semaBucket is a digital search tree with a node for each address: the node is its first waiter, and
// the way down is spelt by the bits of the address's hash. So it stays shallow without being balanced.
// The other waiters follow by next, and the first one's prev is the last.
type semaBucket struct {
	lock    mutex
	waiters atomic.Uint32
	root    *sudog
	_       [48]byte
}

const semaBucketBits = 6

var semaTable [1 << semaBucketBits]semaBucket

// semaHash is one to one, so two addresses part ways somewhere.
func semaHash(addr *uint32) uintptr { return addressOf(addr) * 0x9e3779b97f4a7c15 }

func semaBucketOf(addr *uint32) *semaBucket { return &semaTable[semaHash(addr)>>(64-semaBucketBits)] }

// find returns the link where the address's first waiter is, or would be.
func (b *semaBucket) find(addr *uint32) **sudog {
	link := &b.root
	for path := semaHash(addr) << semaBucketBits; *link != nil && (*link).elem != unsafe.Pointer(addr); path <<= 1 {
		link = &(*link).children[path>>63]
	}
	return link
}

func (b *semaBucket) enqueue(addr *uint32, s *sudog, front bool) {
	s.elem, s.next, s.prev, s.children = unsafe.Pointer(addr), nil, s, [2]*sudog{}
	link := b.find(addr)
	switch first := *link; {
	case first == nil:
		*link = s
	case front:
		s.next, s.prev, s.children, *link = first, first.prev, first.children, s
	default:
		first.prev.next, first.prev = s, s
	}
}

func (b *semaBucket) dequeue(addr *uint32) *sudog {
	link := b.find(addr)
	first := *link
	if first == nil {
		return nil
	}
	// Its node passes to the next waiter for the address, or else to a leaf below it.
	heir := first.next
	if heir != nil {
		heir.prev = first.prev
	} else {
		heir = detachLeaf(link)
	}
	if heir != first {
		heir.children, *link = first.children, heir
	}
	return first
}

// detachLeaf removes some leaf at or below link. Its hash has the prefix of every place above it.
func detachLeaf(link **sudog) *sudog {
	for {
		switch node := *link; {
		case node.children[0] != nil:
			link = &node.children[0]
		case node.children[1] != nil:
			link = &node.children[1]
		default:
			*link = nil
			return node
		}
	}
}

func trySemacquire(addr *uint32) bool {
	for count := atomic.Load(addr); count != 0; count = atomic.Load(addr) {
		if atomic.Cas(addr, count, count-1) {
			return true
		}
	}
	return false
}

func semacquire(addr *uint32, front bool, reason waitReason) {
	b, s := semaBucketOf(addr), &getg().sudog
	for !trySemacquire(addr) {
		b.lock.lock()
		b.waiters.Add(1) // before the second try, so that a release cannot slip between
		if trySemacquire(addr) {
			b.waiters.Add(-1)
			b.lock.unlock()
			return
		}
		b.enqueue(addr, s, front)
		if !hasGoroutines { // no one can release it
			beginPark(reason)
			mcall(func(gp *g) { dropg(gp); deadlock() })
		}
		b.park(reason)
		if s.success {
			return
		}
	}
}

//go:noinline
func (b *semaBucket) park(reason waitReason) { goparkunlock(&b.lock, reason) }

// chargeWaker is set along with timedPark.
var chargeWaker func(waiter *g)

// semrelease wakes a waiter. With handoff, it gets the count before anyone else can, and runs at once.
func semrelease(addr *uint32, handoff bool) {
	atomic.Xadd(addr, 1)
	b := semaBucketOf(addr)
	if b.waiters.Load() != 0 {
		b.wake(addr, handoff)
	}
}

//go:noinline
func (b *semaBucket) wake(addr *uint32, handoff bool) {
	b.lock.lock()
	s := b.dequeue(addr)
	if s != nil {
		b.waiters.Add(-1)
	}
	b.lock.unlock()
	if s != nil {
		handedOff := handoff && trySemacquire(addr)
		s.success = handedOff
		if chargeWaker != nil {
			chargeWaker(s.g)
		}
		wakeWaiter(s)
		if handedOff && preemptible() {
			mcall(yieldLocally)
		}
	}
}

// yieldLocally is yield to the back of this P's own queue.
func yieldLocally(gp *g) {
	casgstatus(gp, _Grunning, _Grunnable)
	dropg(gp)
	getg().m.p.put(gp)
	schedule()
}

//go:linkname sync_Semacquire sync.runtime_Semacquire
func sync_Semacquire(addr *uint32) { semacquire(addr, false, waitSemaphore) }

//go:linkname sync_SemacquireWaitGroup sync.runtime_SemacquireWaitGroup
func sync_SemacquireWaitGroup(addr *uint32, inBubble bool) {
	reason := waitWaitGroup
	if inBubble {
		reason |= waitInBubble
	}
	semacquire(addr, false, reason)
}

//go:linkname sync_SemacquireMutex internal/sync.runtime_SemacquireMutex
func sync_SemacquireMutex(addr *uint32, front bool, _ int) { semacquire(addr, front, waitMutex) }

//go:linkname sync_SemacquireRWMutexR sync.runtime_SemacquireRWMutexR
func sync_SemacquireRWMutexR(addr *uint32, front bool, _ int) { semacquire(addr, front, waitRLock) }

//go:linkname sync_SemacquireRWMutex sync.runtime_SemacquireRWMutex
func sync_SemacquireRWMutex(addr *uint32, front bool, _ int) { semacquire(addr, front, waitRWLock) }

//go:linkname poll_Semacquire internal/poll.runtime_Semacquire
func poll_Semacquire(addr *uint32) { semacquire(addr, false, waitSemaphore) }

//go:linkname sync_Semrelease sync.runtime_Semrelease
func sync_Semrelease(addr *uint32, handoff bool, _ int) { semrelease(addr, handoff) }

//go:linkname mutex_Semrelease internal/sync.runtime_Semrelease
func mutex_Semrelease(addr *uint32, handoff bool, _ int) { semrelease(addr, handoff) }

//go:linkname poll_Semrelease internal/poll.runtime_Semrelease
func poll_Semrelease(addr *uint32) { semrelease(addr, false) }
