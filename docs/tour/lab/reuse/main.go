// Reuse starts goroutines one after another, so that a later one gets the g of an earlier one.
package main

func main() {
	done := make(chan int)
	for i := range 3 {
		go work(i, done)
		println("finished", <-done)
	}
}

func work(i int, done chan<- int) { done <- i }
