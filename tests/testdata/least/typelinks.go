// Some modules find a type by its name, though the program never puts it in an interface.
package main

import (
	"reflect"
	"unsafe"
)

//go:linkname typesByString reflect.typesByString
func typesByString(string) []unsafe.Pointer

type hidden struct{ Field string }

var kept map[int]hidden

func main() {
	kept = make(map[int]hidden, 100)
	for _, descriptor := range typesByString("map[int]main.hidden") {
		var v any
		*(*unsafe.Pointer)(unsafe.Pointer(&v)) = descriptor
		println(reflect.TypeOf(v).Elem().Field(0).Name)
	}
}
