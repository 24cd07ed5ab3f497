// The compiler does not see that Method is called, and only the call through an interface keeps Get.
package main

import "reflect"

type T struct{}

func (T) Get() int { return 2 }

var (
	getter interface{ Get() int } = T{}
	method                        = reflect.Value.Method
)

func main() { println(getter.Get(), method(reflect.ValueOf(getter), 0).Call(nil)[0].Int()) }
