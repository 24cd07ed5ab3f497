// Goroutines shares out work over one channel and gathers the results over another.
package main

import (
	"fmt"
	"sync"
)

func main() {
	const workers, limit = 4, 100
	numbers, squares := make(chan int), make(chan int)

	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for n := range numbers {
				squares <- n * n
			}
		})
	}
	go func() {
		for n := 1; n <= limit; n++ {
			numbers <- n
		}
		close(numbers)
		running.Wait()
		close(squares)
	}()

	sum := 0
	for square := range squares {
		sum += square
	}
	fmt.Printf("%d workers summed the squares up to %d: %d\n", workers, limit, sum)
}
