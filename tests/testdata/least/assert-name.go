// Only the failure's message needs the name of the type, which is never in an interface.
package main

type wanted struct{ a, b int }

type shape interface{ area() int }

func (wanted) area() int { return 0 }

var s shape

func main() { println(s.(wanted).a) }
