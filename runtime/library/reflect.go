//go:build mote

// What packages reflect and internal/reflectlite need of the runtime, channels aside.
// Each is a name that they declare, bound to the operation that compiled code uses.

package runtime

import (
	"internal/abi"
	"internal/runtime/maps"
	"unsafe"
)

// Offsets. There is one module, so an offset means the same whichever descriptor it comes from.

//go:linkname reflect_resolveNameOff reflect.resolveNameOff
func reflect_resolveNameOff(_ unsafe.Pointer, off abi.NameOff) *byte { return nameAtOffset(off).Bytes }

//go:linkname reflect_resolveTypeOff reflect.resolveTypeOff
func reflect_resolveTypeOff(_ unsafe.Pointer, off int32) unsafe.Pointer { return dataAtOffset(off) }

//go:linkname reflect_resolveTextOff reflect.resolveTextOff
func reflect_resolveTextOff(_ unsafe.Pointer, off abi.TextOff) unsafe.Pointer {
	return codeAtOffset(off)
}

//go:linkname reflectlite_resolveNameOff internal/reflectlite.resolveNameOff
func reflectlite_resolveNameOff(_ unsafe.Pointer, off abi.NameOff) *byte {
	return nameAtOffset(off).Bytes
}

//go:linkname reflectlite_resolveTypeOff internal/reflectlite.resolveTypeOff
func reflectlite_resolveTypeOff(_ unsafe.Pointer, off int32) unsafe.Pointer { return dataAtOffset(off) }

// Memory.

//go:linkname reflect_unsafe_New reflect.unsafe_New
func reflect_unsafe_New(t *_type) unsafe.Pointer { return newobject(t) }

//go:linkname reflectlite_unsafe_New internal/reflectlite.unsafe_New
func reflectlite_unsafe_New(t *_type) unsafe.Pointer { return newobject(t) }

//go:linkname reflect_unsafe_NewArray reflect.unsafe_NewArray
func reflect_unsafe_NewArray(elem *_type, n int) unsafe.Pointer { return newarray(elem, n) }

//go:linkname reflect_memmove reflect.memmove
func reflect_memmove(to, from unsafe.Pointer, n uintptr) { memmove(to, from, n) }

//go:linkname reflect_typedmemmove reflect.typedmemmove
func reflect_typedmemmove(t *_type, to, from unsafe.Pointer) { typedmemmove(t, to, from) }

//go:linkname reflectlite_typedmemmove internal/reflectlite.typedmemmove
func reflectlite_typedmemmove(t *_type, to, from unsafe.Pointer) { typedmemmove(t, to, from) }

//go:linkname reflect_typedmemclr reflect.typedmemclr
func reflect_typedmemclr(t *_type, p unsafe.Pointer) { typedmemclr(t, p) }

// reflect_typedmemclrpartial is given p with the offset already added.
//
//go:linkname reflect_typedmemclrpartial reflect.typedmemclrpartial
func reflect_typedmemclrpartial(_ *_type, p unsafe.Pointer, _, size uintptr) {
	memclrHasPointers(p, size)
}

//go:linkname reflect_typedarrayclear reflect.typedarrayclear
func reflect_typedarrayclear(elem *_type, p unsafe.Pointer, n int) {
	if lowPause && elem.Pointers() {
		memclrHasPointers(p, elem.Size_*uintptr(n))
	} else {
		memclrNoHeapPointers(p, elem.Size_*uintptr(n))
	}
}

// reflect_verifyNotInHeapPtr asks whether the collector can bear to find this address in a pointer.
// Ours passes over any address that is not in an object.
//
//go:linkname reflect_verifyNotInHeapPtr reflect.verifyNotInHeapPtr
func reflect_verifyNotInHeapPtr(uintptr) bool { return true }

// reflect_gcbits serves reflect's own tests. For the heap object that p points to, it returns a byte for
// each word: 1 if the collector follows it. It finds out by numbering the words and seeing which are visited.
//
//go:linkname reflect_gcbits reflect.gcbits
func reflect_gcbits(p eface) []byte {
	object, size := mheap.Find(uintptr(p.data))
	if object == 0 {
		return nil
	}
	words := sliceAt[uintptr](pointerAt(object), int(size/ptrSize))
	saved, followed := append([]uintptr(nil), words...), make([]byte, len(words))
	mp := acquirem() // No collection may see the numbers.
	if lowPause {
		beforeOverwrite(pointerAt(object), size)
	}
	for i := range words {
		words[i] = uintptr(i)
	}
	mheap.EachPointer(object, func(i uintptr) { followed[i] = 1 })
	copy(words, saved)
	releasem(mp)
	KeepAlive(p.data)
	return followed
}

//go:linkname getStaticuint64s
func getStaticuint64s() *[256]uint64 { return &staticuint64s }

// Slices.

//go:linkname reflect_typedslicecopy reflect.typedslicecopy
func reflect_typedslicecopy(elem *_type, to, from slice) int {
	return typedslicecopy(elem, to.array, to.len, from.array, from.len)
}

