// Goroutine-heavy workloads. The size is the number of goroutines that take part at once.

package main

import (
	"iter"
	"sync"
	"sync/atomic"
	"time"
)

// share splits the operations among size goroutines, and adds up their results.
func share(size, operations int, work func(operations int) int) int {
	var wg sync.WaitGroup
	var sum atomic.Int64
	for range size {
		wg.Go(func() { sum.Add(int64(work(max(1, operations/size)))) })
	}
	wg.Wait()
	return int(sum.Load())
}

var _ = add("goroutine/start", 10, 100_000, 2_000_000, func(size, operations int) int {
	return repeat(size, operations, func() int { return share(size, size, func(int) int { return 1 }) })
})

var _ = add("goroutine/ping-pong", 2, 2000, 1_500_000, func(size, operations int) int {
	return share(size/2, operations, func(operations int) (ball int) {
		ping, pong := make(chan int), make(chan int)
		go func() {
			for n := range ping {
				pong <- n + 1
			}
		}()
		for range operations {
			ping <- ball
			ball = <-pong
		}
		close(ping)
		return ball
	})
})

func produce(count, capacity int) chan int {
	out := make(chan int, capacity)
	go func() {
		for i := range count {
			out <- i
		}
		close(out)
	}()
	return out
}

func drain(c chan int) (sum int) {
	for n := range c {
		sum += n
	}
	return sum
}

var _ = add("goroutine/pipeline", 8, 1000, 2_500_000, func(size, operations int) int {
	end := produce(operations/size, 0)
	for range size {
		in, out := end, make(chan int)
		go func() {
			for n := range in {
				out <- n + 1
			}
			close(out)
		}()
		end = out
	}
	return drain(end)
})

var _ = add("goroutine/work-queue", 2, 200, 6_000_000, func(size, operations int) int {
	queue := produce(operations, 128)
	return share(size, size, func(int) int { return drain(queue) })
})

var _ = add("goroutine/select", 4, 400, 2_000_000, func(size, operations int) int {
	return share(size/4, operations, func(operations int) (sum int) {
		a, b, c := produce(operations, 0), produce(operations, 1), produce(operations, 16)
		for range operations {
			select {
			case <-a:
			case <-b:
			case <-c:
			}
			sum++
		}
		return sum
	})
})

var _ = add("goroutine/mutex", 2, 500, 20_000_000, func(size, operations int) int {
	var mu sync.Mutex
	var counts [64]int
	share(size, operations, func(operations int) int {
		for i := range operations {
			mu.Lock()
			counts[i%len(counts)]++
			mu.Unlock()
		}
		return 0
	})
	return counts[0]
})

// Most timers in servers are timeouts that never fire. One in sixteen does here.
var _ = add("goroutine/timers", 4, 10_000, 1_500_000, func(size, operations int) int {
	return share(size, operations, func(operations int) (stopped int) {
		for i := range operations {
			timeout := time.AfterFunc(time.Hour, func() {})
			if i%16 == 0 {
				<-time.After(time.Nanosecond)
			}
			timeout.Reset(2 * time.Hour)
			if timeout.Stop() {
				stopped++
			}
		}
		return stopped
	})
})

var _ = add("goroutine/pull", 1, 5000, 6_000_000, func(size, operations int) (sum int) {
	iterators := make([]func() (int, bool), size)
	for i := range iterators {
		iterators[i], _ = iter.Pull(func(yield func(int) bool) {
			for n := 0; yield(n); n++ {
			}
		})
	}
	for i := range operations {
		n, _ := iterators[i%size]()
		sum += n
	}
	return sum
})
