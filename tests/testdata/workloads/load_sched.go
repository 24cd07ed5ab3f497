// Loads that are hard on a scheduler, or on the unwinder.

package main

import (
	"context"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

// whileTicking reports the longest that work holds up a goroutine which wakes every millisecond.
func whileTicking(work func() int) int {
	var result atomic.Int64
	var done atomic.Bool
	go func() { result.Store(int64(work())); done.Store(true) }()
	var longest time.Duration
	for !done.Load() {
		start := time.Now()
		time.Sleep(time.Millisecond)
		longest = max(longest, time.Since(start))
	}
	figure(longest.Seconds()*1000, "ms of the longest stall")
	return int(result.Load())
}

var _ = scale("start-busy", 600, func(count int) int {
	for range 20 {
		var stop atomic.Bool
		var wg sync.WaitGroup
		for range count {
			wg.Go(func() {
				for !stop.Load() {
				}
			})
		}
		stop.Store(true)
		wg.Wait()
	}
	return count
})

func forkJoin(leaves int) int {
	if leaves == 1 {
		return 1
	}
	var wg sync.WaitGroup
	var left, right int
	wg.Go(func() { left = forkJoin(leaves / 2) })
	wg.Go(func() { right = forkJoin(leaves - leaves/2) })
	wg.Wait()
	return left + right
}

var _ = scale("fork-join", 50_000, forkJoin)

func fibonacci(n int, result chan<- int) {
	if n < 2 {
		result <- 1
		return
	}
	parts := make(chan int)
	go fibonacci(n-1, parts)
	go fibonacci(n-2, parts)
	result <- <-parts + <-parts
}

// The tree is lopsided, and its results come back over channels.
var _ = scale("fork-channels", 50_000, func(leaves int) int {
	n, result := 0, make(chan int)
	for a, b := 1, 1; b < leaves; a, b = b, a+b {
		n++
	}
	go fibonacci(n, result)
	return <-result
})

func block(duration time.Duration) {
	left := syscall.NsecToTimespec(int64(duration))
	for syscall.Nanosleep(&left, &left) == syscall.EINTR {
	}
}

var _ = scale("blocking-rounds", 50, func(count int) int {
	return repeat(1, 20, func() int {
		time.Sleep(time.Millisecond)
		return share(count, count, func(int) int { block(2 * time.Millisecond); return 1 })
	})
})

var _ = scale("blocking-briefly", 2000, func(calls int) int {
	return share(64, calls, func(calls int) int {
		for range calls {
			block(100 * time.Microsecond)
		}
		return calls
	})
})

// This suits the early hand-off worst: one kind of call, of which nearly all are short and a few block.
var _ = scale("blocking-rarely", 200_000, func(calls int) int {
	return share(64, calls, func(calls int) int {
		for i := range calls {
			timeout := syscall.Timeval{}
			if i%500 == 0 {
				timeout.Usec = 200
			}
			syscall.Select(0, nil, nil, nil, &timeout)
		}
		return calls
	})
})

// These calls last, but keep a CPU busy, so more threads gain nothing.
var _ = scale("busy-calls", 1000, func(calls int) int {
	zeros := cases.Must(syscall.Open("/dev/zero", syscall.O_RDONLY, 0))
	return share(50, calls, func(calls int) int {
		buffer := make([]byte, 2*megabyte)
		for range calls {
			cases.Must(syscall.Read(zeros, buffer))
		}
		return calls
	})
})

var _ = scale("lock-thread", 1_000_000, func(count int) int {
	for range count {
		runtime.LockOSThread()
		runtime.UnlockOSThread()
	}
	return count
})

var _ = scale("end-threads", 1000, func(count int) int {
	return repeat(4, count, func() int { return share(4, 4, func(int) int { runtime.LockOSThread(); return 1 }) })
})

var _ = scale("yield", 100, func(count int) int {
	return share(count, count*2000, func(turns int) int {
		for range turns {
			runtime.Gosched()
		}
		return turns
	})
})

var _ = scale("broadcast", 1000, func(count int) int {
	const rounds = 100
	cond, arrived, round := sync.NewCond(new(sync.Mutex)), 0, 0
	return share(count, count*rounds, func(int) int {
		cond.L.Lock()
		defer cond.L.Unlock()
		for mine := range rounds {
			if arrived++; arrived == count {
				arrived, round = 0, round+1
				cond.Broadcast()
			}
			for round == mine {
				cond.Wait()
			}
		}
		return rounds
	})
})

var _ = scale("timers-firing", 100_000, func(count int) int {
	var wg sync.WaitGroup
	wg.Add(count)
	for i := range count {
		time.AfterFunc(time.Duration(scatter(i, count)), wg.Done)
	}
	wg.Wait()
	return count
})

var _ = scale("sleepers", 10_000, func(count int) int {
	var started sync.WaitGroup
	started.Add(count)
	return share(count, 20*count, func(naps int) int {
		started.Done()
		started.Wait() // or their number at the peak would be a race between starting and ending
		for i := range naps {
			time.Sleep(time.Duration(1+scatter(i, 100)) * time.Microsecond)
		}
		return naps
	})
})

var _ = scale("deadlines", 50_000, func(count int) int {
	return share(100, count, func(count int) int {
		cancels := make([]func(), count)
		for range 4 {
			for i := range cancels {
				_, cancels[i] = context.WithTimeout(context.Background(), time.Minute+time.Duration(scatter(i, 1e9)))
			}
			for _, cancel := range cancels {
				cancel()
			}
		}
		return count
	})
})

var _ = scale("goroutine-profile", 20_000, func(count int) int {
	defer parkAll(count, atOnce)()
	for range 3 {
		cases.Do(pprof.Lookup("goroutine").WriteTo(io.Discard, 0))
	}
	return count
})

var _ = scale("stack-text", 10_000, func(count int) (lines int) {
	text := make([]byte, 8<<10)
	atDepth(8, func() {
		for range count {
			lines += min(1, runtime.Stack(text, false))
		}
	})
	return lines
})

var _ = scale("callers", 30_000, func(count int) (frames int) {
	pcs := make([]uintptr, 8)
	atDepth(8, func() {
		for range count {
			runtime.Caller(1)
			for list, more := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)]), true; more; frames++ {
				_, more = list.Next()
			}
		}
	})
	return frames
})

var _ = scale("index-panics", 100_000, func(count int) (recovered int) {
	for i := range count {
		func() {
			defer func() {
				if recover() != nil {
					recovered++
				}
			}()
			garbage = []byte(os.Args[len(os.Args)+i])
		}()
	}
	return recovered
})
