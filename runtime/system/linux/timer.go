// Timers that send a signal.

package linux

import "unsafe"

type sigevent struct {
	value              uintptr
	signo, notify, tid int32
	_                  [44]byte
}

// ThreadClock returns the clock that counts a thread's CPU time.
func ThreadClock(tid int) uintptr {
	// Its id holds the inverted id of its owner, and below that two flags.
	const perThread, scheduledTime = 4, 2
	return ^uintptr(tid)<<3 | perThread | scheduledTime
}

// NewTimer returns the id of a stopped timer that sends sig to a thread of this process.
//
//go:nosplit
func NewTimer(clock uintptr, tid int, sig Signal) int {
	event := sigevent{signo: int32(sig), notify: sigevThreadID, tid: int32(tid)}
	var id int32
	if failure := syscall3(SYS_TIMER_CREATE, clock, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&id))); failure < 0 {
		return failure
	}
	return int(id)
}

// SetTimer has a timer fire after first nanoseconds, and then once every period unless that is 0. A first of 0 stops it.
//
//go:nosplit
func SetTimer(id int, first, period int64) int {
	times := [2]Timespec{TimespecOf(period), TimespecOf(first)}
	return syscall3(SYS_TIMER_SETTIME, uintptr(id), 0, uintptr(unsafe.Pointer(&times)))
}

func DeleteTimer(id int) { syscall3(SYS_TIMER_DELETE, uintptr(id), 0, 0) }

const sigevThreadID, siTimer = 4, -2

// Expiries returns how many periods of a timer the signal stands for, which is 0 if no timer sent it.
// The kernel looks at CPU timers only at its own ticks, and merges those in between.
func (i *Siginfo) Expiries() uint64 {
	if i.Code != siTimer {
		return 0
	}
	return 1 + uint64(i.Addr>>32) // si_overrun shares its place with si_addr
}

// FromTimer reports whether the timer with the given id sent the signal.
func (i *Siginfo) FromTimer(id int) bool {
	return i.Code == siTimer && int(int32(i.Addr)) == id // si_timerid comes before si_overrun
}