// reflect_growslice makes room for more elements without changing the length. Unlike append, it keeps
// what lies between the length and the old capacity, and nobody is about to fill the new part.
//
//go:linkname reflect_growslice reflect.growslice
func reflect_growslice(elem *_type, old slice, more int) slice {
	needed := old.len + more
	grown := growslice(old.array, needed, old.cap, needed-old.cap, elem)
	if !elem.Pointers() {
		memclrNoHeapPointers(add(grown.array, uintptr(old.cap)*elem.Size_), uintptr(needed-old.cap)*elem.Size_)
	}
	return slice{grown.array, old.len, grown.cap}
}

//go:linkname reflect_unsafeslice reflect.unsafeslice
func reflect_unsafeslice(elem *_type, p unsafe.Pointer, n int) { checkUnsafeSlice(elem, p, n) }

// Interfaces.

//go:linkname reflect_ifaceE2I reflect.ifaceE2I
func reflect_ifaceE2I(inter *abi.InterfaceType, from eface, to *iface) {
	*to = iface{assertE2I(inter, from._type), from.data}
}

//go:linkname reflectlite_ifaceE2I internal/reflectlite.ifaceE2I
func reflectlite_ifaceE2I(inter *abi.InterfaceType, from eface, to *iface) {
	reflect_ifaceE2I(inter, from, to)
}

// Maps.

//go:linkname reflect_typehash reflect.typehash
func reflect_typehash(t *_type, p unsafe.Pointer, seed uintptr) uintptr { return typehash(t, p, seed) }

//go:linkname reflect_makemap reflect.makemap
func reflect_makemap(t *abi.MapType, hint int) *maps.Map { return makemap(t, hint, nil) }

//go:linkname reflect_maplen reflect.maplen
func reflect_maplen(m *maps.Map) int {
	if m == nil {
		return 0
	}
	return int(m.Used())
}

//go:linkname reflectlite_maplen internal/reflectlite.maplen
func reflectlite_maplen(m *maps.Map) int { return reflect_maplen(m) }

func nilUnlessFound(elem unsafe.Pointer, found bool) unsafe.Pointer {
	if found {
		return elem
	}
	return nil
}

//go:linkname reflect_mapaccess reflect.mapaccess
func reflect_mapaccess(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer {
	return nilUnlessFound(mapaccess2(t, m, key))
}

//go:linkname reflect_mapaccess_faststr reflect.mapaccess_faststr
func reflect_mapaccess_faststr(t *abi.MapType, m *maps.Map, key string) unsafe.Pointer {
	return nilUnlessFound(mapaccess2_faststr(t, m, key))
}

//go:linkname reflect_mapassign reflect.mapassign0
func reflect_mapassign(t *abi.MapType, m *maps.Map, key, elem unsafe.Pointer) {
	typedmemmove(t.Elem, mapassign(t, m, key), elem)
}

//go:linkname reflect_mapassign_faststr reflect.mapassign_faststr0
func reflect_mapassign_faststr(t *abi.MapType, m *maps.Map, key string, elem unsafe.Pointer) {
	typedmemmove(t.Elem, mapassign_faststr(t, m, key), elem)
}

//go:linkname reflect_mapdelete reflect.mapdelete
func reflect_mapdelete(t *abi.MapType, m *maps.Map, key unsafe.Pointer) { mapdelete(t, m, key) }

//go:linkname reflect_mapdelete_faststr reflect.mapdelete_faststr
func reflect_mapdelete_faststr(t *abi.MapType, m *maps.Map, key string) { mapdelete_faststr(t, m, key) }

//go:linkname reflect_mapclear reflect.mapclear
func reflect_mapclear(t *abi.MapType, m *maps.Map) { mapclear(t, m) }

// An exportedIter is the map iterator of modules that link to the functions below, as several JSON
// libraries do. They read its first two words, and have left room for no more than these four pointers.
type exportedIter struct {
	key, elem unsafe.Pointer
	_         *abi.MapType
	real      *maps.Iter
}

//go:linkname mapiterinit
func mapiterinit(t *abi.MapType, m *maps.Map, it *exportedIter) {
	it.real = new(maps.Iter)
	it.real.Init(t, m)
	mapiternext(it)
}

//go:linkname mapiternext
func mapiternext(it *exportedIter) {
	it.real.Next()
	it.key, it.elem = it.real.Key(), it.real.Elem()
}

//go:linkname reflect_mapiterinit reflect.mapiterinit
func reflect_mapiterinit(t *abi.MapType, m *maps.Map, it *exportedIter) { mapiterinit(t, m, it) }

//go:linkname reflect_mapiternext reflect.mapiternext
func reflect_mapiternext(it *exportedIter) { mapiternext(it) }

//go:linkname reflect_mapiterkey reflect.mapiterkey
func reflect_mapiterkey(it *exportedIter) unsafe.Pointer { return it.key }

//go:linkname reflect_mapiterelem reflect.mapiterelem
func reflect_mapiterelem(it *exportedIter) unsafe.Pointer { return it.elem }
