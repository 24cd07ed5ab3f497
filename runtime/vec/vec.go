// Package vec is a growable array for code that cannot use the heap, such as the collector.
//
// Its memory comes straight from the kernel, and the collector does not look inside.
package vec

import (
	"unsafe"

	"github.com/mote/mote/runtime/linux"
)

// Exhausted is called when the kernel has no more memory. It must not return.
var Exhausted func()

const firstSize = 4 * linux.PageSize

// A Vec is empty in its zero value. Growth may move the elements.
type Vec[T any] struct {
	memory mapping
	used   uintptr // bytes
}

type mapping struct{ addr, size uintptr }

func (v *Vec[T]) Len() int    { return int(v.used / unsafe.Sizeof(*new(T))) }
func (v *Vec[T]) Empty() bool { return v.used == 0 }

// At returns element i, which must exist.
func (v *Vec[T]) At(i int) *T {
	return (*T)(unsafe.Add(nil, v.memory.addr+uintptr(i)*unsafe.Sizeof(*new(T))))
}

func (v *Vec[T]) Push(x T) {
	if v.used+unsafe.Sizeof(x) > v.memory.size {
		v.memory.grow()
	}
	*(*T)(unsafe.Add(nil, v.memory.addr+v.used)) = x
	v.used += unsafe.Sizeof(x)
}

// Pop removes the last element, which must exist.
func (v *Vec[T]) Pop() T {
	v.used -= unsafe.Sizeof(*new(T))
	return *(*T)(unsafe.Add(nil, v.memory.addr+v.used))
}

// Reset empties the array, and gives its memory back if it has grown large.
func (v *Vec[T]) Reset() {
	v.used = 0
	if v.memory.size > 16*firstSize {
		v.Free()
	}
}

// Free empties the array and gives its memory back.
func (v *Vec[T]) Free() {
	if v.memory.size != 0 {
		linux.Unmap(v.memory.addr, v.memory.size)
	}
	*v = Vec[T]{}
}

func (m *mapping) grow() {
	if m.size == 0 {
		m.addr, m.size = linux.Map(0, firstSize), firstSize
	} else {
		m.addr, m.size = linux.Remap(m.addr, m.size, 2*m.size), 2*m.size
	}
	if m.addr == 0 {
		Exhausted()
	}
}
