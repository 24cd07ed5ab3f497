//go:build mote

// The poller, which parks goroutines that would block on a descriptor.
//
// A descriptor is registered once with epoll, edge-triggered, for both directions. Package internal/poll lets
// one goroutine at a time wait in each. It retries its call after every wake-up, so a spurious one is harmless.
//
// Setting a deadline only stores it. A goroutine arms its own timer if it comes to wait.

package runtime

import (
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
	ready    bool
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
}

// startPoller returns a negated error number on failure. The lock is held.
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
	if sched.waiter != nil {
		interruptWaiter() // it has to move to epoll
	}
	netpoll.poll, netpoll.interrupt = pollEvents, ringBell
	sched.lock.unlock()
	return 0
}

func ringBell() {
	if !poller.rung.swap(true) {
		one := [8]byte{1}
		linux.Write(poller.bell, one[:])
	}
}

const tagReuseShift = 48

// pollEvents waits up to timeout, and returns the goroutines whose descriptors became ready.
func pollEvents(timeout int64) (woken gQueue) {
	const longest = 1 << 30
	milliseconds := forever
	if timeout >= 0 {
		milliseconds = int((min(timeout, longest*millisecond) + millisecond - 1) / millisecond)
	}
	var events [128]linux.EpollEvent
	n := linux.EpollWait(poller.epoll, events[:], milliseconds)
	if n < 0 && n != -linux.EINTR {
		print("runtime: epollwait on fd ", poller.epoll, " failed with ", -n, "\n")
		fatal("runtime: netpoll failed")
	}
	for _, event := range events[:max(n, 0)] {
		if tag := event.Tag(); tag != 0 {
			linux.At[pollDesc](uintptr(tag)&(1<<tagReuseShift-1)).deliver(event.Events, uint16(tag>>tagReuseShift), &woken)
		} else if getg().m == sched.waiter { // the bell is for the waiter alone
			var count [8]byte
			linux.Read(poller.bell, count[:])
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
	return netpoll.poll != nil && (fd == poller.epoll || fd == poller.bell)
}

//go:linkname pollOpen internal/poll.runtime_pollOpen
func pollOpen(fd int) (_ *pollDesc, errno int) {
	poller.lock.lock()
	if netpoll.poll == nil {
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
	if result := linux.EpollControl(poller.epoll, linux.EPOLL_CTL_ADD, fd, events, uint64(addressOf(pd))|uint64(pd.reuses)<<tagReuseShift); result < 0 {
		pd.free()
		return nil, -result
	}
	return pd, 0
}

//go:linkname pollClose internal/poll.runtime_pollClose
func pollClose(pd *pollDesc) {
	linux.EpollControl(poller.epoll, linux.EPOLL_CTL_DEL, pd.fd, 0, 0)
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

//go:linkname pollWait internal/poll.runtime_pollWait
func pollWait(pd *pollDesc, mode int) int {
	gp, side := getg(), pd.side(mode)
	for woken := false; ; woken = true {
		// Timers fire with their lock held and then take pd's, so arm ours first.
		deadline := side.deadline
		timed := deadline != 0 && !side.ready
		if timed {
			gp.ownTimer(localTimers(), deadlinePassed, addressOf(pd)).reset(deadline, 0)
		}
		pd.lock.lock()
		result := pollOK
		if !woken || !side.ready { // an event that woke us counts, whatever has happened since
			result = pd.check(mode)
		}
		finished := result != pollOK || side.ready
		if finished || side.deadline != deadline || deadline != 0 && !timed {
			side.ready = side.ready && !finished
			pd.lock.unlock()
		} else {
			side.waiter = gp
			netpoll.waiters.Add(1)
			gopark(&pd.lock, waitIO)
			netpoll.waiters.Add(-1)
		}
		if timed {
			gp.timer.reset(0, 0)
		}
		if finished {
			return result
		}
	}
}

func deadlinePassed(_ any, pd uintptr, _ int64) { linux.At[pollDesc](pd).update(func(*pollSide) {}) }

// update applies a change to both sides, and wakes their waiters to look again.
func (pd *pollDesc) update(change func(*pollSide)) {
	var woken [len(pd.sides)]*g
	pd.lock.lock()
	for i := range pd.sides {
		side := &pd.sides[i]
		before := side.deadline
		change(side)
		if side.waiter != nil && (pd.closing || side.deadline != before || before != 0 && before <= nanotime()) {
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
func pollSetDeadline(pd *pollDesc, duration int64, mode int) {
	deadline := duration
	if duration > 0 {
		deadline = deadlineAfter(nanotime(), duration)
	}
	pd.update(func(side *pollSide) {
		if mode == 'r'+'w' || side == pd.side(mode) {
			side.deadline = deadline
		}
	})
}

//go:linkname pollUnblock internal/poll.runtime_pollUnblock
func pollUnblock(pd *pollDesc) {
	pd.update(func(*pollSide) { pd.closing = true })
}
