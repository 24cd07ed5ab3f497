package main

import "reflect"

type T struct{ n int }

func (T) A()       {}
func (T) Get() int { return 5 }

func main() {
	t := reflect.StructOf([]reflect.StructField{{Name: "T", Anonymous: true, Type: reflect.TypeFor[T]()}})
	println(t.NumMethod(), reflect.Zero(t).Interface().(interface{ Get() int }).Get())
}
