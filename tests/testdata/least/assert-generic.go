package main

type T int

func (t T) Twice() int { return 2 * int(t) }

//go:noinline
func as[I any](v any) I { return v.(I) }

//go:noinline
func twice[V interface{ Twice() int }](v V) int { return v.Twice() }

func main() {
	println(as[interface{ Twice() int }](T(2)).Twice(), twice(T(3)))
	as[map[string]T](T(1))
}
