// The pointer mask of so large a type is made at run time, from fields that nothing else looks at.
package main

import "runtime"

type cell struct {
	n int
	p *[8]int
}

type large struct {
	first cell
	rest  [20000]cell
}

var kept *large
var garbage *[8]int

func main() {
	kept = new(large)
	for i := range kept.rest {
		kept.rest[i].p = &[8]int{i}
	}
	runtime.GC()
	for range 100000 {
		garbage = &[8]int{-1}
	}
	sum := 0
	for i := range kept.rest {
		sum += kept.rest[i].p[0]
	}
	println(sum)
}
