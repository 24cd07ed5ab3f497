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
// The result must be that of the compiler's function for the same type, as a map can be converted between the two.
//
//go:linkname typehash
func typehash(t *_type, p unsafe.Pointer, seed uintptr) uintptr {
	switch hash := scalarHash(t); {
	case hash != nil:
		return hash(noescape(p), seed)
	case t.TFlag&abi.TFlagRegularMemory != 0:
		return memhash(p, seed, t.Size_)
	case t.Equal == nil:
		panic(onStack(unhashable(t)))
	case t.Kind() == abi.Interface && len(t.InterfaceType().Methods) != 0:
		return interhash(p, seed)
	case t.Kind() == abi.Interface:
		return nilinterhash(p, seed)
	}

	// What is left is a record of fields, repeated: a struct is one record, and an array has records of one field.
	var element [1]abi.StructField
	fields, records, stride := element[:], uintptr(1), uintptr(0)
	if array := t.ArrayType(); array != nil {
		element[0].Typ, records, stride = array.Elem, array.Len, array.Elem.Size_
	} else {
		fields = t.StructType().Fields
	}
	for record := range records {
		for i := range fields {
			field := &fields[i]
			if field.Name.IsBlank() {
				continue
			}
			if at, hash := add(p, record*stride+field.Offset), scalarHash(field.Typ); hash != nil {
				seed = hash(noescape(at), seed)
			} else {
				seed = typehash(field.Typ, at, seed)
			}
		}
	}
	return seed
}

type hashFunc func(p unsafe.Pointer, seed uintptr) uintptr

// scalarHash returns the function for a type that needs no further look at its descriptor, or nil.
func scalarHash(t *_type) hashFunc {
	kind := uintptr(t.Kind())
	if t.TFlag&abi.TFlagRegularMemory != 0 && (t.Size_ == 4 || t.Size_ == 8) {
		kind = uintptr(abi.Int32) + t.Size_/8 // it hashes as the integer of its size
	}
	if kind >= uintptr(len(hashByKind)) {
		return nil
	}
	return hashByKind[kind]
}

var hashByKind = [...]hashFunc{
	abi.Int32: memhash32, abi.Int64: memhash64, abi.String: strhash,
	abi.Float32: f32hash, abi.Float64: f64hash, abi.Complex64: c64hash, abi.Complex128: c128hash,
}
