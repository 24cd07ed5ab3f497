// Each frame points into the one before, through stacks that move in a program with no heap.
package main

type node struct {
	depth int
	up    *node
}

func descend(up *node, a, b, c int, small uint8, flag bool) int {
	here := node{up.depth + 1, up}
	if here.depth == 50000 {
		return a + b + c + int(small) + here.up.up.depth
	}
	return descend(&here, b, c, a+1, small+1, !flag) + here.up.depth&1
}

func main() { println(descend(&node{}, 1, 2, 3, 4, true)) }
