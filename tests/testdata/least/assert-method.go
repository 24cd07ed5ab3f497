// The method is never called, but the assertion has to find it.
package main

type T int

func (T) a() {}
func (T) m() {}
func (T) z() {}

var v any = T(0)

func main() {
	_, has := v.(interface{ m() })
	_, other := v.(interface{ m(int) })
	println(has, other)
	v.(interface{ z() }).z()
	_ = v.(interface {
		a()
		b()
	})
}
