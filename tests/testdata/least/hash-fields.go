// Keys are hashed field by field, in a program without reflect.
package main

type inner struct {
	f float64
	_ int
	s [2]string
}

type key struct {
	in inner
	v  any
}

var empty map[key]int

func main() {
	m := map[any]int{}
	for i := range 100 {
		m[key{inner{f: float64(i % 10), s: [2]string{"a"}}, i % 5}]++
	}
	println(len(m), m[key{inner{f: 3, s: [2]string{"a"}}, 3}])
	println(empty[key{v: key{v: []int{}}}])
}
