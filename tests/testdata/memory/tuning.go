// Statistics, the knobs that pace the collector, and memory that goes back to the kernel.

package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

// unlessChecking runs what only makes sense when collections come at their normal pace.
func unlessChecking(f func()) {
	if !cases.Checking {
		f()
	}
	fmt.Println("ok")
}

// allocations counts as testing.AllocsPerRun does.
func allocations(f func()) uint64 {
	const runs = 100
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var before, after runtime.MemStats
	f()
	runtime.ReadMemStats(&before)
	for range runs {
		f()
	}
	runtime.ReadMemStats(&after)
	return (after.Mallocs - before.Mallocs) / runs
}

var _ = cases.Add("allocation-counts", func() {
	c, m, text, small := make(chan int, 1), map[int]int{1: 1}, fmt.Sprint("some text"), len(os.Args)
	for _, f := range []func(){
		func() {},
		func() { sink = new(byte) },
		func() { sink = newObject(1); sink = newObject(2) },
		func() { sink = new([100_000]byte) },
		func() { sink = new(struct{}) },
		func() { sink = small },
		func() { sink = text + text },
		func() { c <- 1; <-c; m[1]++ },
		func() { defer func() { small++; small-- }() },
	} {
		fmt.Println(allocations(f))
	}
})

var _ = cases.Add("memstats", func() {
	runtime.GC()
	before := stats()
	held := make([]*[1024]byte, 8192)
	for i := range held {
		held[i] = new([1024]byte)
	}
	runtime.GC()
	during := stats()
	runtime.KeepAlive(held)
	runtime.GC()
	after := stats()

	near := func(name string, got, want uint64) {
		cases.Check(got > want-want/10 && got < want+want/4, "%s is %d, want about %d", name, got, want)
	}
	near("the rise of HeapAlloc", during.HeapAlloc-before.HeapAlloc, 8*megabyte)
	near("the fall of HeapAlloc", during.HeapAlloc-after.HeapAlloc, 8*megabyte)
	near("the rise of TotalAlloc", after.TotalAlloc-before.TotalAlloc, 8*megabyte)
	near("the rise of HeapObjects", during.HeapObjects-before.HeapObjects, 8192)
	near("the rise of Frees", after.Frees-during.Frees, 8192)
	for _, s := range []*runtime.MemStats{before, during, after} {
		fmt.Println(s.Alloc == s.HeapAlloc, s.HeapObjects == s.Mallocs-s.Frees, s.HeapAlloc <= s.HeapInuse,
			s.HeapSys == s.HeapInuse+s.HeapIdle, s.HeapReleased <= s.HeapIdle, s.HeapSys <= s.Sys, s.StackInuse > 0,
			s.NextGC > s.HeapAlloc, s.LastGC > 0, s.PauseTotalNs > 0, s.EnableGC, s.NumForcedGC, s.NumGC >= s.NumForcedGC)
	}
	var history debug.GCStats
	debug.ReadGCStats(&history)
	fmt.Println(history.NumGC >= int64(after.NumGC), len(history.Pause) >= 3, history.PauseTotal > 0)
})

func collectionsDuring(f func()) uint32 {
	before := stats().NumGC
	f()
	return stats().NumGC - before
}

// eventuallyCollects allocates until that alone has caused a collection.
func eventuallyCollects() {
	for before, megabytes := stats().NumGC, 0; stats().NumGC == before; megabytes++ {
		cases.Check(megabytes < 2000, "no collection in %d MB", megabytes)
		churn(1)
	}
}

var _ = cases.Case{Name: "gogc-off", Env: []string{"GOGC=off"}, Run: func() {
	unlessChecking(func() { cases.Check(collectionsDuring(func() { churn(64) }) == 0, "collected with GOGC=off") })
	fmt.Println(collectionsDuring(runtime.GC) > 0, debug.SetGCPercent(100))
	eventuallyCollects()
}}.Add()

