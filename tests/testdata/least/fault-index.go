package main

var s []int

func main() { println(s[3]) }
