package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	_ "net/http/pprof"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

// burn calls work until the process has used that much more CPU time, however busy the machine is.
func burn(amount time.Duration, work func()) {
	used := func() time.Duration {
		var usage syscall.Rusage
		cases.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	for end := used() + amount; used() < end; {
		work()
	}
}

var total int

func inlinedStep(n, i int) int { return n*31 + i/(n|1) }

//go:noinline
func arithmetic() {
	for i := range 100_000 {
		total = inlinedStep(total, i)
	}
}

//go:noinline
func readClock() {
	for range 10_000 {
		total += time.Now().Nanosecond()
	}
}

//go:noinline
func recurse(depth int) int {
	if depth == 0 {
		return 0
	}
	return recurse(depth-1) + 1
}

// churn keeps the runtime in the states that are hardest to unwind: switching, moving stacks and collecting.
func churn() {
	var group sync.WaitGroup
	c := make(chan int)
	for i := range 4 {
		group.Go(func() {
			if i == 0 {
				runtime.LockOSThread() // so the thread ends
			}
			for range 20 {
				c <- recurse(500) + len(make([]*int, 1000+i)) + time.Now().Nanosecond()
			}
			defer func() { recover() }()
			*(*int)(nil) = 0
		})
	}
	next, stop := iter.Pull(slices.Values(make([]int, 4*20)))
	for _, more := next(); more; _, more = next() {
		if <-c%64 == 0 {
			runtime.Gosched()
		}
	}
	stop()
	runtime.GC()
	group.Wait()
}

var _ = cases.Add("cpu-profile-amid-churn", func() {
	for range 2 {
		runtime.SetCPUProfileRate(5000)
		cases.Do(pprof.StartCPUProfile(io.Discard))
		fmt.Println(pprof.StartCPUProfile(io.Discard))
		pprof.Do(context.Background(), pprof.Labels("phase", "churn"), func(context.Context) { burn(100*time.Millisecond, churn) })
		pprof.StopCPUProfile()
	}
})

// This writes a file for each profile. All but that of the CPU come by way of net/http/pprof.
var _ = cases.Hidden("write-profiles", func() {
	runtime.MemProfileRate = 1
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	kept[0][0] = newLarge()
	waitInEveryWay()
	parkLabelled(1)

	const enough = 300 * time.Millisecond
	cases.Do(pprof.StartCPUProfile(cases.Must(os.Create("cpu"))))
	pprof.Do(context.Background(), pprof.Labels("phase", "sums"), func(context.Context) { burn(enough, arithmetic) })
	burn(enough, readClock)
	burn(enough, runtime.GC)
	pprof.StopCPUProfile()

	server := httptest.NewServer(http.DefaultServeMux)
	defer server.Close()
	for _, name := range []string{"heap", "allocs", "block", "mutex", "goroutine", "threadcreate"} {
		response := cases.Must(http.Get(server.URL + "/debug/pprof/" + name))
		cases.Do(os.WriteFile(name, cases.Must(io.ReadAll(response.Body)), 0o644))
	}
})

var _ = cases.Hidden("refusals", func() {
	fmt.Println(trace.Start(io.Discard))
	trace.WithRegion(context.Background(), "region", func() { fmt.Println(trace.IsEnabled()) })
	trace.Stop()
	fmt.Println(trace.NewFlightRecorder(trace.FlightRecorderConfig{}).Start())
	if leaks := pprof.Lookup("goroutineleak"); leaks != nil {
		cases.Check(leaks.WriteTo(io.Discard, 0) != nil, "the leak profile claims to work")
	}
})
