// The only map that fmt can meet has a type that reflect makes.
package main

import (
	"fmt"
	"os"
	"reflect"
)

var text = reflect.TypeFor[string]()

func main() { fmt.Fprintln(os.Stderr, reflect.MakeMap(reflect.MapOf(text, text))) }
