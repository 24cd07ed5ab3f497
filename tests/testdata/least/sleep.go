package main

import "time"

func main() {
	time.Sleep(time.Millisecond)
	<-time.After(time.Millisecond)
	println("woken")
}
