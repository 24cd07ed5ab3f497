// The first release of mote built this with -trimpath -strip, to crash, and with -debug added.
package main

type node struct{ next *node }

func (n *node) second() *node { return n.next.next }

//go:noinline
func größe[T any](n *node) { println(n.second()) }

func main() { größe[int](&node{}) }
