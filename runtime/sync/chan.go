//go:build mote

// Channels.
//
// If a receiver is waiting, the buffer is empty; if a sender is, it is full. Whoever completes a waiting
// goroutine's operation copies straight to or from its stack, under the channel's lock, and then wakes it.
// Send, receive and select all go through trySend and tryRecv.
//
// Closing completes nothing. It wakes the waiters empty-handed, and each then does what it would have done
// had it found the channel closed: a sender panics, and a receiver makes its own zero.

package runtime

import (
	"internal/abi"
	"internal/runtime/math"
	"unsafe"
)

type hchan struct {
	qcount   uint // elements in the buffer
	dataqsiz uint // room for them
	buf      unsafe.Pointer
	recvx    uint // the oldest element
	lock     mutex
	elemsize uint16
	pointers bool // whether elements have any
	closed   bool
	recvq    waitq
	sendq    waitq
	timer    *timer // that feeds the channel
	bubble   *bubble
}

// win reports whether this channel gets to wake the waiter. Of a select's channels, only the first to ask does.
func (s *sudog) win() bool {
	if s.isSelect {
		if !s.g.selectDone.CompareAndSwap(0, 1) {
			return false
		}
		s.g.wokenBy = s
	}
	return true
}

// claim removes the first waiter that it can win, whose operation the caller must complete.
func (q *waitq) claim() *sudog {
	for s := q.first; s != nil; s = q.first {
		if q.remove(s); s.win() {
			s.success = true
			if lowPause {
				s.g.scanFirst() // which may move its stack, and so s.elem
			}
			return s
		}
	}
	return nil
}

// seize empties the queue, and returns the last of the waiters that it wins. They stay linked to each other.
// Nothing else can wake those, so the list is the caller's own, also without the lock.
func (q *waitq) seize() (last *sudog) {
	for s := q.first; s != nil; s = s.next {
		if !s.win() {
			q.remove(s)
		}
	}
	last, *q = q.last, waitq{}
	return last
}

// wakeSeized goes from last to first, since the goroutine that is woken last runs next.
func wakeSeized(last *sudog) {
	for last != nil {
		gp := last.g
		last = last.prev
		ready(gp)
	}
}

func makechan64(t *abi.ChanType, size int64) *hchan { return makechan(t, int(size)) }

func makechan(t *abi.ChanType, size int) *hchan {
	bytes, overflow := math.MulUintptr(t.Elem.Size_, uintptr(size))
	if overflow || bytes > maxAlloc-unsafe.Sizeof(hchan{}) || size < 0 {
		panic(plainError("makechan: size out of range"))
	}
	c := &hchan{dataqsiz: uint(size), elemsize: uint16(t.Elem.Size_), pointers: t.Elem.Pointers(), bubble: getg().bubble}
	if size != 0 {
		c.buf = mallocgc(bytes, t.Elem, true)
	}
	return c
}

// slot returns the buffer's place for the element that has i ahead of it.
func (c *hchan) slot(i uint) unsafe.Pointer {
	if i += c.recvx; i >= c.dataqsiz {
		i -= c.dataqsiz
	}
	return add(c.buf, uintptr(i)*uintptr(c.elemsize))
}

// move copies an element, unless the receiver discards it.
func (c *hchan) move(to, from unsafe.Pointer) {
	if to != nil && lowPause && c.pointers {
		movePointers(to, from, uintptr(c.elemsize))
	} else if to != nil {
		memmove(to, from, uintptr(c.elemsize))
	}
}

func (c *hchan) zero(elem unsafe.Pointer) {
	if elem != nil && lowPause && c.pointers {
		memclrHasPointers(elem, uintptr(c.elemsize))
	} else if elem != nil {
		memclrNoHeapPointers(elem, uintptr(c.elemsize))
	}
}

// canSend and canRecv are exact under the lock, but for waiters that a select has abandoned.
func (c *hchan) canSend() bool { return c.qcount < c.dataqsiz || c.recvq.first != nil || c.closed }
func (c *hchan) canRecv() bool { return c.qcount > 0 || c.sendq.first != nil || c.closed }

// An outcome is what came of trying an operation under the lock.
type outcome struct {
	done   bool
	closed bool
	wake   *sudog // once the lock is released
}

func (o outcome) finish() {
	if o.wake != nil {
		ready(o.wake.g)
	}
}

func (c *hchan) trySend(elem unsafe.Pointer) outcome {
	if c.closed {
		return outcome{done: true, closed: true}
	}
	if c.recvq.first != nil {
		if receiver := c.recvq.claim(); receiver != nil {
			c.move(receiver.elem, elem)
			return outcome{done: true, wake: receiver}
		}
	}
	if c.qcount == c.dataqsiz {
		return outcome{}
	}
	c.move(c.slot(c.qcount), elem)
	c.qcount++
	return outcome{done: true}
}

func (c *hchan) tryRecv(elem unsafe.Pointer) outcome {
	var sender *sudog
	if c.sendq.first != nil {
		sender = c.sendq.claim()
	}
	switch {
	case c.qcount > 0:
		oldest := c.slot(0)
		c.move(elem, oldest)
		if sender != nil { // the buffer was full, so this slot is also its new end
			c.move(oldest, sender.elem)
		} else {
			c.qcount--
			if c.pointers { // or the collector would keep what they point to
				c.zero(oldest)
			}
		}
		if c.recvx++; c.recvx == c.dataqsiz {
			c.recvx = 0
		}
	case sender != nil:
		c.move(elem, sender.elem)
	case c.closed:
		return outcome{done: true, closed: true}
	default:
		return outcome{}
	}
	return outcome{done: true, wake: sender}
}

