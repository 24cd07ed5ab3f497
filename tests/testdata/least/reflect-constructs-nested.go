// Nothing mentions the types that lie between T and those that are asserted to.
package main

import "reflect"

type T struct{ a int }

func main() {
	t := reflect.TypeFor[T]()
	_, slice := reflect.Zero(reflect.SliceOf(reflect.SliceOf(t))).Interface().([][]T)
	_, pointer := reflect.New(reflect.PointerTo(reflect.PointerTo(t))).Interface().(***T)
	println(slice, pointer)
}
