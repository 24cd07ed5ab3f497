//go:build mote

// Clocks.

package runtime

import (
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/system/linux"
)

const (
	microsecond = 1_000
	millisecond = 1_000_000

	never = 1<<63 - 1 // later than any deadline
)

func vdsoClock(function, clock uintptr) (sec, nsec int64)

// Finding the vDSO's clock and touching its pages costs as much as a few dozen system calls, and
// package time reads the clock once in every program that imports it. So the first readings are system calls.
var clock struct {
	vdso     uintptr
	readings uint32
}

const readingsBeforeVDSO = 32

// readClock does not grow the stack, as the scheduler may read the clock while a goroutine is half parked.
//
//go:nosplit
//go:noinline
func readClock(id uintptr) (sec, nsec int64) {
	if clock.vdso != 0 {
		return vdsoClock(clock.vdso, id)
	}
	systemstack(func() { sec, nsec = askForClock(id) })
	return sec, nsec
}

func askForClock(id uintptr) (sec, nsec int64) {
	var t linux.Timespec
	result := linux.ClockGettime(id, &t)
	if clock.readings++; clock.readings == readingsBeforeVDSO || result < 0 {
		if findVDSOClock(); clock.vdso != 0 {
			return vdsoClock(clock.vdso, id)
		}
	}
	must("clock_gettime", result)
	return t.Sec, t.Nsec
}

//go:noinline
func findVDSOClock() { clock.vdso = linux.VDSOSymbol(vdsoImage, "__vdso_clock_gettime") }

//go:linkname nanotime
//go:nosplit
func nanotime() int64 {
	sec, nsec := readClock(linux.CLOCK_MONOTONIC)
	return sec*1e9 + nsec
}

func walltime() (sec, nsec int64) { return readClock(linux.CLOCK_REALTIME) }

//go:linkname time_now time.now
func time_now() (sec int64, nsec int32, monotonic int64) {
	sec, ns := walltime()
	return sec, int32(ns), nanotime()
}

//go:linkname time_runtimeNow time.runtimeNow
func time_runtimeNow() (sec int64, nsec int32, monotonic int64) {
	if b := getg().bubble; b != nil {
		return b.timers.fakeNow / 1e9, int32(b.timers.fakeNow % 1e9), 0
	}
	return time_now()
}

//go:linkname time_runtimeNano time.runtimeNano
func time_runtimeNano() int64 {
	if b := getg().bubble; b != nil {
		return b.timers.fakeNow
	}
	return nanotime()
}

//go:linkname time_isBubbled time.runtimeIsBubbled
func time_isBubbled() bool { return getg().bubble != nil }

//go:linkname sync_nanotime internal/sync.runtime_nanotime
func sync_nanotime() int64 { return nanotime() }

//go:linkname fips_monoTime crypto/internal/fips140deps/time.monoTime
func fips_monoTime() int64 { return nanotime() }

// Package syscall would call this function on the goroutine's small stack. Zero has it make the system call.
//
//go:linkname vdsoGettimeofdaySym
var vdsoGettimeofdaySym uintptr
