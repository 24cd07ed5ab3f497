// Channels and select.

package main

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/mote/mote/tests/internal/cases"
)

var _ = cases.Add("channel-buffer", func() {
	c := make(chan [3]string, 3)
	for i := range 8 {
		c <- [3]string{2: fmt.Sprint(i)}
		if i >= 2 {
			fmt.Println(len(c), cap(c), <-c)
		}
	}
	close(c)
	for range 3 {
		v, ok := <-c
		fmt.Println(v, ok)
	}
	empty := make(chan struct{}, 1<<40)
	empty <- struct{}{}
	fmt.Println(len(empty), cap(empty), len(chan int(nil)))
})

var _ = cases.Add("channel-serves-waiters-in-order", func() {
	for _, capacity := range []int{0, 2} {
		c := make(chan int, capacity)
		for range capacity {
			c <- -1
		}
		for i := range 4 {
			park("chan send", func() { c <- i })
		}
		for range capacity + 4 {
			fmt.Print(<-c, " ")
		}
		got := make([]chan int, 4)
		for i := range got {
			got[i] = make(chan int, 1)
			park("chan receive", func() { got[i] <- <-c })
		}
		for i := range got {
			c <- i
			fmt.Print(<-got[i], " ")
		}
	}
})

var _ = cases.Add("close-wakes-everyone", func() {
	in, out, results := make(chan int), make(chan int), make(chan string, 1)
	note := func() { results <- fmt.Sprint(recover()) }
	for _, waiter := range []struct {
		state string
		block func()
	}{
		{"chan receive", func() { v, ok := <-in; results <- fmt.Sprint(v, ok) }},
		{"chan send", func() { defer note(); in <- 1 }},
		{"select", func() {
			v, ok := 5, true
			select {
			case v, ok = <-in:
			case <-out:
			}
			results <- fmt.Sprint(v, ok)
		}},
		{"select", func() {
			defer note()
			select {
			case in <- 1:
			case <-out:
			}
		}},
	} {
		in = make(chan int)
		for range 3 {
			park(waiter.state, waiter.block)
		}
		close(in)
		fmt.Println(<-results, <-results, <-results)
	}
})

var _ = cases.Add("channel-many-to-many", func() {
	n := cases.Scale(5000)
	for _, capacity := range []int{0, 1, 64} {
		type message struct {
			sender   int
			sequence *int
		}
		c := make(chan message, capacity)
		go func() {
			together(4, func(id int) {
				for i := range n {
					c <- message{id, new(i + 1)}
				}
			})
			close(c)
		}()
		var sum atomic.Int64
		together(4, func(int) {
			var last [4]int
			for m := range c {
				cases.Check(*m.sequence > last[m.sender], "one sender's messages changed order")
				last[m.sender] = *m.sequence
				sum.Add(int64(*m.sequence))
			}
		})
		fmt.Println(sum.Load() == int64(2*n*(n+1)))
	}
})

var _ = cases.Add("sieve", func() {
	source := make(chan int)
	go func(out chan int) {
		for i := 2; ; i++ {
			out <- i
		}
	}(source)
	for range 60 {
		prime, in, out := <-source, source, make(chan int)
		fmt.Print(prime, " ")
		go func() {
			for n := range in {
				if n%prime != 0 {
					out <- n
				}
			}
		}()
		source = out
	}
})

var _ = cases.Add("select-is-fair", func() {
	a, b, c := make(chan int), make(chan int), make(chan int, 3000)
	close(a)
	close(b)
	var counts [4]int
	for range cap(c) {
		select {
		case <-a:
			counts[0]++
		case <-chan int(nil):
			counts[3]++
		case <-b:
			counts[1]++
		case c <- 1:
			counts[2]++
		default:
			counts[3]++
		}
	}
	// Each count has mean 1000 and deviation 26.
	cases.Check(min(counts[0], counts[1], counts[2]) > 780 && counts[3] == 0, "chosen %v times", counts)
	fmt.Println("ok")
})

var _ = cases.Add("select-never-meets-itself", func() {
	c := make(chan int)
	var sent, received atomic.Int64
	together(2, func(id int) {
		for range cases.Scale(5000) {
			select {
			case c <- id:
				sent.Add(1)
			case c <- id:
				sent.Add(1)
			case from := <-c:
				cases.Check(from != id, "received its own value")
				received.Add(1)
			}
		}
	})
	fmt.Println(sent.Load() == received.Load())
})

// Selects that name the same channels in different orders must neither deadlock nor lose a token.
var _ = cases.Add("select-passes-tokens", func() {
	ring := []chan *int{make(chan *int, 1), make(chan *int, 1), make(chan *int, 1)}
	ring[0] <- new(0)
	ring[1] <- new(0)
	together(6, func(id int) {
		a, b, c := ring[id%3], ring[(id+1+id/3)%3], ring[(id+2-id/3)%3]
		for range cases.Scale(3000) {
			var token *int
			select {
			case token = <-a:
			case token = <-b:
			case token = <-c:
			}
			token = new(*token + 1)
			select {
			case c <- token:
			case b <- token:
			case a <- token:
			}
		}
	})
	total := 0
	for _, c := range ring {
		if len(c) > 0 {
			total += *<-c
		}
	}
	fmt.Println(total == 6*cases.Scale(3000))
})

var _ = cases.Add("goroutines-come-and-go", func() {
	fmt.Println(runtime.NumGoroutine())
	release := make(chan bool)
	for range 3 {
		for range cases.Scale(20000) {
			go func() { <-release }()
		}
		fmt.Println(runtime.NumGoroutine() == cases.Scale(20000)+1)
		for range cases.Scale(20000) {
			release <- true
		}
		until(func() bool { return runtime.NumGoroutine() == 1 })
	}
})

func fork(depth int) int {
	if depth == 0 {
		return 1
	}
	half := make(chan int)
	go func() { half <- fork(depth - 1) }()
	return fork(depth-1) + <-half
}

var _ = cases.Add("fork-join", func() { fmt.Println(fork(9)) })
