//go:build mote

// The waiters of a sync.Cond.
//
// Cond.Wait calls the runtime twice: before it unlocks the program's lock, and after, to park. A waiter joins
// the queue at the first call, so the queue is in the order of the program's lock, and a signal simply goes
// to its head. That waiter may have yet to park. The two then race to change its state, and the loser knows
// what is left to do: the signaller wakes the waiter, or the waiter does not park.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Package sync reserves 32 bytes for this, with pointers in the last two words.
type notifyList struct {
	lock        mutex
	_           uintptr
	first, last *condWaiter
}

// A condWaiter is a place in the queue. It cannot be the g's sudog, because the program's Unlock runs
// between the two calls, and may block. It may even wait on another Cond, so a g has a chain of these.
type condWaiter struct {
	state uint32
	g     *g
	next  *condWaiter // in the queue
	more  *condWaiter // the g's next one
}

const (
	condUnused = iota
	condJoined
	condParked  // the waiter was first
	condExcused // the signal was first
)

//go:linkname notifyListCheck sync.runtime_notifyListCheck
func notifyListCheck(size uintptr) {
	if size != unsafe.Sizeof(notifyList{}) {
		throw("sync.Cond has an unexpected layout")
	}
}

// notifyListAdd joins the queue. It returns which of the g's places it used, for the second call.
//
//go:linkname notifyListAdd sync.runtime_notifyListAdd
func notifyListAdd(l *notifyList) (place uint32) {
	gp := getg()
	w := &gp.condWaiter
	for ; w.state != condUnused; w, place = w.more, place+1 {
		if w.more == nil {
			w.more = persistentNew[condWaiter]()
		}
	}
	w.state, w.g, w.next = condJoined, gp, nil
	l.lock.lock()
	if l.first == nil {
		l.first = w
	} else {
		l.last.next = w
	}
	l.last = w
	l.lock.unlock()
	return place
}

//go:linkname notifyListWait sync.runtime_notifyListWait
func notifyListWait(_ *notifyList, place uint32) {
	gp := getg()
	w := &gp.condWaiter
	for range place {
		w = w.more
	}
	beginPark(waitCond)
	if atomic.Cas(&w.state, condJoined, condParked) {
		finishPark()
	} else {
		casgstatus(gp, _Gwaiting, _Grunning)
	}
	w.state = condUnused
}

// signal ends the wait of one who has been taken off the queue. After it, w may be in use elsewhere.
func (w *condWaiter) signal() {
	if atomic.Load(&w.state) == condParked || !atomic.Cas(&w.state, condJoined, condExcused) {
		wakeWaiter(w.g)
	}
}

func (l *notifyList) empty() bool { return atomic.Loadp(unsafe.Pointer(&l.first)) == nil }

//go:linkname notifyListNotifyOne sync.runtime_notifyListNotifyOne
func notifyListNotifyOne(l *notifyList) {
	if l.empty() {
		return
	}
	l.lock.lock()
	w := l.first
	if w == nil {
		l.lock.unlock()
		return
	}
	l.first = w.next
	l.lock.unlock()
	w.signal()
}

//go:linkname notifyListNotifyAll sync.runtime_notifyListNotifyAll
func notifyListNotifyAll(l *notifyList) {
	if l.empty() {
		return
	}
	l.lock.lock()
	rest := l.first
	l.first = nil
	l.lock.unlock()
	for rest != nil {
		w := rest
		rest = w.next
		w.signal()
	}
}
