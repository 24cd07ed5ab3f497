// Reflect counts and matches methods whose entries are dropped.
package main

import "reflect"

type T struct {
	Field struct {
		Deep []uint16 `tag:"x"`
	}
}

func (T) A()      {}
func (T) B(T) int { return 7 }
func (T) C()      {}

type B interface{ B(T) int }

func main() {
	t := reflect.TypeFor[T]()
	deep := t.Field(0).Type.Field(0)
	println(t.NumMethod(), t.Implements(reflect.TypeFor[B]()), t.Implements(reflect.TypeFor[error]()), deep.Type.String(), deep.Tag, t.PkgPath())
	var holder struct{ V B }
	reflect.ValueOf(&holder).Elem().Field(0).Set(reflect.ValueOf(T{}))
	println(holder.V.B(T{}))
}
