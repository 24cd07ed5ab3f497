//go:build mote && go1.27

// The types that reflect searches before it makes a new one.
// Go 1.27's linker puts their descriptors first among the types, sorted by name, and makes no list.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

// linkedTypes is the *[]*_type made at first use. Threads that race make the same list.
var linkedTypes unsafe.Pointer

//go:linkname reflect_compiledTypelinks reflect.compiledTypelinks
func reflect_compiledTypelinks() (types []*_type, otherModules [][]*_type) {
	list := (*[]*_type)(atomic.Loadp(unsafe.Pointer(&linkedTypes)))
	if list == nil {
		list = new([]*_type)
		// The first word is padding, so that no type has offset zero.
		for offset := uintptr(8); offset < table.TypeDescriptorsLen(); {
			t := (*_type)(add(typesStart(), offset))
			*list = append(*list, t)
			offset += alignUp(uintptr(t.DescriptorSize()), ptrSize)
		}
		storePointer(&linkedTypes, unsafe.Pointer(list))
	}
	return *list, nil
}

// reflect_typelinks is the older form, to which modules outside the standard library link.
//
//go:linkname reflect_typelinks reflect.typelinks
func reflect_typelinks() (sections []unsafe.Pointer, offsets [][]int32) {
	listTypeOfG()
	types, _ := reflect_compiledTypelinks()
	list := make([]int32, len(types))
	for i, t := range types {
		list[i] = int32(addressOf(t) - uintptr(typesStart()))
	}
	return []unsafe.Pointer{typesStart()}, [][]int32{list}
}
