// An initialiser's statement stays if a callee or a pointer can read its value from the frame.
package main

type node struct{ n int }

//go:noinline
func first(list *[2]*node) int { return list[0].n }

var kept, unused *node

func init() {
	shared := &node{7}
	unused = shared
	list := [2]*node{shared}
	kept = &node{first(&list)}
}

func main() { println(kept.n) }
