//go:build mote

// The record of a goroutine.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Debuggers look up these fields by name, and compiled code finds stackguard0 at offset 16.
type g struct {
	stack       stack
	stackguard0 uintptr // prologues compare SP with this; see stackPreempt
	sched       gobuf
	m           *m // whose thread is on its stack, or nil; see finishPark
	lockedm     *m
	bubble      *bubble // see testing/synctest
	schedlink   *g

	atomicstatus struct{ value gStatus }
	waitreason   waitReason
	interrupted  bool // suspended by a signal, so its innermost frames have no stack maps
	recheckStack bool // it has been interrupted since newstack last ran
	system       bool // the runtime's own, and left out of counts and tracebacks

	sudog      sudog         // its place in a wait queue, with a chain of more for select
	wokenBy    *sudog        // the one that a channel operation completed
	selectDone atomic.Uint32 // claimed by whoever wakes a select
	timer      *timer        // for Sleep and I/O deadlines; made at first use

	children uint16 // how many goroutines it has started, up to runq.Size; see newproc

	resumeOpenDefers bool // deferreturn was entered by a recovery; see gopanic
	paniconfault     bool
	faulted          bool // the panic in progress began with its thread's fault
	fipsBypass       bool
	fipsIndicator    uint8
	_panic           *_panic
	_defer           *_defer

	syscallsp, syscallpc uintptr // where to unwind from, while in a system call
	labels               unsafe.Pointer

	goid, parentGoid uint64
	gopc, startpc    uintptr // the go statement, and the function that it started
	waitsince        int64   // when it parked, if a profile asks
}

// A gobuf is a suspended goroutine's registers.
type gobuf struct {
	sp, pc uintptr
	g      *g
	ctxt   unsafe.Pointer // the closure, if pc is a function's entry or its stack check
	bp     uintptr
}
