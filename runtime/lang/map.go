//go:build mote

// Maps. The compiler fixes their layout to that of Go's package internal/runtime/maps, which also defines
// most entry points. Here are the others, and what that package needs of a runtime.

package runtime

import (
	"internal/abi"
	"internal/runtime/maps"
	"unsafe"
)

// Defined in internal/runtime/maps. The linker lets others refer to them only if they are marked here.

//go:linkname mapaccess2
func mapaccess2(t *abi.MapType, m *maps.Map, key unsafe.Pointer) (unsafe.Pointer, bool)

//go:linkname mapaccess2_faststr
func mapaccess2_faststr(t *abi.MapType, m *maps.Map, key string) (unsafe.Pointer, bool)

//go:linkname mapassign
func mapassign(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer

//go:linkname mapassign_faststr
func mapassign_faststr(t *abi.MapType, m *maps.Map, key string) unsafe.Pointer

//go:linkname mapdelete_faststr
func mapdelete_faststr(t *abi.MapType, m *maps.Map, key string)

// makemap builds the map in m if the compiler has found room for it on the stack.
//
//go:linkname makemap
func makemap(t *abi.MapType, hint int, m *maps.Map) *maps.Map {
	return maps.NewMap(t, uintptr(max(hint, 0)), m, maxAlloc)
}

func makemap64(t *abi.MapType, hint int64, m *maps.Map) *maps.Map { return makemap(t, int(hint), m) }

//go:linkname makemap_small
func makemap_small() *maps.Map { return maps.NewEmptyMap() }

// The fat forms serve elements larger than zeroVal, for which the caller supplies a zero.

func mapaccess1_fat(t *abi.MapType, m *maps.Map, key, zero unsafe.Pointer) unsafe.Pointer {
	elem, _ := mapaccess2_fat(t, m, key, zero)
	return elem
}

func mapaccess2_fat(t *abi.MapType, m *maps.Map, key, zero unsafe.Pointer) (unsafe.Pointer, bool) {
	if elem, ok := mapaccess2(t, m, key); ok {
		return elem, true
	}
	return zero, false
}

//go:linkname mapdelete
func mapdelete(t *abi.MapType, m *maps.Map, key unsafe.Pointer) { m.Delete(t, key) }

func mapclear(t *abi.MapType, m *maps.Map) { m.Clear(t) }

func mapIterStart(t *abi.MapType, m *maps.Map, it *maps.Iter) {
	it.Init(t, m)
	it.Next()
}

//go:nosplit
func mapIterNext(it *maps.Iter) { it.Next() }

//go:linkname maps_clone maps.clone
func maps_clone(m eface) eface {
	return eface{m._type, unsafe.Pointer((*maps.Map)(m.data).Clone(m._type.MapType()))}
}

//go:linkname maps_errNilAssign internal/runtime/maps.errNilAssign
var maps_errNilAssign error = plainError("assignment to entry in nil map")

//go:linkname maps_fatal internal/runtime/maps.fatal
func maps_fatal(message string) { fatal(message) }

//go:linkname maps_typeString internal/runtime/maps.typeString
func maps_typeString(t *_type) string { return typeString(t) }

//go:linkname maps_newobject internal/runtime/maps.newobject
func maps_newobject(t *_type) unsafe.Pointer { return newobject(t) }

//go:linkname maps_newarray internal/runtime/maps.newarray
func maps_newarray(t *_type, n int) unsafe.Pointer { return newarray(t, n) }

//go:linkname maps_typedmemmove internal/runtime/maps.typedmemmove
//go:nosplit
func maps_typedmemmove(t *_type, to, from unsafe.Pointer) { typedmemmove(t, to, from) }

//go:linkname maps_typedmemclr internal/runtime/maps.typedmemclr
//go:nosplit
func maps_typedmemclr(t *_type, p unsafe.Pointer) { typedmemclr(t, p) }
