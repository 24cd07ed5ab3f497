//go:build mote

// Equality. A comparable type's descriptor points to one of these functions, or to one that the compiler
// generated from them. Package bytealg supplies memequal for ranges of any size.

package runtime

import (
	_ "internal/bytealg" // defines memequal and cmpstring
	"unsafe"
)

//go:linkname memequal
//go:noescape
func memequal(a, b unsafe.Pointer, size uintptr) bool

// memequal_varlen finds the size in its closure.
func memequal_varlen(a, b unsafe.Pointer) bool

func memequal0(a, b unsafe.Pointer) bool { return true }
func memequal8(a, b *uint8) bool         { return *a == *b }
func memequal16(a, b *uint16) bool       { return *a == *b }
func memequal32(a, b *uint32) bool       { return *a == *b }
func memequal64(a, b *uint64) bool       { return *a == *b }
func memequal128(a, b *[2]uint64) bool   { return a[0] == b[0] && a[1] == b[1] }

//go:noinline
func f32equal(a, b *float32) bool { return *a == *b }

//go:noinline
func f64equal(a, b *float64) bool { return *a == *b }

//go:noinline
func c64equal(a, b *complex64) bool { return *a == *b }

//go:noinline
func c128equal(a, b *complex128) bool { return *a == *b }

func strequal(a, b *string) bool { return *a == *b }

func interequal(a, b *iface) bool {
	return a.tab == b.tab && ifaceeq(a.tab, a.data, b.data)
}

func nilinterequal(a, b *eface) bool {
	return a._type == b._type && efaceeq(a._type, a.data, b.data)
}

// efaceeq compares the data words of two interface values whose dynamic type is t.
//
//go:noinline
func efaceeq(t *_type, a, b unsafe.Pointer) bool {
	switch {
	case t == nil:
		return true
	case t.Equal == nil:
		panic(onStack(uncomparable(t)))
	case t.IsDirectIface():
		return a == b
	}
	return t.Equal(a, b)
}

// ifaceeq is efaceeq for interfaces with methods. It repeats the cases so that err == io.EOF makes no further call.
//
//go:noinline
func ifaceeq(tab *itab, a, b unsafe.Pointer) bool {
	if tab == nil {
		return true
	}
	t := tab.Type
	if t.Equal == nil {
		panic(onStack(uncomparable(t)))
	}
	if t.IsDirectIface() {
		return a == b
	}
	return t.Equal(a, b)
}
