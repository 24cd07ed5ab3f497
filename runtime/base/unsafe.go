//go:build mote

// Address arithmetic, in one place.

package runtime

import (
	"internal/abi"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

const ptrSize = 8

//go:nosplit
func add(p unsafe.Pointer, n uintptr) unsafe.Pointer { return unsafe.Add(p, n) }

// noescape hides p from escape analysis. The result is still a pointer to the collector and the stack mover.
//
//go:nosplit
func noescape(p unsafe.Pointer) unsafe.Pointer { return abi.NoEscape(p) }

func addressOf[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

func wordAt(addr uintptr) *uintptr { return linux.At[uintptr](addr) }

// sliceAt is unsafe.Slice without the checks, whose panics would be linked into every program.
func sliceAt[T any](first unsafe.Pointer, n int) (s []T) {
	*(*slice)(unsafe.Pointer(&s)) = slice{first, n, n}
	return s
}

func alignUp(n, powerOfTwo uintptr) uintptr { return (n + powerOfTwo - 1) &^ (powerOfTwo - 1) }

// A func value points to a funcval: the code's address, followed by any captured variables.
type funcval struct{ fn uintptr }
