//go:build mote

// What the standard library can name and mote does not do. Each is refused with an error, at build
// time if its signature has none. docs/compatibility.md has the list.

package runtime

import (
	"internal/profilerecord"
	"unsafe"
)

// An unsupportedError names a feature of the stock runtime.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) + " is not supported by the mote runtime" }

// StartTrace returns an error, as mote has no execution tracer.
func StartTrace() error { return unsupportedError("execution tracing") }

// StopTrace does nothing, as no trace can be running.
func StopTrace() {}

// ReadTrace returns nil, as no trace can be running.
func ReadTrace() []byte { return nil }

// Annotations have no effect unless a trace is running, in any Go runtime.

//go:linkname trace_userTaskCreate runtime/trace.userTaskCreate
func trace_userTaskCreate(id, parent uint64, name string) {}

//go:linkname trace_userTaskEnd runtime/trace.userTaskEnd
func trace_userTaskEnd(id uint64) {}

//go:linkname trace_userRegion runtime/trace.userRegion
func trace_userRegion(id, mode uint64, name string) {}

//go:linkname trace_userLog runtime/trace.userLog
func trace_userLog(id uint64, category, message string) {}

// The flight recorder links these, and calls them only once StartTrace has succeeded.

//go:linkname traceAdvance
func traceAdvance(stop bool) {}

//go:linkname traceClockNow
func traceClockNow() uint64 { return uint64(nanotime()) }

//go:linkname trace_unitsPerSecond runtime/trace.runtime_traceClockUnitsPerSecond
func trace_unitsPerSecond() uint64 { return 1e9 }

// The linker refuses a program that links this.
//
//go:linkname debug_WriteHeapDump runtime/debug.WriteHeapDump
func debug_WriteHeapDump(fd uintptr) { panic(unsupportedError("debug.WriteHeapDump")) }

// Package pprof links these, but std/runtime/pprof replaces their caller with one that returns an error.

//go:linkname pprof_findLeaks runtime/pprof.runtime_goroutineLeakGC
func pprof_findLeaks() { panic(unsupportedError("the goroutine leak profile")) }

//go:linkname pprof_goroutineLeakProfileWithLabels
func pprof_goroutineLeakProfileWithLabels([]profilerecord.StackRecord, []unsafe.Pointer) (n int, ok bool) {
	return 0, true
}

// The count is that of the last search for leaks, and there has been none.
//
//go:linkname pprof_leaksFound runtime/pprof.runtime_goroutineleakcount
func pprof_leaksFound() int { return 0 }

// CPUProfile panics, as in every Go release since 1.9.
//
// Deprecated: use package runtime/pprof.
func CPUProfile() []byte { panic("CPUProfile no longer available") }

// SetCgoTraceback has no effect: its functions describe C frames, and a mote program has none.
func SetCgoTraceback(version int, traceback, context, symbolizer unsafe.Pointer) {
	if version != 0 {
		panic("unsupported version")
	}
}
