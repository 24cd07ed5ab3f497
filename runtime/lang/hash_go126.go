//go:build mote && !go1.27

// The hash of raw memory under Go 1.26.
//
// Up to 16 bytes go through two wide multiplications, which finish sooner than AES rounds would. Longer
// input goes through AES where the processor has it. Secret keys, drawn once for the process, keep an
// outsider from choosing values that collide.

package runtime

import (
	"internal/cpu"
	"unsafe"
)

var (
	hashKeys [16]uint64 // hashKeys[0] is zero until they are set
	useAES   bool
)

// initHash runs once, before the first seed is handed out.
func initHash() {
	useAES = cpu.X86.HasAES
	for i := len(hashKeys) - 1; i >= 0; i-- {
		hashKeys[i] = rootRandom() | 1
	}
}

//go:linkname memhash
//go:noescape
func memhash(p unsafe.Pointer, seed, size uintptr) uintptr

//go:noescape
func memhash32(p unsafe.Pointer, seed uintptr) uintptr

//go:noescape
func memhash64(p unsafe.Pointer, seed uintptr) uintptr

// memhashFirst takes over from memhash for a caller whose seed did not come from rand.
func memhashFirst(p unsafe.Pointer, seed, size uintptr) uintptr {
	rand()
	return memhash(p, seed, size)
}

// memhashLong takes over from memhash for more than 16 bytes without AES. As in the AES form, lanes
// work inwards from both ends until they meet or overlap.
func memhashLong(p unsafe.Pointer, seed, size uintptr) uintptr {
	lanes := [2]uint64{uint64(seed), uint64(seed)}
	for front, back := uintptr(0), size; front < back; front, back = front+16, back-16 {
		a, b := (*[2]uint64)(add(p, front)), (*[2]uint64)(add(p, back-16))
		lanes[0] = foldedProduct(a[0]^hashKeys[4], a[1]^hashKeys[5]^lanes[0])
		lanes[1] = foldedProduct(b[0]^hashKeys[6], b[1]^hashKeys[7]^lanes[1])
	}
	return memhash128(unsafe.Pointer(&lanes), size)
}
