//go:build mote && go1.27

// The hash of raw memory under Go 1.27, which belongs to the map code.

package runtime

import (
	"internal/runtime/maps"
	"unsafe"
)

// initHash runs once, before the first seed is handed out.
func initHash() { maps.AlgInit() }

// bootstrapRand supplies the keys to maps.AlgInit.
//
//go:linkname bootstrapRand
func bootstrapRand() uint64 { return rootRandom() }

//go:linkname memhash
//go:noescape
func memhash(p unsafe.Pointer, seed, size uintptr) uintptr

func memhashInGo(p unsafe.Pointer, seed, size uintptr) uintptr {
	if !maps.UseAeshash && getg().m.rand.strong == nil {
		rand() // The keys may not be set yet, if the caller's seed did not come from rand.
	}
	return maps.MemHash(p, seed, size)
}

//go:noinline
//go:nosplit
func memhash32(p unsafe.Pointer, seed uintptr) uintptr { return maps.MemHash32(*(*uint32)(p), seed) }

//go:noinline
//go:nosplit
func memhash64(p unsafe.Pointer, seed uintptr) uintptr { return maps.MemHash64(*(*uint64)(p), seed) }
