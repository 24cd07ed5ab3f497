// Slots shows where objects land, and then makes enough garbage for some collections.
package main

import "unsafe"

type (
	point [3]int
	node  struct {
		next       *node
		key, value int
	}
)

// Storing an object here makes the compiler put it on the heap.
var (
	lastPoint *point
	lastNode  *node
)

func main() {
	var points, nodes [2]uintptr
	for range 1000 { // the first few objects of a program are a special case
		lastPoint, lastNode = new(point), new(node)
		points = [2]uintptr{points[1], uintptr(unsafe.Pointer(lastPoint))}
		nodes = [2]uintptr{nodes[1], uintptr(unsafe.Pointer(lastNode))}
	}
	println("points are", points[1]-points[0], "bytes apart")
	println("nodes are", nodes[1]-nodes[0], "bytes apart")
	println("a point and a node share a page:", points[0]/4096 == nodes[0]/4096)

	for i := range 1_000_000 {
		lastNode = &node{next: lastNode, key: i, value: i}
		if i%1000 == 0 {
			lastNode.next = nil // cuts the list
		}
	}
}
