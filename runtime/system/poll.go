//go:build mote

// The poller, which parks goroutines that would block on a descriptor.
//
// A descriptor is registered once with epoll, edge-triggered, for both directions. Package internal/poll lets
// one goroutine at a time wait in each. It retries its call after every wake-up, so a spurious one is harmless.
//
// Setting a deadline only stores it. A goroutine arms its own timer if it comes to wait.

package runtime

import (
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/system/linux"
)

// A pollDesc lives outside the heap, as internal/poll holds it as an integer and epoll may name it after it is closed.
type pollDesc struct {
	lock    mutex
	closing bool
	failed  bool   // the last event was an error and nothing else
	reuses  uint16 // tells events for an earlier descriptor from ours
	fd      int
	next    *pollDesc
	sides   [2]pollSide // read, write
}

type pollSide struct {
	waiter   *g
	ready    bool  // an event has come since the last pollReset or pollWait
	deadline int64 // 0 for none
}

// Results that internal/poll understands.
const (
	pollOK = iota
	pollClosing
	pollTimeout
	pollNotPollable
)

var poller struct {
	lock        mutex
	epoll, bell int // descriptors; ringing the bell ends a wait
	rung        flag
	free        *pollDesc

	started  bool         // set under sched.lock too
	waiters  atomic.Int32 // goroutines that wait for a descriptor
	lastPoll int64        // when a P last looked without waiting, in ticks
}

// startPoller returns a negated error number on failure. The lock is held.
//
//go:noinline
func startPoller() int {
	epoll := linux.EpollCreate()
	if epoll < 0 {
		return epoll
	}
	bell := linux.Eventfd()
	result := bell
	if bell >= 0 {
		result = linux.EpollControl(epoll, linux.EPOLL_CTL_ADD, bell, linux.EPOLLIN, 0)
	}
	if result < 0 {
		linux.Close(epoll)
		linux.Close(bell)
		return result
	}
	poller.epoll, poller.bell = epoll, bell

	sched.lock.lock()
	if sched.lookout != nil {
		interruptLookout() // it has to move to epoll
	}
	poller.started = true
	sched.lock.unlock()
	return 0
}

//go:noinline
func ringBell() {
	if !poller.rung.swap(true) {
		one := [8]byte{1}
		must("write", linux.Write(poller.bell, one[:]))
	}
}

// An event's tag is the address of a pollDesc, with its count of reuses in the top bits. The bell's is 0.
const tagReuseShift = 48

// pollEvents waits up to timeout, and returns the goroutines whose descriptors became ready.
//
//go:noinline
func pollEvents(timeout int64) (woken gQueue) {
	const longest = 1 << 30
	milliseconds := forever
	if timeout >= 0 {
		milliseconds = int((min(timeout, longest*millisecond) + millisecond - 1) / millisecond)
	}
	var events [128]linux.EpollEvent
	n := linux.EpollWait(poller.epoll, events[:], milliseconds)
	if n != -linux.EINTR {
		must("epoll_pwait", n)
	}
	for _, event := range events[:max(n, 0)] {
		if tag := event.Tag(); tag != 0 {
			pd := linux.At[pollDesc](uintptr(tag) & (1<<tagReuseShift - 1))
			pd.deliver(event.Events, uint16(tag>>tagReuseShift), &woken)
		} else if getg().m == sched.lookout { // the bell is for the lookout alone
			var count [8]byte
			must("read", linux.Read(poller.bell, count[:]))
			poller.rung.Store(false)
		}
	}
	return woken
}

func (pd *pollDesc) deliver(events uint32, reuses uint16, woken *gQueue) {
	const over = linux.EPOLLHUP | linux.EPOLLERR
	pd.lock.lock()
	for i, wanted := range [...]uint32{linux.EPOLLIN | linux.EPOLLRDHUP | over, linux.EPOLLOUT | over} {
		if side := &pd.sides[i]; events&wanted != 0 && pd.reuses == reuses {
			side.ready, pd.failed = true, events == linux.EPOLLERR
			if gp := side.waiter; gp != nil {
				side.waiter = nil
				casgstatus(gp, _Gwaiting, _Grunnable)
				gp.noteRunnable()
				woken.push(gp)
			}
		}
	}
	pd.lock.unlock()
}

// The poller starts at the first pollOpen, which can report failure.
//
//go:linkname pollServerInit internal/poll.runtime_pollServerInit
func pollServerInit() {}

//go:linkname pollIsServerDescriptor internal/poll.runtime_isPollServerDescriptor
func pollIsServerDescriptor(fd int) bool {
	return poller.started && (fd == poller.epoll || fd == poller.bell)
}

