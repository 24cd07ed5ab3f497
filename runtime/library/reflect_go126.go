//go:build mote && !go1.27

// The types that reflect searches before it makes a new one. Go 1.26's linker lists them.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

//go:linkname reflect_typelinks reflect.typelinks
func reflect_typelinks() (sections []unsafe.Pointer, offsets [][]int32) {
	listTypeOfG()
	return []unsafe.Pointer{typesStart()}, [][]int32{table.Typelinks()}
}
