// A panic prints a float in a program that prints none itself.
package main

type T float32

func main() { panic(T(1.5)) }
