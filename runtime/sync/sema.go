//go:build mote

// Parking lot for semaphores.
//
// A semaphore is a bare uint32 in user memory, so its waiters live here, in a table keyed by address.
// A goroutine is in at most one bucket, and only while its status is waiting.
//
// A semaphore has either permits or waiters, never both. Its word holds the number of permits, or else
// hasWaiters, which is set and cleared only under the bucket's lock. A release that finds waiters gives
// its permit straight to the first. So whoever is woken has one, and without waiters no one looks at the table.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// A semaBucket is a digital search tree with a node for each address: the node is its first waiter, and
// the way down is spelt by the bits of the address's hash. So it stays shallow without being balanced.
// The other waiters follow by next, and the first one's prev is the last.
type semaBucket struct {
	lock mutex
	root *sudog
	_    [48]byte
}

const (
	semaBucketBits = 6
	hasWaiters     = ^uint32(0)
)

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

// takePermit fails if there is none. Under the bucket's lock, the caller can have it announce a waiter then.
func takePermit(addr *uint32, announce bool) bool {
	for {
		// With no permit, taking one leaves -1, which is hasWaiters.
		if count := atomic.Load(addr); count == hasWaiters || count == 0 && !announce {
			return false
		} else if atomic.Cas(addr, count, count-1) {
			return count != 0
		}
	}
}

func semacquire(addr *uint32, front bool, reason waitReason) {
	if takePermit(addr, false) {
		return
	}
	if !hasGoroutines { // no one can release it
		beginPark(reason)
		mcall(func(gp *g) { dropg(gp); deadlock() })
	}
	semaBucketOf(addr).park(addr, front, reason)
}

//go:noinline
func (b *semaBucket) park(addr *uint32, front bool, reason waitReason) {
	b.lock.lock()
	if takePermit(addr, true) {
		b.lock.unlock()
		return
	}
	b.enqueue(addr, &getg().sudog, front)
	if hasMetrics && reason.among(lockWaits) {
		timeLockWait(&b.lock, reason)
	} else {
		goparkunlock(&b.lock, reason)
	}
}

// semrelease adds a permit. With yield, a waiter that gets it runs at once.
func semrelease(addr *uint32, yield bool) {
	for done := false; !done; {
		if count := atomic.Load(addr); count == hasWaiters {
			done = semaBucketOf(addr).wake(addr, yield)
		} else {
			done = atomic.Cas(addr, count, count+1)
		}
	}
}

// wake gives a permit to the first waiter. It fails if other releases have woken them all meanwhile.
//
//go:noinline
func (b *semaBucket) wake(addr *uint32, yield bool) bool {
	b.lock.lock()
	s := b.dequeue(addr)
	// The word may be a copy of one with waiters, so it is put right even if there was none.
	if (s == nil || s.next == nil) && *addr == hasWaiters {
		*addr = 0 // nothing changes this value without the lock
	}
	b.lock.unlock()
	if s == nil {
		return false
	}
	if timesWaits {
		chargeUnlock(s.g)
	}
	wakeWaiter(s.g)
	if yield && preemptible() {
		mcall(yieldLocally)
	}
	return true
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
