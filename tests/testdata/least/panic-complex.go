package main

func main() { panic(2i) }
