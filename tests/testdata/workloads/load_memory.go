// Loads that are hard on an allocator or collector.

package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"sync"
	"sync/atomic"
	"unique"
	"weak"
)

const megabyte = 1 << 20

var garbage []byte

// litter allocates so many bytes in pieces, and touches each page.
func litter(bytes, piece int) int {
	for range bytes / piece {
		garbage = make([]byte, piece)
		for i := 0; i < piece; i += 4096 {
			garbage[i] = 1
		}
	}
	return bytes / piece
}

// underLimit leaves pacing to the memory limit alone, and reports how well that held.
func underLimit(megabytes int, work func() int) int {
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(int64(megabytes) * megabyte)
	defer func() { figure(100*peakMegabytes()/float64(megabytes), "% of the limit") }()
	return work()
}

// parkAll starts goroutines that call prepare and wait, and returns the function that ends them.
func parkAll(count int, prepare func(wait func())) (end func()) {
	var arrived, ended sync.WaitGroup
	gate := make(chan bool)
	arrived.Add(count)
	for range count {
		ended.Go(func() { prepare(func() { arrived.Done(); <-gate }) })
	}
	arrived.Wait()
	return func() { close(gate); ended.Wait() }
}

func atOnce(wait func()) { wait() }

//go:noinline
func atDepth(kilobytes int, call func()) byte {
	var frame [1000]byte
	if frame[kilobytes] = 1; kilobytes == 0 {
		call()
		return 0
	}
	return atDepth(kilobytes-1, call) + frame[kilobytes/2]
}

// A few survivors pin most of the pages, and the program goes on with another size.
var _ = scale("limit-fragments", 80, func(limit int) int {
	return underLimit(limit, func() int {
		cache := make([]*[96]byte, limit*megabyte/160)
		for i := range cache {
			cache[i] = &[96]byte{1}
		}
		for i := range cache {
			if i%25 != 0 {
				cache[i] = nil
			}
		}
		defer runtime.KeepAlive(cache)
		return litter(2*limit*megabyte, 2000) + litter(2*limit*megabyte, 100_000)
	})
})

// The heap is full of garbage when the stacks start to grow.
var _ = scale("limit-stacks", 80, func(limit int) int {
	return underLimit(limit, func() int {
		count := litter(limit*megabyte*3/4, 4096)
		defer parkAll(limit*20, func(wait func()) { atDepth(25, wait) })()
		return count + litter(3*limit*megabyte, 4096)
	})
})

// Live pointers take three quarters of the limit.
var _ = scale("limit-tight", 50, func(limit int) int {
	return underLimit(limit, func() int {
		live := grow(limit * megabyte * 3 / 4 / 16)
		return litter(2*limit*megabyte, 256) + live.count()
	})
})

var _ = scale("limit-exceeded", 10, func(limit int) int {
	defer parkAll(limit*1000, atOnce)()
	debug.SetMemoryLimit(int64(limit) * megabyte)
	return litter(limit*megabyte, 128)
})

var _ = scale("finalizer-churn", 20_000, func(count int) int {
	live := make([]byte, 32*megabyte)
	for i := range count {
		runtime.SetFinalizer(&[8 << 10]byte{0: 1, 4096: 1}, func(*[8 << 10]byte) {})
		if i%64 == 0 {
			runtime.Gosched()
		}
	}
	return len(live)
})

// watchAll has a call made for each of many objects, which die together.
func watchAll(watch func(*record, *atomic.Int64)) func(int) int {
	return func(count int) int {
		var calls atomic.Int64
		all := make([]*record, count)
		for i := range all {
			all[i] = new(record)
			watch(all[i], &calls)
		}
		for clear(all); calls.Load() < int64(count); {
			runtime.GC()
		}
		return litter(count*200, 128)
	}
}

var _ = scale("finalizers", 100_000, watchAll(func(r *record, calls *atomic.Int64) {
	runtime.SetFinalizer(r, func(*record) { calls.Add(1) })
}))

var _ = scale("cleanups", 100_000, watchAll(func(r *record, calls *atomic.Int64) {
	runtime.AddCleanup(r, func(calls *atomic.Int64) { calls.Add(1) }, calls)
}))

var _ = scale("weak-pointers", 100_000, func(count int) (alive int) {
	strong, weaks := make([]*tree, count), make([]weak.Pointer[tree], count)
	for i := range strong {
		strong[i] = new(tree)
		weaks[i] = weak.Make(strong[i])
	}
	litter(count*1000, 512)
	for i, w := range weaks {
		if w.Value() == strong[i] {
			alive++
		}
	}
	return alive
})

var _ = scale("unique", 100_000, func(count int) (sum int) {
	for i := range count {
		sum += len(unique.Make(strconv.Itoa(i)).Value())
	}
	return sum
})

// Every other page is free, and most requests need more than one.
var _ = scale("page-holes", 25_000, func(pages int) (count int) {
	cache := make([][]byte, pages)
	for i := range cache {
		cache[i] = make([]byte, 4096)
	}
	for i := 0; i < pages; i += 2 {
		cache[i] = nil
	}
	runtime.GC()
	for range pages / 5 {
		count += litter(4096, 4096) + litter(12<<10, 12<<10) + litter(40<<10, 40<<10)
	}
	runtime.KeepAlive(cache)
	return count
})

var _ = scale("after-goroutines", 50_000, func(count int) int {
	parkAll(count, atOnce)()
	return litter(count*4000, 128)
})

var _ = scale("after-large-heap", 100, func(megabytes int) int {
	all := make([][]byte, megabytes)
	for i := range all {
		all[i] = make([]byte, megabyte)
	}
	highest := all[megabytes-1]
	clear(all)
	runtime.GC()
	return litter(4*megabytes*megabyte, 128) + len(highest)
})

var _ = scale("large-buffers", 25, func(megabytes int) (count int) {
	return whileTicking(func() int { return litter(12*megabytes*megabyte, megabytes*megabyte) })
})

var _ = scale("deep-stacks", 400, func(count int) int {
	for range 10 {
		parkAll(count, func(wait func()) { atDepth(100, wait) })()
	}
	return count
})

// This suits the rest between requested collections worst: each is short, and another goroutine wants to run.
var _ = scale("gc-loop", 300, func(count int) int {
	var stop atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() {
		for !stop.Load() {
			runtime.Gosched()
		}
	})
	for range count {
		runtime.GC()
	}
	stop.Store(true)
	wg.Wait()
	return count
})

var _ = scale("read-metrics", 2000, func(count int) int {
	live := make([]byte, count*20_000)
	defer parkAll(count, atOnce)()
	var all []metrics.Sample
	for _, d := range metrics.All() {
		all = append(all, metrics.Sample{Name: d.Name})
	}
	few := []metrics.Sample{{Name: "/sched/goroutines:goroutines"}, {Name: "/memory/classes/heap/objects:bytes"}}
	for range count {
		metrics.Read(all)
		for range 20 {
			metrics.Read(few)
		}
	}
	return len(live)
})

var _ = scale("read-memstats", 2000, func(count int) int {
	live := make([]byte, count*20_000)
	var stats runtime.MemStats
	for range count {
		runtime.ReadMemStats(&stats)
	}
	return len(live)
})
