// Hello is the smallest program: it imports nothing and needs no heap.
package main

func main() {
	println("hello, world")
}
