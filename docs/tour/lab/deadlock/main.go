// Deadlock is a pipeline whose first stage forgets to close its channel.
package main

func main() {
	numbers, squares := make(chan int), make(chan int)
	go count(numbers)
	go square(numbers, squares)
	for n := range squares {
		println(n)
	}
}

func count(out chan<- int) {
	for n := 1; n <= 3; n++ {
		out <- n
	}
}

func square(in <-chan int, out chan<- int) {
	for n := range in {
		out <- n * n
	}
	close(out)
}
