//go:build mote

// Pointer masks for large types.
//
// The compiler and reflect leave out the mask of a type with very many words, and give it an empty slot instead.
// The allocator fills that in before any object has the type, so marking never has to.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

func lacksMask(t *_type) bool { return t.TFlag&abi.TFlagGCMaskOnDemand != 0 }

// scannable returns a type with a pointer mask that describes the same memory as an array of t.
func scannable(t *_type) *_type {
	for lacksMask(t) && t.Kind() == abi.Array {
		t = t.Elem()
	}
	slot := (*atomic.UnsafePointer)(unsafe.Pointer(t.GCData))
	if lacksMask(t) && slot.Load() == nil {
		// The slot is hidden from the collector. Types are never freed, as reflect caches them all.
		words := int(t.PtrBytes/ptrSize+63) / 64
		mask := persistentalloc(uintptr(words) * 8)
		addPointerBits(sliceAt[uint64](mask, words), t, 0)
		slot.StoreNoWB(mask)
	}
	return t
}

// addPointerBits sets the bits for a value of type t that lies offset bytes into the mask's object.
func addPointerBits(mask []uint64, t *_type, offset uintptr) {
	switch {
	case t.PtrBytes == 0:
	case !lacksMask(t):
		for i := range t.PtrBytes / ptrSize {
			word := offset/ptrSize + i
			bit := *(*byte)(add(unsafe.Pointer(t.GCData), i/8)) >> (i % 8) & 1
			mask[word/64] |= uint64(bit) << (word % 64)
		}
	case t.Kind() == abi.Array:
		for i := range t.ArrayType().Len {
			addPointerBits(mask, t.Elem(), offset+i*t.Elem().Size_)
		}
	default:
		for _, field := range t.StructType().Fields {
			addPointerBits(mask, field.Typ, offset+field.Offset)
		}
	}
}
