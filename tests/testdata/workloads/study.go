// Studies of how the collector and the scheduler scale. The divisor cuts their sizes, not only their repetitions.

package main

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"
)

type node struct {
	next  *node
	value int
}

func buildList(bytes int) (sum int) {
	var head *node
	for i := range bytes / 16 {
		head = &node{head, i}
	}
	runtime.GC()
	for ; head != nil; head = head.next {
		sum += head.value
	}
	return sum
}

func buildSlice(bytes int) (sum int) {
	nodes := make([]*node, bytes/24)
	for i := range nodes {
		nodes[i] = &node{value: i}
	}
	runtime.GC()
	for _, n := range nodes {
		sum += n.value
	}
	return sum
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func init() {
	scaling := func(shape string, megabytes int, build func(int) int) {
		once(fmt.Sprintf("study/%s/%dMB", shape, megabytes), func() int {
			start, bytes := time.Now(), megabytes*1e6/divisor
			sum := build(bytes)
			figure(milliseconds(time.Since(start))*1e8/float64(bytes), "ms per 100 MB")
			figure(peakMegabytes()*(1<<20)/float64(bytes), "resident bytes per live byte")
			return sum
		})
	}
	for _, megabytes := range []int{100, 800, 1000} { // 800 MB is a list of 50 million nodes
		scaling("list", megabytes, buildList)
	}
	for _, megabytes := range []int{100, 400, 1000} {
		scaling("slice", megabytes, buildSlice)
	}
}

var _ = once("study/pause", func() int {
	const collections = 5
	live := grow(100e6 / 16)
	var pauses, cycles []time.Duration
	for range collections {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		runtime.GC()
		cycles = append(cycles, time.Since(start))
		runtime.ReadMemStats(&after)
		pauses = append(pauses, time.Duration(after.PauseTotalNs-before.PauseTotalNs))
	}
	slices.Sort(pauses)
	slices.Sort(cycles)
	figure(milliseconds(pauses[collections/2]), "ms of pause per 100 MB of live pointers")
	figure(milliseconds(cycles[collections/2]), "ms for the whole collection")
	return live.count()
})

var _ = once("study/million-parked", func() int {
	count := 1_000_000 / divisor
	var started sync.WaitGroup
	never := make(chan int)
	started.Add(count)
	for range count {
		go func() {
			started.Done()
			<-never
		}()
	}
	started.Wait()
	runtime.GC()
	figure(peakMegabytes()*(1<<20)/float64(count), "bytes per goroutine")
	return runtime.NumGoroutine()
})

func collatzSteps(n int) (steps int) {
	for ; n > 1; steps++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	return steps
}

var _ = once("study/pool", func() (sum int) {
	var took [3]time.Duration
	for procs := 1; procs <= 2; procs++ {
		runtime.GOMAXPROCS(procs)
		start, tasks := time.Now(), produce(2000/divisor, 16)
		sum += share(4, 4, func(int) (steps int) {
			for task := range tasks {
				for n := range 1000 {
					steps += collatzSteps(task*1000 + n)
				}
			}
			return steps
		})
		took[procs] = time.Since(start)
	}
	figure(took[1].Seconds()/took[2].Seconds(), "times faster on 2 cores than on 1")
	return sum
})
