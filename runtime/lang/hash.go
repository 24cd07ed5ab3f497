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

func interhash(p unsafe.Pointer, seed uintptr) uintptr {
	v := (*iface)(p)
	return hashDynamic(dynamicType(v.tab), &v.data, seed)
}

//go:linkname nilinterhash
func nilinterhash(p unsafe.Pointer, seed uintptr) uintptr {
	v := (*eface)(p)
	return hashDynamic(v._type, &v.data, seed)
}

// hashDynamic hashes the value in an interface, given its data word.
func hashDynamic(t *_type, data *unsafe.Pointer, seed uintptr) uintptr {
	// A nil interface must change the seed too, or {nil, x} and {x, nil} would collide.
	seed += goldenRatio
	switch {
	case t == nil:
		return seed
	case t.Equal == nil:
		panicAboutType("hash of unhashable type ", t)
	case t.IsDirectIface():
		return memhash64(unsafe.Pointer(data), seed)
	case t.TFlag&abi.TFlagRegularMemory != 0:
		return memhash(*data, seed, t.Size_)
	}
	return typehash(t, *data, seed)
}

// typehash hashes a value for which the compiler generated no function: one inside an interface, or the
// key of a map type that package reflect made.
//
//go:linkname typehash
func typehash(t *_type, p unsafe.Pointer, seed uintptr) uintptr {
	if t.TFlag&abi.TFlagRegularMemory != 0 {
		switch t.Size_ {
		case 4:
			return memhash32(p, seed)
		case 8:
			return memhash64(p, seed)
		}
		return memhash(p, seed, t.Size_)
	}
	switch t.Kind() {
	case abi.String:
		seed = strhash(p, seed)
	case abi.Float32:
		seed = f32hash(p, seed)
	case abi.Float64:
		seed = f64hash(p, seed)
	case abi.Complex64:
		seed = c64hash(p, seed)
	case abi.Complex128:
		seed = c128hash(p, seed)
	case abi.Interface:
		if len(t.InterfaceType().Methods) == 0 {
			return nilinterhash(p, seed)
		}
		seed = interhash(p, seed)
	case abi.Array:
		array := t.ArrayType()
		for i := range array.Len {
			seed = typehash(array.Elem, add(p, i*array.Elem.Size_), seed)
		}
	case abi.Struct:
		for _, field := range t.StructType().Fields {
			if !field.Name.IsBlank() {
				seed = typehash(field.Typ, add(p, field.Offset), seed)
			}
		}
	default:
		panicAboutType("hash of unhashable type ", t)
	}
	return seed
}
