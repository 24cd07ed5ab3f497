// Package vec is a growable array for code that cannot use the heap, such as the collector.
//
// Its memory comes straight from the kernel, and the collector does not look inside.
package vec

import (
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

// Exhausted is called when the kernel has no more memory. It must not return.
var Exhausted func()

const firstSize = 16 * linux.PageSize

// A Vec is empty in its zero value. Growth may move the elements.
//
// Its generic methods are small enough to inline. One that was not would link T's descriptors.
type Vec[T any] struct{ bytes }

type bytes struct{ addr, size, used uintptr }

func (v *Vec[T]) Len() int { return int(v.used / unsafe.Sizeof(*new(T))) }

// At returns element i, which must exist.
func (v *Vec[T]) At(i int) *T {
	return (*T)(unsafe.Add(nil, v.addr+uintptr(i)*unsafe.Sizeof(*new(T))))
}

func (v *Vec[T]) Push(x T) { *(*T)(v.extend(unsafe.Sizeof(x))) = x }

// Reserve makes room for n more elements.
func (v *Vec[T]) Reserve(n uintptr) { v.reserve(n * unsafe.Sizeof(*new(T))) }

// PushReserved is Push into room that Reserve has made.
func (v *Vec[T]) PushReserved(x T) {
	*(*T)(unsafe.Add(nil, v.addr+v.used)) = x
	v.used += unsafe.Sizeof(x)
}

// Pop removes the last element, which must exist.
func (v *Vec[T]) Pop() T {
	v.used -= unsafe.Sizeof(*new(T))
	return *(*T)(unsafe.Add(nil, v.addr+v.used))
}

func (b *bytes) Empty() bool { return b.used == 0 }

// Reset empties the array, and gives its memory back if it has grown large.
func (b *bytes) Reset() {
	b.used = 0
	if b.size > 4*firstSize {
		b.Free()
	}
}

// Free empties the array and gives its memory back.
func (b *bytes) Free() {
	if b.size != 0 {
		linux.Unmap(b.addr, b.size)
	}
	*b = bytes{}
}

// extend returns room for n more bytes.
//
//go:noinline
func (b *bytes) extend(n uintptr) unsafe.Pointer {
	b.reserve(n)
	b.used += n
	return unsafe.Add(nil, b.addr+b.used-n)
}

func (b *bytes) reserve(n uintptr) {
	for b.used+n > b.size {
		b.grow()
	}
}

func (b *bytes) grow() {
	if b.size == 0 {
		b.addr, b.size = linux.Map(0, firstSize), firstSize
	} else {
		b.addr, b.size = linux.Remap(b.addr, b.size, 2*b.size), 2*b.size
	}
	if b.addr == 0 {
		Exhausted()
	}
}