// A collection that is under way when they are turned off must not go on afterwards.
var _ = cases.Add("gogc-off-midway", func() {
	var live *object
	for range cases.Scale(100_000) {
		live = &object{next: live}
	}
	unlessChecking(func() {
		for range 30 {
			churn(1)
			debug.SetGCPercent(-1)
			cases.Check(collectionsDuring(func() { churn(2) }) == 0, "collected after SetGCPercent(-1)")
			debug.SetGCPercent(100)
		}
	})
	fmt.Println(live != nil)
})

var _ = cases.Case{Name: "gogc-paces", Env: []string{"GOGC=25"}, Run: func() {
	live := make([]byte, 32*megabyte)
	unlessChecking(func() {
		for _, percent := range []int{25, 400} {
			runtime.GC()
			goal, want := int(stats().NextGC), len(live)*(100+percent)/100
			cases.Check(goal > want*9/10 && goal < want*11/10, "at %d%% the goal is %d, want about %d", percent, goal, want)
			cases.Check(collectionsDuring(func() { churn(percent / 10) }) == 0, "collected far below the goal")
			eventuallyCollects()
			debug.SetGCPercent(400)
		}
	})
	runtime.KeepAlive(live)
}}.Add()

var _ = cases.Case{Name: "gomemlimit", Env: []string{"GOGC=off", "GOMEMLIMIT=48MiB"}, Run: func() {
	fmt.Println(debug.SetMemoryLimit(-1))
	for range cases.Scale(40) {
		churn(10)
		cases.Check(stats().HeapAlloc < 192*megabyte, "the heap holds %d bytes", stats().HeapAlloc)
	}
	// The limit is soft: a program that needs more gets it.
	live := make([]byte, 64*megabyte)
	churn(2)
	fmt.Println(len(live), debug.SetMemoryLimit(math.MaxInt64), debug.SetMemoryLimit(-1))
}}.Add()

var _ = cases.Add("default-knobs", func() { fmt.Println(debug.SetGCPercent(-5), debug.SetGCPercent(1), debug.SetMemoryLimit(-1)) })

var _ = cases.Case{Name: "gomemlimit-malformed", Env: []string{"GOMEMLIMIT=lots"}, Crashes: true, Headline: true, Run: func() {
	fmt.Println(debug.SetMemoryLimit(-1))
}}.Add()

var _ = cases.Hidden("count-collections", func() {
	debug.SetGCPercent(-1)
	for range 3 {
		runtime.GC()
	}
	fmt.Println(stats().NumGC)
})

// statusMegabytes reads a figure of /proc/self/status.
func statusMegabytes(name string) (megabytes int) {
	_, rest, _ := strings.Cut(string(cases.Must(os.ReadFile("/proc/self/status"))), name+":")
	cases.Must(fmt.Sscan(rest, &megabytes))
	return megabytes / 1024
}

// touchAndDrop makes 256 MB resident, in pieces of the given size.
func touchAndDrop(size int) {
	pieces := make([][]byte, 256*megabyte/size)
	for i := range pieces {
		pieces[i] = make([]byte, size)
		for j := 0; j < size; j += 4096 {
			pieces[i][j] = 1
		}
	}
	cases.Check(statusMegabytes("VmRSS") > 250, "the memory never became resident")
	runtime.KeepAlive(pieces)
}

var _ = cases.Add("free-os-memory", func() {
	unlessChecking(func() {
		touchAndDrop(16 << 10)
		debug.FreeOSMemory()
		cases.Check(statusMegabytes("VmRSS") < 64, "%d MB are still resident", statusMegabytes("VmRSS"))
		cases.Check(stats().HeapReleased > 192*megabyte, "HeapReleased is %d", stats().HeapReleased)
	})
})

var _ = cases.Hidden("memory-goes-back", func() {
	for _, size := range []int{4096, 256 * megabyte} {
		touchAndDrop(size)
		for round := 0; statusMegabytes("VmRSS") > 64; round++ {
			cases.Check(round < 10, "%d MB are resident after %d collections", statusMegabytes("VmRSS"), round)
			runtime.GC()
		}
	}
})

