// A program in which door leads to functions that are also reached in each other way.
package main

import "os"

type thing struct{ n int }

var (
	variable     = stored
	anything any = &thing{}
	read     int
	written  = len(os.Args)
)

//go:noinline
func door() {
	behind()
	called()
	stored()
	new(thing).Method()
}

//go:noinline
func behind() { further() }

//go:noinline
func further() { println("further") }

//go:noinline
func called() { println("called") }

//go:noinline
func stored() { println("stored") }

//go:noinline
func (t *thing) Method() { println(t.n) }

//go:noinline
func other() { door() }

func inlined() { println("inlined") }

func main() {
	if read == 1234567 {
		door()
		other()
	}
	called()
	variable()
	inlined()
	anything.(interface{ Method() }).Method()
}
