//go:build mote

package os

// The life of a descriptor, and waiting for it.
//
// The kernel reuses a descriptor's number as soon as it is closed. So every call
// holds the descriptor while it runs, and the last to let go after Close closes it.
//
// A call that finds a non-blocking descriptor not ready waits in poll(2), where it
// occupies a thread but needs no poller. It also watches an eventfd, made at the
// file's first wait, through which Close interrupts it.

import (
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// The integers are plain ones, used atomically: the types of sync/atomic would bring their method tables.
type descriptor struct {
	number int
	state  uint32        // closed, plus oneHolder for each call in progress
	alarm  int32         // the eventfd's number plus one, or 0
	turns  [2]sync.Mutex // by direction; keeps the pieces of one Write together
}

const (
	closed    = 1
	oneHolder = 2
)

// A direction is also the number of the system call that moves data that way.
type direction uintptr

const (
	reading direction = syscall.SYS_READ
	writing direction = syscall.SYS_WRITE
)

func (d *descriptor) isClosed() bool { return atomic.LoadUint32(&d.state)&closed != 0 }

// hold reports whether the descriptor is open, and if so keeps it until release. It adds mark to the state.
func (d *descriptor) hold(mark uint32) bool {
	for {
		state := atomic.LoadUint32(&d.state)
		if state&closed != 0 {
			return false
		}
		if atomic.CompareAndSwapUint32(&d.state, state, state+oneHolder+mark) {
			return true
		}
	}
}

// release returns the error of close(2), if that falls to this call.
func (d *descriptor) release() error {
	if atomic.AddUint32(&d.state, ^uint32(oneHolder-1)) != closed {
		return nil
	}
	if alarm := atomic.LoadInt32(&d.alarm); alarm != 0 {
		syscall.Close(int(alarm - 1))
	}
	return syscall.Close(d.number) // Linux frees the number even on EINTR
}

// begin waits for the caller's turn in one direction, and holds the descriptor until end.
func (d *descriptor) begin(way direction) bool {
	if d.isClosed() { // whoever has the turn may be blocked for ever
		return false
	}
	d.turns[way].Lock()
	if d.hold(0) {
		return true
	}
	d.turns[way].Unlock()
	return false
}

func (d *descriptor) end(way direction) {
	d.release()
	d.turns[way].Unlock()
}

func (d *descriptor) close() error {
	if !d.hold(closed) {
		return ErrClosed
	}
	if alarm := atomic.LoadInt32(&d.alarm); alarm != 0 {
		ring := uint64(1)
		syscall.RawSyscall(syscall.SYS_WRITE, uintptr(alarm-1), uintptr(unsafe.Pointer(&ring)), unsafe.Sizeof(ring))
		// See the waiters out, so that the descriptor is gone when we return.
		// If it has been made blocking since, they may never leave.
		if d.flags()&syscall.O_NONBLOCK != 0 {
			for way := range d.turns {
				d.turns[way].Lock()
				//lint:ignore SA2001 having had the turn is all that we want
				d.turns[way].Unlock()
			}
		}
	}
	return d.release()
}

// flags returns the file's status flags, or 0 if the descriptor is bad.
func (d *descriptor) flags() int {
	flags, _, _ := syscall.RawSyscall(syscall.SYS_FCNTL, uintptr(d.number), syscall.F_GETFL, 0)
	return max(int(flags), 0)
}

func (d *descriptor) setFlags(flags int) (done bool) {
	_, _, errno := syscall.RawSyscall(syscall.SYS_FCNTL, uintptr(d.number), syscall.F_SETFL, uintptr(flags))
	return errno == 0
}

// transfer makes one read or write that is neither interrupted nor too early. The caller has begun.
func (d *descriptor) transfer(way direction, b []byte) (int, error) {
	for {
		n, _, errno := syscall.Syscall(uintptr(way), uintptr(d.number), uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)))
		switch errno {
		case 0:
			return int(n), nil
		case syscall.EINTR:
		case syscall.EAGAIN:
			if err := d.await(way); err != nil {
				return 0, err
			}
		default:
			return 0, errno
		}
	}
}

// A pollRequest is Linux's struct pollfd. One for a negative descriptor is passed over.
type pollRequest struct {
	fd     int32
	wanted int16
	_      int16 // what happened; we find out by trying again
}

// await returns nil when the transfer is worth another try.
func (d *descriptor) await(way direction) error {
	if d.flags()&syscall.O_NONBLOCK == 0 {
		return syscall.EAGAIN // a socket's own timeout has run out
	}
	requests := [2]pollRequest{{fd: int32(d.number), wanted: syscall.EPOLLIN}, {fd: d.armAlarm(), wanted: syscall.EPOLLIN}}
	if way == writing {
		requests[0].wanted = syscall.EPOLLOUT
	}
	// Close marks the state and then looks for the alarm. We go the other way, so one of us sees the other.
	if !d.isClosed() {
		const forever = ^uintptr(0)
		_, _, errno := syscall.Syscall(syscall.SYS_POLL, uintptr(unsafe.Pointer(&requests)), uintptr(len(requests)), forever)
		if errno != 0 && errno != syscall.EINTR {
			return errno
		}
	}
	if d.isClosed() {
		return ErrClosed
	}
	return nil
}

// armAlarm returns the eventfd, or -1 if the process has no descriptor to spare.
func (d *descriptor) armAlarm() int32 {
	if atomic.LoadInt32(&d.alarm) == 0 {
		fd, _, errno := syscall.RawSyscall(syscall.SYS_EVENTFD2, 0, syscall.O_CLOEXEC, 0)
		if errno == 0 && !atomic.CompareAndSwapInt32(&d.alarm, 0, int32(fd)+1) {
			syscall.Close(int(fd))
		}
	}
	return atomic.LoadInt32(&d.alarm) - 1
}
