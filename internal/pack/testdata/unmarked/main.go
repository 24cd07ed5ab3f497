// Unmarked is a program on the stock runtime.
package main

func main() {}
