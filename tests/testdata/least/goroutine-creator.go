package main

func main() {
	go func() { panic(1) }()
	select {}
}