// No collection comes after this growth, and the program stays on one thread.
var _ = cases.Hidden("grow-at-once-then-sleep", func() {
	touchAndDrop(256 * megabyte)
	fmt.Println("idle")
	time.Sleep(time.Hour)
})

var _ = cases.Hidden("grow-at-once-then-read", func() {
	touchAndDrop(256 * megabyte)
	announceAndRead()
})

func announceAndRead() {
	fmt.Println("idle")
	os.Stdin.Read(make([]byte, 1))
}

var _ = cases.Hidden("grow-then-idle", func() {
	touchAndDrop(megabyte)
	announceAndRead()
})

var _ = cases.Add("garbage-stays-bounded", func() {
	unlessChecking(func() {
		for size := 16; size < 8*megabyte; size *= 3 {
			for range 48 * megabyte / size {
				garbage := make([]byte, size)
				garbage[0] = 1
				sink = &garbage[0]
			}
		}
		cases.Check(statusMegabytes("VmHWM") < 256, "%d MB were resident", statusMegabytes("VmHWM"))
	})
})

//go:noinline
func recurse(depth int) byte {
	var frame [1024]byte
	if depth > 0 {
		frame[depth%1024] = recurse(depth - 1)
	}
	return frame[depth%512]
}

var _ = cases.Add("stacks-shrink", func() {
	grown, wake, result := make(chan bool), make(chan *object), make(chan int)
	go func() {
		local := 5
		pointer := &local
		recurse(cases.Scale(16000))
		grown <- true
		select { // The sender writes into this frame, wherever it has moved.
		case o := <-wake:
			result <- o.id + *pointer
		case <-grown:
		}
	}()
	<-grown
	eventually("the stack has shrunk", func() bool { return stats().StackInuse < 2*megabyte })
	wake <- newObject(37)
	fmt.Println(<-result)
})

var _ = cases.Hidden("exhaust-memory", func() {
	limit := uint64(statusMegabytes("VmSize")+256) * megabyte
	cases.Do(syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: limit, Max: limit}))
	defer func() { fmt.Println("must not be recoverable:", recover()) }()
	var held [][]byte
	for range 2048 {
		held = append(held, make([]byte, megabyte))
	}
	fmt.Println("the limit was never reached", len(held))
})

// Only the kernel's refusals start collections here, and four goroutines compete for what each frees.
var _ = cases.Hidden("garbage-at-the-limit", func() {
	debug.SetGCPercent(-1)
	runtime.GOMAXPROCS(4)
	litter := func(pieces int) {
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				var last atomic.Pointer[[30_000]byte]
				for range pieces {
					last.Store(new([30_000]byte))
				}
			})
		}
		wg.Wait()
	}
	litter(10)
	runtime.GC()
	limit := uint64(statusMegabytes("VmSize")+2)*megabyte - 4096 // room for threads, but not for the heap's next step
	cases.Do(syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: limit, Max: limit}))
	litter(5000)
})

// collectionsWhileQuiet grows the heap, calls then, and outsleeps the runtime's wait for a program to go quiet.
func collectionsWhileQuiet(then func()) (all, forced uint32) {
	sink = make([]byte, 64*megabyte)
	then()
	before := stats()
	time.Sleep(2500 * time.Millisecond)
	after := stats()
	return after.NumGC - before.NumGC, after.NumForcedGC - before.NumForcedGC
}

var _ = cases.Hidden("quiet-with-collector-off", func() {
	all, _ := collectionsWhileQuiet(func() { debug.SetGCPercent(-1) })
	cases.Check(all == 0, "%d collections while they were off", all)
})

var _ = cases.Hidden("quiet-forces-nothing", func() {
	_, forced := collectionsWhileQuiet(func() {})
	cases.Check(forced == 0, "%d collections count as forced by the program", forced)
})
