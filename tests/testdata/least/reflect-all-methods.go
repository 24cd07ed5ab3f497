package main

import "reflect"

type T int

type argument struct{ Name string }

func (argument) Show() string { return "shown" }

func (T) A(argument) {}
func (t T) B() int   { return int(t) }

func main() {
	t := reflect.TypeFor[T]()
	for i := range t.NumMethod() {
		println(t.Method(i).Name, t.Method(i).Type.String())
	}
	println(reflect.ValueOf(T(4)).Method(1).Interface().(func() int)())
	println(reflect.Zero(t.Method(0).Type.In(1)).Method(0).Call(nil)[0].String())
	println(reflect.TypeFor[interface{ M(struct{ X int8 }) }]().Method(0).Type.In(0).Field(0).Name)
}
