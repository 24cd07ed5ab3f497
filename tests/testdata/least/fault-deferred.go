package main

var p *int

func main() {
	defer println("deferred")
	println(*p)
}
