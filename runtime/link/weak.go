//go:build mote

// Weak references: how code that is always linked calls code that only some programs can need.
//
// A variable weak_X is called, and does not link its target. Whatever makes the call possible
// passes strong_X to KeepAlive. If the linker keeps strong_X, the packer copies it over weak_X.

package runtime

import (
	"internal/abi"
	"unsafe"
)

// A panic can have a float for its value only if the program has such a type, whose
// descriptor names a function that compares floats.
var (
	strong_printFloats = printFloats
	weak_printFloats   = func(unsafe.Pointer, abi.Kind) {}
)

// Every function that defers calls deferreturn.
var (
	strong_nextDefer = (*deferCursor).next
	weak_nextDefer   = func(*deferCursor, bool) (func(), bool) { return nil, false }
)

// Only gorecover marks a panic as recovered.
var (
	strong_recovery = recovery
	weak_recovery   = func(*g) {}
)

// Counting the uses of a GODEBUG setting serves only a program that reads the counts.
var (
	strong_godebugCount = godebugCount
	weak_godebugCount   = func(string) {}
)

// A fault far from nil becomes a panic only after debug.SetPanicOnFault.
var (
	strong_panicmemAddr = panicmemAddr
	weak_panicmemAddr   = func(uintptr) {}
)

// The history of pauses serves only a program that reads it.
var (
	strong_recordPause = recordPause
	weak_recordPause   = func(uint64) {}
)

// Without spawn there is only the main goroutine, and without Goexit that never ends.
var (
	strong_goexit0 = goexit0
	weak_goexit0   = func(*g) { throw("a goroutine was made without spawn") }

	strong_printCreator = printCreator
	weak_printCreator   = func(*g) {}

	strong_Gosched = Gosched
	weak_Gosched   = func() {}

	// No one else can release a semaphore, or be waiting for one.
	strong_semaPark = gopark
	weak_semaPark   = func(_ *mutex, reason waitReason) {
		beginPark(reason)
		mcall(func(gp *g) { dropg(gp); deadlock() })
	}
	strong_semaWake = (*semaBucket).wake
	weak_semaWake   = func(*semaBucket, *uint32, bool) {}
)
