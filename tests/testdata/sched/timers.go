// Clocks and timers. A case may require that time has passed, never that it has not.

package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	"weak"

	"github.com/mote/mote/tests/internal/cases"
)

var _ = cases.Add("clock", func() {
	together(4, func(int) {
		for last, i := time.Now(), 0; i < cases.Scale(20000); i++ {
			now := time.Now()
			cases.Check(!now.Before(last), "the monotonic clock went back")
			last = now
		}
	})
	var kernel syscall.Timeval
	cases.Do(syscall.Gettimeofday(&kernel))
	fmt.Println(time.Since(time.Unix(kernel.Unix())).Abs() < time.Hour, time.Now().Year() > 2024)
})

var _ = cases.Add("timers-are-never-early", func() {
	time.Sleep(-1)
	together(cases.Scale(1000), func(id int) {
		delay, start := time.Duration(id%97)*100*time.Microsecond, time.Now()
		switch id % 3 {
		case 0:
			time.Sleep(delay)
		case 1:
			<-time.After(delay)
		case 2:
			fired := make(chan bool)
			time.AfterFunc(delay, func() { close(fired) })
			<-fired
		}
		cases.Check(time.Since(start) >= delay, "woke after %v of %v", time.Since(start), delay)
	})
	fmt.Println("ok")
})

func ready(c <-chan time.Time) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

var _ = cases.Add("timer-channels-hold-nothing-stale", func() {
	timer := time.NewTimer(time.Microsecond)
	time.Sleep(2 * time.Millisecond)
	fmt.Println(len(timer.C), cap(timer.C), timer.Stop(), ready(timer.C), timer.Stop())
	fmt.Println(timer.Reset(time.Microsecond))
	time.Sleep(2 * time.Millisecond)
	fmt.Println(timer.Reset(time.Hour), ready(timer.C), timer.Reset(0), ready(timer.C), timer.Stop())

	ticker := time.NewTicker(100 * time.Microsecond)
	first, second := <-ticker.C, <-ticker.C
	time.Sleep(2 * time.Millisecond)
	ticker.Reset(time.Hour)
	fmt.Println(second.After(first), ready(ticker.C))
	ticker.Reset(time.Microsecond)
	time.Sleep(2 * time.Millisecond)
	ticker.Stop()
	fmt.Println(ready(ticker.C))
})

var _ = cases.Add("timer-reset-wakes-a-waiter", func() {
	timer, done := time.NewTimer(math.MaxInt64), make(chan bool)
	go time.Sleep(math.MaxInt64)
	park("chan receive", func() { <-timer.C; done <- true })
	fmt.Println(timer.Reset(time.Millisecond), <-done)
})

var _ = cases.Add("afterfunc", func() {
	fired := make(chan string, 1)
	timer := time.AfterFunc(time.Hour, func() { fired <- "fired" })
	fmt.Println(timer.C == nil, timer.Stop(), timer.Reset(time.Hour), timer.Reset(time.Millisecond), <-fired)
	fmt.Println(timer.Stop(), timer.Reset(0), <-fired)
	time.AfterFunc(0, func() { select {} })
	time.AfterFunc(5*time.Millisecond, func() { fired <- "unreferenced, and behind a blocked one" })
	runtime.GC()
	fmt.Println(<-fired)
})

var _ = cases.Add("timer-stop-races-with-firing", func() {
	var fired, expected atomic.Int64
	together(4, func(int) {
		for i := range cases.Scale(2000) {
			timer := time.AfterFunc(time.Duration(i%50)*time.Microsecond, func() { fired.Add(1) })
			runtime.Gosched()
			if !timer.Stop() {
				expected.Add(1)
			}
		}
	})
	until(func() bool { return fired.Load() >= expected.Load() })
	time.Sleep(time.Millisecond)
	fmt.Println(fired.Load() - expected.Load())
})

var _ = cases.Add("forgotten-timers-are-collected", func() {
	timer, ticker := time.NewTimer(time.Hour), time.NewTicker(time.Hour)
	select {
	case <-timer.C:
	case <-ticker.C:
	case <-time.After(time.Millisecond):
	}
	watchTimer, watchTicker := weak.Make(timer), weak.Make(ticker)
	until(func() bool {
		runtime.GC()
		return watchTimer.Value() == nil && watchTicker.Value() == nil
	})
	fmt.Println("collected")
})

var _ = cases.Add("context", func() {
	parent, cancel := context.WithTimeout(context.Background(), 2*time.Millisecond)
	defer cancel()
	child, cancelChild := context.WithTimeout(parent, time.Hour)
	defer cancelChild()
	after := make(chan error)
	context.AfterFunc(child, func() { after <- child.Err() })
	fmt.Println(<-after, parent.Err())
})
