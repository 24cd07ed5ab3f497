// Modules for goroutine-local storage find the offsets of g's fields in the list of all types.
package main

import (
	"reflect"
	"unsafe"
)

//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

func main() {
	sections, offsets := typelinks()
	for _, offset := range offsets[0] {
		var value any
		*(*unsafe.Pointer)(unsafe.Pointer(&value)) = unsafe.Add(sections[0], offset)
		if t := reflect.TypeOf(value); t.String() == "*runtime.g" {
			for _, name := range []string{"goid", "gopc", "labels", "paniconfault"} {
				field, found := t.Elem().FieldByName(name)
				println(name, found, field.Type.String())
			}
		}
	}
}
