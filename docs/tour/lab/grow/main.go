// Grow watches one of its own variables move, as deeper calls make the stack grow.
package main

import "unsafe"

func main() {
	var local int
	p := &local
	for depth := 1; depth <= 10_000; depth *= 10 {
		before := uintptr(unsafe.Pointer(p)) // an integer, which the runtime leaves alone
		descend(depth, p)
		println("depth", depth, "address", p, "moved", before != uintptr(unsafe.Pointer(p)), "value", local)
	}
}

func descend(depth int, total *int) {
	if depth > 0 {
		descend(depth-1, total)
		*total++
	}
}
