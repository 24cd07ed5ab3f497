// Timers that send a signal.

package linux

import "unsafe"

type sigevent struct {
	value              uintptr
	signo, notify, tid int32
	_                  [44]byte
}

// StartThreadTimer has sig sent to a thread of this process when it has run for first more nanoseconds,
// and then for every period. It returns the timer's id.
func StartThreadTimer(tid int, sig Signal, first, period int64) int {
	// A CPU clock's id holds the inverted id of its owner, and below that two flags.
	const perThread, scheduledTime = 4, 2
	return startTimer(^uintptr(tid)<<3|perThread|scheduledTime, tid, sig, first, period)
}

// StartWallTimer is StartThreadTimer for time that passes whether or not the thread runs.
func StartWallTimer(tid int, sig Signal, period int64) int {
	return startTimer(CLOCK_MONOTONIC, tid, sig, period, period)
}

//go:nosplit
func startTimer(clock uintptr, tid int, sig Signal, first, period int64) int {
	event := sigevent{signo: int32(sig), notify: sigevThreadID, tid: int32(tid)}
	var id int32
	if failure := syscall3(SYS_TIMER_CREATE, clock, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&id))); failure < 0 {
		return failure
	}
	times := [2]Timespec{TimespecOf(period), TimespecOf(first)}
	syscall3(SYS_TIMER_SETTIME, uintptr(id), 0, uintptr(unsafe.Pointer(&times)))
	return int(id)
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
