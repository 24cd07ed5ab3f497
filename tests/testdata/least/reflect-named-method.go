package main

import "reflect"

type T int

type result struct{ Text string }

func (T) A()           {}
func (T) Get() *result { return &result{"got"} }
func (T) Z()           {}

func main() {
	println(reflect.ValueOf(T(0)).MethodByName("Get").Call(nil)[0].Elem().Field(0).String())
	m, _ := reflect.TypeFor[T]().MethodByName("Get")
	println(m.Index, m.Type.String(), m.Func.Call([]reflect.Value{reflect.ValueOf(T(0))})[0].Type().String())
}
