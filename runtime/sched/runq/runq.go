// Package runq is a processor's queue of runnable goroutines: a ring, and ahead of it one slot
// for the goroutine to run next.
//
// Only the owner adds. The owner and thieves remove, each claiming its share by a compare-and-swap
// on head or next. amd64 keeps stores in order, so the owner publishes with plain stores.
// Nothing on the owner's side grows the stack, as a goroutine uses it while half parked.
package runq

import "sync/atomic"

// Size is the capacity of the ring.
const Size = 256

// An Item is the address of a goroutine. Zero means none.
type Item = uintptr

type Queue struct {
	head, tail uint32 // count up for ever; the ring holds [head, tail)
	next       Item
	ring       [Size]Item
}

// Len is exact for the owner, and a recent value for others.
func (q *Queue) Len() int {
	head := atomic.LoadUint32(&q.head)
	n := int(atomic.LoadUint32(&q.tail) - head)
	if atomic.LoadUintptr(&q.next) != 0 {
		n++
	}
	return n
}

// Put adds x at the back, and reports whether there was room.
func (q *Queue) Put(x Item) bool {
	if q.tail-atomic.LoadUint32(&q.head) == Size {
		return false
	}
	q.ring[q.tail%Size] = x
	q.tail++
	return true
}

// PutNext makes x the next to run, and returns the item that it displaces.
func (q *Queue) PutNext(x Item) Item {
	if atomic.LoadUintptr(&q.next) == 0 {
		q.next = x
		return 0
	}
	return atomic.SwapUintptr(&q.next, x)
}

// TakeNext empties the slot ahead of the ring.
//
//go:nosplit
func (q *Queue) TakeNext() Item {
	if atomic.LoadUintptr(&q.next) == 0 {
		return 0
	}
	return atomic.SwapUintptr(&q.next, 0)
}

// Take removes the oldest item of the ring.
//
//go:nosplit
func (q *Queue) Take() Item {
	for {
		head := atomic.LoadUint32(&q.head)
		if head == q.tail {
			return 0
		}
		if x := q.ring[head%Size]; atomic.CompareAndSwapUint32(&q.head, head, head+1) {
			return x
		}
	}
}

// A Mark stands for the items that had entered the ring at some moment.
type Mark uint32

func (q *Queue) Mark() Mark { return Mark(atomic.LoadUint32(&q.tail)) }

// Holds reports whether an item from before the mark is still in the ring.
func (q *Queue) Holds(m Mark) bool { return int32(uint32(m)-atomic.LoadUint32(&q.head)) > 0 }

// Steal moves the older half of victim's ring to q, whose ring must be empty, and reports whether it got any.
func (q *Queue) Steal(victim *Queue) bool {
	for {
		head := atomic.LoadUint32(&victim.head)
		n := (atomic.LoadUint32(&victim.tail) - head + 1) / 2
		if n == 0 {
			return false
		}
		// If head is stale then n or the copies may be wrong, but the swap below fails.
		n = min(n, Size/2)
		for i := range n {
			q.ring[(q.tail+i)%Size] = victim.ring[(head+i)%Size]
		}
		if atomic.CompareAndSwapUint32(&victim.head, head, head+n) {
			q.tail += n
			return true
		}
	}
}
