//go:build mote

// Wait queues, as channels, select and semaphores use them.
//
// A goroutine waits for one thing at a time, so its place in a queue is part of its g. Only a select needs more, and
// chains them to that one. The lock of whatever holds the queue guards the sudogs in it.

package runtime

import "unsafe"

// A sudog is a goroutine's place in a wait queue.
type sudog struct {
	g          *g
	next, prev *sudog
	elem       unsafe.Pointer // what to send, where to receive, or the semaphore
	more       *sudog         // the g's next one
	children   [2]*sudog      // see semaBucket
	isSelect   bool
	queued     bool
	success    bool // a partner completed the channel operation; otherwise the channel was closed
}

type waitq struct{ first, last *sudog }

func (q *waitq) enqueue(s *sudog) {
	s.next, s.prev, s.queued = nil, q.last, true
	if q.last == nil {
		q.first = s
	} else {
		q.last.next = s
	}
	q.last = s
}

func (q *waitq) remove(s *sudog) {
	if s.prev == nil {
		q.first = s.next
	} else {
		s.prev.next = s.next
	}
	if s.next == nil {
		q.last = s.prev
	} else {
		s.next.prev = s.prev
	}
	s.queued = false
}

// wakeWaiter wakes a goroutine that waits in package sync.
func wakeWaiter(gp *g) {
	if gp.bubble != nil && gp.bubble != getg().bubble && gp.waitreason.durable() {
		wrongBubble("semaphore wake of synctest goroutine")
	}
	ready(gp)
}

// A g keeps the sudogs of its selects, unless they are more than this.
const keptSudogs = 16

var freeSudogs struct {
	lock mutex
	list *sudog
}

func newSudog(gp *g) *sudog {
	freeSudogs.lock.lock()
	s := freeSudogs.list
	if s == nil {
		s = persistentNew[sudog]()
	}
	freeSudogs.list, s.more, s.g = s.more, nil, gp
	freeSudogs.lock.unlock()
	return s
}

func releaseSudogs(gp *g) {
	last := &gp.sudog
	for last.more != nil {
		last = last.more
	}
	freeSudogs.lock.lock()
	last.more, freeSudogs.list, gp.sudog.more = freeSudogs.list, gp.sudog.more, nil
	freeSudogs.lock.unlock()
}
