//go:build mote

// Programs built with -cover. The compiler adds the counters, and internal/coverage writes them out.

package runtime

import (
	"internal/coverage/rtcov"
	"internal/runtime/exithook"
	"unsafe"
)

// addCovMeta is called by the initialiser of each instrumented package.
func addCovMeta(meta unsafe.Pointer, size uint32, hash [16]byte, path string, fixedID int, mode, granularity uint8) (id uint32) {
	exithook.Gosched, exithook.Goid, exithook.Throw = Gosched, currentGoid, throw
	runExitHooks = exithook.Run
	if id = rtcov.AddMeta(meta, size, hash, path, fixedID, mode, granularity); id == 0 {
		throw("two packages have the same coverage id")
	}
	return id
}

func currentGoid() uint64 { return getg().goid }

// coverageCounters returns the range in which the linker put the counters of all packages.
func coverageCounters() (first *uint32, size uintptr)

//go:linkname coverage_counterList internal/coverage/cfile.getCovCounterList
func coverage_counterList() []rtcov.CovCounterBlob {
	first, size := coverageCounters()
	if size == 0 {
		return nil
	}
	return []rtcov.CovCounterBlob{{Counters: first, Len: uint64(size / unsafe.Sizeof(*first))}}
}
