// Story does one of each thing that mote explain tells of.
package main

import "runtime"

type node struct {
	next  *node
	value int
}

var list *node

func main() {
	var total int
	descend(10_000, &total)

	result := make(chan int)
	go func() { result <- 42 }()
	println("received", <-result)

	for i := range 1000 {
		list = &node{list, i}
		if i%10 == 0 {
			list.next = nil // what came before is garbage
		}
	}
	runtime.GC()

	attempt()
}

func descend(depth int, total *int) {
	if depth > 0 {
		descend(depth-1, total)
		*total++
	}
}

func attempt() {
	defer func() { println("recovered:", recover().(string)) }()
	fail()
}

func fail() {
	defer cleanUp()
	panic("trouble")
}

func cleanUp() { println("cleaning up") }
