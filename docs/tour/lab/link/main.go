// Link refers to a variable and a function, and has one more of each that nothing uses.
package main

var calls, spare int

func main() {
	count()
	println("calls:", calls)
}

//go:noinline
func count() { calls++ }

//go:noinline
func unused() { spare++ }
