//go:build mote

// Unexported names that widely used modules reach by go:linkname, under their stock names and signatures.
// Those that the runtime needs anyway are marked where they are defined.
//
// The linker refuses any other name. That is as it should be for those, such as gopark, whose callers
// depend on stock Go's structures.

package runtime

import "unsafe"

//go:linkname add
//go:linkname noescape
//go:linkname throw
//go:linkname newarray
//go:linkname memclrHasPointers
//go:linkname cputicks

//go:linkname nanotime1
func nanotime1() int64 { return nanotime() }

// Stock's nanoseconds are an int32, which a register holds in the same way.
//
//go:linkname walltime

//go:linkname stringHash
func stringHash(s string, seed uintptr) uintptr { return strhash(noescape(unsafe.Pointer(&s)), seed) }

//go:linkname procyield
func procyield(pauses uint32) {
	for range pauses {
		pause()
	}
}

//go:linkname goyield
func goyield() { mcall(yieldLocally) }

//go:linkname getm
func getm() uintptr { return addressOf(getg().m) }

// callers differs from Callers in not counting itself.
//
//go:linkname callers
//go:noinline
func callers(skip int, pcs []uintptr) int { return Callers(skip+2, pcs) }

//go:linkname legacy_canSpin sync.runtime_canSpin
func legacy_canSpin(round int) bool { return sync_canSpin(round) }

//go:linkname legacy_doSpin sync.runtime_doSpin
func legacy_doSpin() { sync_doSpin() }
