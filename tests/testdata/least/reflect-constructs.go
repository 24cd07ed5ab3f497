// The composite types are only asserted to, and reflect has to find those same descriptors.
package main

import "reflect"

type T struct{ A int }

func (t *T) get() int { return t.A }

func main() {
	t := reflect.TypeFor[T]()
	zero := func(t reflect.Type) any { return reflect.Zero(t).Interface() }
	_, slice := zero(reflect.SliceOf(reflect.SliceOf(t))).([][]T)
	_, array := zero(reflect.ArrayOf(3, t)).([3]T)
	_, table := zero(reflect.MapOf(t, t)).(map[T]T)
	_, channel := zero(reflect.ChanOf(reflect.RecvDir, t)).(<-chan T)
	_, function := zero(reflect.FuncOf([]reflect.Type{t}, nil, false)).(func(T))
	_, pointer := zero(reflect.PointerTo(reflect.PointerTo(t))).(**T)
	println(slice, array, table, channel, function, pointer, reflect.New(t).Interface().(interface{ get() int }).get())
}
