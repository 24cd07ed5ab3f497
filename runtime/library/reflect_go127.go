//go:build mote && go1.27

// The types that reflect searches before it makes a new one, in the form that Go 1.27 asks for.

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
		for _, offset := range table.Typelinks() {
			*list = append(*list, (*_type)(add(typesStart(), uintptr(offset))))
		}
		storePointer(&linkedTypes, unsafe.Pointer(list))
	}
	return *list, nil
}
