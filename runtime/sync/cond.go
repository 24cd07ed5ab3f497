//go:build mote

// The waiters of a sync.Cond.
//
// A waiter takes a ticket while it still holds the Cond's lock, and parks later, so a signal may come in
// between. Signals serve tickets in order, whether or not their holders have parked yet.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Package sync reserves 32 bytes for this.
type notifyList struct {
	issued  atomic.Uint32
	served  uint32
	lock    mutex
	waiters waitq
}

//go:linkname notifyListCheck sync.runtime_notifyListCheck
func notifyListCheck(size uintptr) {
	if size != unsafe.Sizeof(notifyList{}) {
		throw("sync.Cond has an unexpected layout")
	}
}

//go:linkname notifyListAdd sync.runtime_notifyListAdd
func notifyListAdd(l *notifyList) uint32 { return l.issued.Add(1) - 1 }

//go:linkname notifyListWait sync.runtime_notifyListWait
func notifyListWait(l *notifyList, ticket uint32) {
	l.lock.lock()
	if int32(ticket-l.served) < 0 {
		l.lock.unlock()
		return
	}
	s := &getg().sudog
	s.ticket = ticket
	l.waiters.enqueue(s)
	goparkunlock(&l.lock, waitCond)
}

//go:linkname notifyListNotifyOne sync.runtime_notifyListNotifyOne
func notifyListNotifyOne(l *notifyList) {
	if l.issued.Load() == atomic.Load(&l.served) {
		return
	}
	l.lock.lock()
	var s *sudog
	if l.issued.Load() != l.served {
		s = l.waiters.first
		for s != nil && s.ticket != l.served {
			s = s.next
		}
		l.served++
		if s != nil { // else the ticket's holder has yet to park, and will see that it need not
			l.waiters.remove(s)
		}
	}
	l.lock.unlock()
	if s != nil {
		wakeWaiter(s)
	}
}

//go:linkname notifyListNotifyAll sync.runtime_notifyListNotifyAll
func notifyListNotifyAll(l *notifyList) {
	if l.issued.Load() == atomic.Load(&l.served) {
		return
	}
	l.lock.lock()
	next := l.waiters.first
	l.waiters, l.served = waitq{}, l.issued.Load()
	l.lock.unlock()
	for s := next; s != nil; s = next {
		next = s.next
		wakeWaiter(s)
	}
}
