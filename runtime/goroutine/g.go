//go:build mote

// The record of a goroutine.
//
// Modules read some of the runtime's fields at stock Go's offsets, mostly from assembly, where no tool can
// notice. So these stand where stock has them, and TestStockOffsets compares them for each release:
//
//	g       the fields marked with their offset below. Those between them are ours, and fill the gaps.
//	m, p    m.p and p.id, which lead from a g to the number of its processor
//	sched   searching, which gVisor raises around goready so that no thread is woken

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// Debuggers look up these fields by name, as do modules that find this type through reflect.
type g struct {
	stack       stack   // 0
	stackguard0 uintptr // 16: prologues compare SP with this; see stackPreempt
	lockedm     *m
	_panic      *_panic // 32
	_defer      *_defer // 40
	m           *m      // 48: whose thread is on its stack, or nil; see finishPark
	sched       gobuf   // 56, as far as ctxt
	bubble      *bubble // see testing/synctest

	syscallsp, syscallpc uintptr // 104, 112: where to unwind from, while in a system call

	labels  unsafe.Pointer
	chores  chores
	wokenBy *sudog // the sudog that a channel operation completed

	atomicstatus struct{ value gStatus } // 144
	waitreason   waitReason
	interrupted  bool   // suspended by a signal, so its innermost frames have no stack maps
	recheckStack bool   // it has been interrupted since newstack last ran
	system       bool   // the runtime's own, and left out of counts and tracebacks
	goid         uint64 // 152

	// From here on the order is free.

	idleSince  uint32 // when a collection first found it in this wait, or 0; see noteIdle
	scanned    uint32 // with -lowpause, the cycle in which its stack last was; see owesScan
	schedlink  *g
	sudog      sudog         // its place in a wait queue, with a chain of more for select
	condWaiter condWaiter    // its place in the queue of a sync.Cond
	selectDone atomic.Uint32 // claimed by whoever wakes a select

	listed bool // in allgs

	resumeOpenDefers bool // deferreturn was entered by a recovery; see gopanic
	paniconfault     bool
	faulted          bool // the panic in progress began with fault
	fipsBypass       bool
	fipsIndicator    uint8

	fault fault // the latest that became a panic

	timer *timer // for Sleep and I/O deadlines; made at first use

	parentGoid    uint64
	gopc, startpc uintptr // the go statement, and the function that it started
	waitsince     int64   // when it parked, if a profile asks
	readySince    int64   // when it became runnable, if chores.latency is set
}

// chores are what has to be done before a goroutine next runs. Most have none, and can be switched to directly.
type chores struct {
	profile atomic.Uint32 // its stack is owed to a goroutine profile
	stack   bool          // it has none yet; see newproc1
	latency uint8         // its wait for a P is being timed, and stands for this many samples
	_       [2]bool
}

//go:nosplit
func (c *chores) any() bool { return *(*uint64)(unsafe.Pointer(c)) != 0 }

// A gobuf is a suspended goroutine's registers.
type gobuf struct {
	sp, pc uintptr
	g      *g
	ctxt   unsafe.Pointer // the closure, if pc is a function's entry or its stack check
	bp     uintptr
}