//go:linkname pollOpen internal/poll.runtime_pollOpen
func pollOpen(fd int) (_ *pollDesc, errno int) {
	poller.lock.lock()
	if !poller.started {
		if result := startPoller(); result < 0 {
			poller.lock.unlock()
			return nil, -result
		}
	}
	pd := poller.free
	if pd == nil {
		pd = persistentNew[pollDesc]()
	}
	poller.free = pd.next
	poller.lock.unlock()

	pd.lock.lock()
	pd.fd, pd.closing, pd.failed, pd.sides = fd, false, false, [2]pollSide{}
	pd.reuses++
	pd.lock.unlock()
	const events = linux.EPOLLIN | linux.EPOLLOUT | linux.EPOLLRDHUP | linux.EPOLLET
	tag := uint64(addressOf(pd)) | uint64(pd.reuses)<<tagReuseShift
	if result := linux.EpollControl(poller.epoll, linux.EPOLL_CTL_ADD, fd, events, tag); result < 0 {
		pd.free()
		return nil, -result
	}
	return pd, 0
}

//go:linkname pollClose internal/poll.runtime_pollClose
func pollClose(pd *pollDesc) {
	linux.EpollControl(poller.epoll, linux.EPOLL_CTL_DEL, pd.fd, 0, 0) // if this fails, reuses tells its events apart
	pd.free()
}

func (pd *pollDesc) free() {
	poller.lock.lock()
	pd.next, poller.free = poller.free, pd
	poller.lock.unlock()
}

func (pd *pollDesc) side(mode int) *pollSide {
	if mode == 'r' {
		return &pd.sides[0]
	}
	return &pd.sides[1]
}

// check returns the reason why an operation must fail, or pollOK.
func (pd *pollDesc) check(mode int) int {
	switch deadline := pd.side(mode).deadline; {
	case pd.closing:
		return pollClosing
	case deadline != 0 && deadline <= nanotime():
		return pollTimeout
	case pd.failed && mode == 'r':
		return pollNotPollable
	}
	return pollOK
}

// pollReset comes before each operation. Any event from before it is of no use.
//
//go:linkname pollReset internal/poll.runtime_pollReset
func pollReset(pd *pollDesc, mode int) int {
	pd.side(mode).ready = false
	return pd.check(mode)
}

// pollWait waits for an event. One that has woken the goroutine counts, even if a deadline or a close follows it.
//
//go:linkname pollWait internal/poll.runtime_pollWait
func pollWait(pd *pollDesc, mode int) int {
	for side := pd.side(mode); ; {
		if result := pd.park(mode); result != pollOK {
			return result
		}
		if side.ready {
			side.ready = false // the caller is about to retry, so it misses no event that this overwrites
			return pollOK
		}
	}
}

// park returns what check does. If that is pollOK, it first waits until there is an event or a reason to check again.
func (pd *pollDesc) park(mode int) int {
	gp, side := getg(), pd.side(mode)
	deadline := side.deadline
	timed := deadline != 0 && !side.ready // no one else clears ready
	if timed {
		// Timers fire with their lock held and then take pd's, so arm ours first.
		pd.armDeadline(deadline)
	}
	pd.lock.lock()
	result := pd.check(mode)
	if result == pollOK && !side.ready && side.deadline == deadline {
		side.waiter = gp
		poller.waiters.Add(1)
		goparkunlock(&pd.lock, waitIO)
		poller.waiters.Add(-1)
	} else {
		pd.lock.unlock()
	}
	if timed {
		disarmDeadline()
	}
	return result
}

//go:noinline
func (pd *pollDesc) armDeadline(deadline int64) {
	getg().ownTimer(localTimers(), deadlinePassed, addressOf(pd)).reset(deadline, 0)
}

//go:noinline
func disarmDeadline() { getg().timer.reset(0, 0) }

// deadlinePassed wakes both sides. One whose deadline it was not parks again.
func deadlinePassed(_ any, pd uintptr, _ int64) {
	linux.At[pollDesc](pd).update(func(*pollSide) bool { return true })
}

// update calls change for both sides under the lock, and wakes a side's waiter to check again if told to.
func (pd *pollDesc) update(change func(*pollSide) (wake bool)) {
	var woken [len(pd.sides)]*g
	pd.lock.lock()
	for i := range pd.sides {
		if side := &pd.sides[i]; change(side) {
			woken[i], side.waiter = side.waiter, nil
		}
	}
	pd.lock.unlock()
	for _, gp := range woken {
		if gp != nil {
			ready(gp)
		}
	}
}

// The duration is 0 for no deadline, and negative for one that has passed.
//
//go:linkname pollSetDeadline internal/poll.runtime_pollSetDeadline
//go:noinline
func pollSetDeadline(pd *pollDesc, duration int64, mode int) {
	deadline := duration
	if duration > 0 {
		deadline = deadlineAfter(nanotime(), duration)
	}
	pd.update(func(side *pollSide) bool {
		before := side.deadline
		if mode == 'r'+'w' || side == pd.side(mode) {
			side.deadline = deadline
		}
		return side.deadline != before
	})
}

//go:linkname pollUnblock internal/poll.runtime_pollUnblock
func pollUnblock(pd *pollDesc) {
	pd.update(func(*pollSide) bool {
		pd.closing = true
		return true
	})
}

// Only Windows cancels I/O, but package poll has a method that calls this on every system.
//
//go:linkname pollWaitCanceled internal/poll.runtime_pollWaitCanceled
func pollWaitCanceled(*pollDesc, int) { throw("waiting for canceled I/O") }
