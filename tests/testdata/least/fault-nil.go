package main

var p *int

func main() { println(*p) }
