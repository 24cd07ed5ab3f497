//go:build mote

// The types that reflect searches before it makes a new one. The linker lists them.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

// reflect_typelinks serves Go 1.26, and modules outside the standard library.
//
//go:linkname reflect_typelinks reflect.typelinks
func reflect_typelinks() (sections []unsafe.Pointer, offsets [][]int32) {
	listTypeOfG()
	return []unsafe.Pointer{typesStart()}, [][]int32{table.Typelinks()}
}
