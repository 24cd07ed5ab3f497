package main

func f() {
	defer func() { recover() }()
	panic(1)
}

func main() {
	f()
	println("resumed")
}
