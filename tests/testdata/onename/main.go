// A program so small that the name of its method is the shortest that the linker sees.
package main

type T int

func (T) M() {}

var values = []any{T(0), 0}

func main() {
	for _, v := range values {
		_, ok := v.(interface{ M() })
		println(ok)
	}
}
