//go:build mote

// Profiles. None is collected yet: each reads as empty.

package runtime

import (
	"internal/profilerecord"
	"unsafe"
)

var MemProfileRate int = 512 << 10

type StackRecord struct{ Stack0 [32]uintptr }

type MemProfileRecord struct {
	AllocBytes, FreeBytes     int64
	AllocObjects, FreeObjects int64
	Stack0                    [32]uintptr
}

type BlockProfileRecord struct {
	Count, Cycles int64
	StackRecord
}

func MemProfile([]MemProfileRecord, bool) (int, bool) { return 0, true }
func BlockProfile([]BlockProfileRecord) (int, bool)   { return 0, true }
func MutexProfile([]BlockProfileRecord) (int, bool)   { return 0, true }
func ThreadCreateProfile([]StackRecord) (int, bool)   { return 0, true }
func SetBlockProfileRate(int)                         {}
func SetMutexProfileFraction(int) int                 { return 0 }
func SetCPUProfileRate(int)                           {}

//go:linkname pprof_readProfile runtime/pprof.readProfile
func pprof_readProfile() ([]uint64, []unsafe.Pointer, bool) { return nil, nil, true }

//go:linkname pprof_goroutineProfileWithLabels
func pprof_goroutineProfileWithLabels([]profilerecord.StackRecord, []unsafe.Pointer) (int, bool) {
	return 0, true
}

//go:linkname pprof_goroutineLeakProfileWithLabels
func pprof_goroutineLeakProfileWithLabels([]profilerecord.StackRecord, []unsafe.Pointer) (int, bool) {
	return 0, true
}

//go:linkname pprof_memProfileInternal
func pprof_memProfileInternal([]profilerecord.MemProfileRecord, bool) (int, bool) { return 0, true }

//go:linkname pprof_blockProfileInternal
func pprof_blockProfileInternal([]profilerecord.BlockProfileRecord) (int, bool) { return 0, true }

//go:linkname pprof_mutexProfileInternal
func pprof_mutexProfileInternal([]profilerecord.BlockProfileRecord) (int, bool) { return 0, true }

//go:linkname pprof_threadCreateInternal
func pprof_threadCreateInternal([]profilerecord.StackRecord) (int, bool) { return 0, true }

//go:linkname pprof_fpunwindExpand
func pprof_fpunwindExpand(dst, src []uintptr) int { return copy(dst, src) }

//go:linkname pprof_makeProfStack
func pprof_makeProfStack() []uintptr { return make([]uintptr, 128) }

//go:linkname pprof_cyclesPerSecond runtime/pprof.runtime_cyclesPerSecond
func pprof_cyclesPerSecond() int64 { return 1e9 }

//go:linkname pprof_frameStartLine runtime/pprof.runtime_FrameStartLine
func pprof_frameStartLine(*Frame) int { return 0 }

//go:linkname pprof_frameSymbolName runtime/pprof.runtime_FrameSymbolName
func pprof_frameSymbolName(f *Frame) string { return f.Function }

//go:linkname pprof_expandFinalInlineFrame runtime/pprof.runtime_expandFinalInlineFrame
func pprof_expandFinalInlineFrame(pcs []uintptr) []uintptr { return pcs }

//go:linkname pprof_setLabels runtime/pprof.runtime_setProfLabel
func pprof_setLabels(labels unsafe.Pointer) { getg().labels = labels }

//go:linkname pprof_getLabels runtime/pprof.runtime_getProfLabel
func pprof_getLabels() unsafe.Pointer { return getg().labels }

//go:linkname pprof_leakCount runtime/pprof.runtime_goroutineleakcount
func pprof_leakCount() int { return 0 }

//go:linkname pprof_leakGC runtime/pprof.runtime_goroutineLeakGC
func pprof_leakGC() { panic(unsupportedError("the goroutine leak profile")) }

func (r *MemProfileRecord) InUseBytes() int64   { return r.AllocBytes - r.FreeBytes }
func (r *MemProfileRecord) InUseObjects() int64 { return r.AllocObjects - r.FreeObjects }
