// Package vec is a growable array for code that cannot use the heap, such as the collector.
//
// Its memory comes straight from the kernel, and the collector does not look inside.
package vec

import (
	"sync/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

// Exhausted is called with mmap's result when the kernel has no more memory. It must not return.
var Exhausted func(result int)

// Mapped is the bytes that all arrays have from the kernel.
var Mapped int64

const (
	firstSize = 4 * linux.PageSize
	keptSize  = 256 << 10 // by Reset, so that an array of ordinary size is not mapped afresh for each use
)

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
	if b.size > keptSize {
		b.Free()
	}
}

// Free empties the array and gives its memory back.
func (b *bytes) Free() {
	if b.size != 0 {
		linux.Unmap(b.addr, b.size)
		atomic.AddInt64(&Mapped, -int64(b.size))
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
	if b.used+n > b.size {
		b.grow(b.used + n)
	}
}

func (b *bytes) grow(needed uintptr) {
	larger := bytes{size: max(firstSize, b.size), used: b.used}
	for larger.size < needed {
		larger.size *= 2
	}
	result := linux.Map(0, larger.size)
	if result < 0 {
		Exhausted(result)
	}
	atomic.AddInt64(&Mapped, int64(larger.size))
	larger.addr = uintptr(result)
	copy(larger.contents(), b.contents())
	b.Free()
	*b = larger
}

func (b *bytes) contents() []byte { return unsafe.Slice((*byte)(unsafe.Add(nil, b.addr)), b.used) }
