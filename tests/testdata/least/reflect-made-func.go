// The stack moves, and is scanned, under a function that reflect made.
package main

import (
	"reflect"
	"runtime"
)

func descend(depth int) int {
	if depth == 0 {
		runtime.GC()
		return 0
	}
	return descend(depth-1) + 1
}

func main() {
	var made func(*int) int
	reflect.ValueOf(&made).Elem().Set(reflect.MakeFunc(reflect.TypeOf(made), func(in []reflect.Value) []reflect.Value {
		return []reflect.Value{reflect.ValueOf(descend(10000) + int(in[0].Elem().Int()))}
	}))
	one := 1
	println(made(&one))
}
