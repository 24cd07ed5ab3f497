//go:build mote

// Hashing values by type, for maps and package maphash.
//
// Each function takes the address of a value and a seed, and equal values hash alike. All rest on
// memhash, which depends on the Go release: from 1.27 on, the map code inlines a hash of its own, and
// ours has to be that one.

package runtime

import (
	"internal/abi"
	"unsafe"
)

// These pass a fixed size on to memhash. The last finds it in its closure.
//
//go:noescape
func memhash8(p unsafe.Pointer, seed uintptr) uintptr

//go:noescape
func memhash16(p unsafe.Pointer, seed uintptr) uintptr

//go:noescape
func memhash128(p unsafe.Pointer, seed uintptr) uintptr

//go:noescape
func memhash_varlen(p unsafe.Pointer, seed uintptr) uintptr

// strhash passes the bytes of the string at p on to memhash.
//
//go:linkname strhash
//go:noescape
func strhash(p unsafe.Pointer, seed uintptr) uintptr

func memhash0(p unsafe.Pointer, seed uintptr) uintptr { return seed }

func f32hash(p unsafe.Pointer, seed uintptr) uintptr { return hashFloat(float64(*(*float32)(p)), seed) }
func f64hash(p unsafe.Pointer, seed uintptr) uintptr { return hashFloat(*(*float64)(p), seed) }

func c64hash(p unsafe.Pointer, seed uintptr) uintptr  { return f32hash(add(p, 4), f32hash(p, seed)) }
func c128hash(p unsafe.Pointer, seed uintptr) uintptr { return f64hash(add(p, 8), f64hash(p, seed)) }

func hashFloat(f float64, seed uintptr) uintptr {
	if f == 0 {
		f = 0 // The two zeros are equal.
	} else if f != f {
		// Every NaN is a new key. Scattering them keeps a map that holds many from slowing down.
		seed ^= uintptr(cheaprand64())
	}
	return memhash64(unsafe.Pointer(&f), seed)
}

// The hash of an interface value starts from a changed seed even if it is nil, or {nil, x} and {x, nil} would collide.
// Each of the two functions panics by itself, so that error reporters find the frames that they expect.

//go:noinline
func interhash(p unsafe.Pointer, seed uintptr) uintptr {
	v := (*iface)(p)
	if seed += goldenRatio; v.tab == nil {
		return seed
	} else if v.tab.Type.Equal == nil {
		panic(onStack(unhashable(v.tab.Type)))
	}
	return typehash(v.tab.Type, valueIn(v.tab.Type, &v.data), seed)
}

//go:linkname nilinterhash
//go:noinline
func nilinterhash(p unsafe.Pointer, seed uintptr) uintptr {
	v := (*eface)(p)
	if seed += goldenRatio; v._type == nil {
		return seed
	} else if v._type.Equal == nil {
		panic(onStack(unhashable(v._type)))
	}
	return typehash(v._type, valueIn(v._type, &v.data), seed)
}

// valueIn returns the address of the value in an interface, given its data word.
func valueIn(t *_type, data *unsafe.Pointer) unsafe.Pointer {
	if t.IsDirectIface() {
		return unsafe.Pointer(data)
	}
	return *data
}

// typehash hashes a value for which the compiler generated no function: one inside an interface, or the
// key of a map type that package reflect made.
//
// A type either has a ready-made function, or is plain bytes, or is made of parts, whose hashes are chained.
//
//go:linkname typehash
func typehash(t *_type, p unsafe.Pointer, seed uintptr) uintptr {
	if hash := readyMadeHash(t); hash != nil {
		return hash(noescape(p), seed)
	} else if t.TFlag&abi.TFlagRegularMemory != 0 {
		return memhash(p, seed, t.Size_)
	} else if t.Equal == nil {
		panic(onStack(unhashable(t)))
	}
	for i := range partCount(t) {
		if part, offset := comparedPart(t, i); part != nil {
			seed = typehash(part, add(p, offset), seed)
		}
	}
	return seed
}

type hashFunc func(p unsafe.Pointer, seed uintptr) uintptr

// readyMadeHash returns the function that the compiler gives to a map with such keys, if it is one of ours.
func readyMadeHash(t *_type) hashFunc {
	plain, kind := t.TFlag&abi.TFlagRegularMemory != 0, t.Kind()
	switch {
	case plain && t.Size_ == 8:
		return memhash64
	case plain && t.Size_ == 4:
		return memhash32
	case kind == abi.String:
		return strhash
	case kind-abi.Float32 < abi.Kind(len(numberHashes)):
		return numberHashes[kind-abi.Float32]
	case kind != abi.Interface:
		return nil
	case len(t.InterfaceType().Methods) != 0:
		return interhash
	}
	return nilinterhash
}

// numberHashes is in the order of the kinds.
var numberHashes = [...]hashFunc{f32hash, f64hash, c64hash, c128hash}

// partCount returns the number of elements of an array, or of fields of a struct.
func partCount(t *_type) uintptr {
	if array := t.ArrayType(); array != nil {
		return array.Len
	}
	return uintptr(len(t.StructType().Fields))
}

// comparedPart returns the type and place of one of them, or nil if == passes over it.
func comparedPart(t *_type, i uintptr) (part *_type, offset uintptr) {
	if array := t.ArrayType(); array != nil {
		return array.Elem, i * array.Elem.Size_
	}
	if field := &t.StructType().Fields[i]; !field.Name.IsBlank() {
		return field.Typ, field.Offset
	}
	return nil, 0
}