// wait parks in one of the channel's queues, and releases its lock.
func (c *hchan) wait(q *waitq, elem unsafe.Pointer, reason waitReason) outcome {
	s := &getg().sudog
	s.elem, s.isSelect, s.success = elem, false, false
	q.enqueue(s)
	if c.bubble != nil {
		reason |= waitInBubble
	}
	goparkunlock(&c.lock, reason)
	KeepAlive(elem)
	KeepAlive(c)
	return outcome{done: true, closed: !s.success}
}

func (c *hchan) checkBubble(operation string) {
	if c.bubble != nil && c.bubble != getg().bubble {
		wrongBubble(operation)
	}
}

func wrongBubble(operation string) { fatal(joinText(operation, " from outside bubble")) }

// nilChannel is a send or receive that can never proceed.
func nilChannel(block bool, reason waitReason) bool {
	if block {
		goparkunlock(nil, reason)
	}
	return false
}

// chansend and chanrecv each wait or unlock in line: a function for both slows buffered channels measurably.

func chansend(c *hchan, elem unsafe.Pointer, block bool) (sent bool) {
	if c == nil {
		return nilChannel(block, waitNilChanSend)
	}
	c.checkBubble("send on synctest channel")
	if !block && c.dataqsiz == 0 && !c.canSend() {
		return false
	}
	c.lock.lock()
	result := c.trySend(elem)
	if !result.done && block {
		result = c.wait(&c.sendq, elem, waitChanSend)
	} else {
		c.lock.unlock()
		result.finish()
	}
	if result.closed {
		panic(plainError("send on closed channel"))
	}
	return result.done
}

func chanrecv(c *hchan, elem unsafe.Pointer, block bool) (selected, received bool) {
	if c == nil {
		return nilChannel(block, waitNilChanReceive), false
	}
	c.checkBubble("receive on synctest channel")
	if c.timer != nil {
		c.timer.beforeReceive(block)
	}
	// Polling a Done channel takes no lock. A buffer and its queue cannot be read at one instant.
	if !block && c.dataqsiz == 0 && !c.canRecv() {
		return false, false
	}
	c.lock.lock()
	result := c.tryRecv(elem)
	if !result.done && block {
		result = c.wait(&c.recvq, elem, waitChanReceive)
	} else {
		c.lock.unlock()
		result.finish()
	}
	if result.closed {
		c.zero(elem)
	}
	if c.timer != nil && block {
		c.timer.afterWait()
	}
	return result.done, result.done && !result.closed
}

func closechan(c *hchan) {
	if c == nil {
		panic(plainError("close of nil channel"))
	}
	c.checkBubble("close of synctest channel")
	c.lock.lock()
	again, senders, receivers := c.closed, c.sendq.seize(), c.recvq.seize() // a closed channel has no waiters
	c.closed = true
	c.lock.unlock()
	wakeSeized(senders)
	wakeSeized(receivers)
	if again {
		panic(plainError("close of closed channel"))
	}
}

// A timer's channel has a buffer, but must seem to have none.

func chanlen(c *hchan) int {
	if c == nil || c.timer != nil {
		return 0
	}
	return int(c.qcount)
}

func chancap(c *hchan) int {
	if c == nil || c.timer != nil {
		return 0
	}
	return int(c.dataqsiz)
}

func chansend1(c *hchan, elem unsafe.Pointer)                 { chansend(c, elem, true) }
func chanrecv1(c *hchan, elem unsafe.Pointer)                 { chanrecv(c, elem, true) }
func selectnbsend(c *hchan, elem unsafe.Pointer) bool         { return chansend(c, elem, false) }
func selectnbrecv(elem unsafe.Pointer, c *hchan) (bool, bool) { return chanrecv(c, elem, false) }

func chanrecv2(c *hchan, elem unsafe.Pointer) bool {
	_, received := chanrecv(c, elem, true)
	return received
}

//go:linkname reflect_makechan reflect.makechan
func reflect_makechan(t *abi.ChanType, size int) *hchan { return makechan(t, size) }

//go:linkname reflect_chansend reflect.chansend0
func reflect_chansend(c *hchan, elem unsafe.Pointer, try bool) bool { return chansend(c, elem, !try) }

//go:linkname reflect_chanrecv reflect.chanrecv
func reflect_chanrecv(c *hchan, try bool, elem unsafe.Pointer) (bool, bool) {
	return chanrecv(c, elem, !try)
}

//go:linkname reflect_chanclose reflect.chanclose
func reflect_chanclose(c *hchan) { closechan(c) }

//go:linkname reflect_chancap reflect.chancap
func reflect_chancap(c *hchan) int { return chancap(c) }

//go:linkname reflect_chanlen reflect.chanlen
func reflect_chanlen(c *hchan) int { return chanlen(c) }

//go:linkname reflectlite_chanlen internal/reflectlite.chanlen
func reflectlite_chanlen(c *hchan) int { return chanlen(c) }
