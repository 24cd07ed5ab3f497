package main

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

func readAll() map[string]metrics.Value {
	var samples []metrics.Sample
	for _, d := range metrics.All() {
		samples = append(samples, metrics.Sample{Name: d.Name})
	}
	metrics.Read(samples)
	values := map[string]metrics.Value{}
	for i, d := range metrics.All() {
		cases.Check(samples[i].Value.Kind() == d.Kind, "%s has kind %d, but is listed with %d", d.Name, samples[i].Value.Kind(), d.Kind)
		values[d.Name] = samples[i].Value
	}
	return values
}

var _ = cases.Add("metrics", func() {
	debug.SetGCPercent(250)
	debug.SetMemoryLimit(1 << 40)
	runtime.GOMAXPROCS(3)
	before := readAll()
	parkLabelled(100)
	sink = make([]byte, 1<<20)
	runtime.AddCleanup(new([64]byte), func(int) {}, 0)
	runtime.GC()
	runtime.GC()
	after := readAll()
	for ; after["/gc/cleanups/executed:cleanups"].Uint64() == 0; after = readAll() {
		time.Sleep(pause)
	}
	value := func(name string) uint64 { return after[name].Uint64() }
	growth := func(name string) uint64 { return value(name) - before[name].Uint64() }

	fmt.Println(value("/gc/gogc:percent"), value("/gc/gomemlimit:bytes"), value("/sched/gomaxprocs:threads"))
	fmt.Println(growth("/gc/cycles/forced:gc-cycles"), growth("/gc/cleanups/queued:cleanups"))
	fmt.Println(growth("/gc/heap/allocs:bytes") >= 1<<20, value("/gc/heap/live:bytes") >= 1<<20, value("/gc/scan/stack:bytes") > 0)
	fmt.Println(growth("/sched/goroutines-created:goroutines") >= 100, value("/sched/goroutines/waiting:goroutines") >= 100)
	fmt.Println(value("/gc/heap/allocs:objects")-value("/gc/heap/frees:objects") == value("/gc/heap/objects:objects"))

	var classes, pauses uint64
	for name := range after {
		if strings.HasPrefix(name, "/memory/classes/") && name != "/memory/classes/total:bytes" {
			cases.Check(value(name) < 1<<40, "%s is %d", name, value(name))
			classes += value(name)
		}
	}
	histogram := after["/sched/pauses/total/gc:seconds"].Float64Histogram()
	for _, count := range histogram.Counts {
		pauses += count
	}
	fmt.Println(classes == value("/memory/classes/total:bytes"), pauses >= value("/gc/cycles/total:gc-cycles"))
	fmt.Println(len(histogram.Buckets)-len(histogram.Counts), after["/cpu/classes/gc/total:cpu-seconds"].Float64() > 0)

	unknown := []metrics.Sample{{Name: "/gc/heap/nothing:bytes"}, {Name: "/godebug/non-default-behavior/nothing:events"}, {}}
	metrics.Read(unknown)
	fmt.Println(unknown[0].Value.Kind(), unknown[1].Value.Kind(), unknown[2].Value.Kind())
})

// Exporters take the names and boundaries as they find them, and dashboards rely on stock's.
var _ = cases.Add("metric-names-and-boundaries", func() {
	values := readAll()
	for _, d := range metrics.All() {
		if fmt.Print(d.Name); d.Kind == metrics.KindFloat64Histogram {
			histogram := values[d.Name].Float64Histogram()
			fmt.Print(len(histogram.Counts), histogram.Buckets)
		}
		fmt.Println()
	}
})

func countFrom(v metrics.Value, least float64) (n uint64) {
	histogram := v.Float64Histogram()
	for i, count := range histogram.Counts {
		if histogram.Buckets[i+1] > least {
			n += count
		}
	}
	return n
}

var _ = cases.Add("metrics-measure", func() {
	const hold = 2 * time.Millisecond
	runtime.GOMAXPROCS(1)
	runtime.GC()
	before := readAll()
	var mu sync.Mutex
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 16 {
				mu.Lock()
				time.Sleep(hold)
				mu.Unlock()
				for start := time.Now(); time.Since(start) < hold; {
				}
				runtime.Gosched()
				sink = make([]byte, 5000)
			}
		})
	}
	wg.Wait()
	runtime.ReadMemStats(new(runtime.MemStats))
	time.Sleep(20 * time.Millisecond)
	runtime.GC()
	runtime.GC()
	after := readAll()

	seconds := func(class string) float64 { return after["/cpu/classes/"+class+":cpu-seconds"].Float64() }
	parts := seconds("user") + seconds("idle") + seconds("gc/total") + seconds("scavenge/total")
	fmt.Println(seconds("user") > 0.1, seconds("idle") > 0.01, math.Abs(parts/seconds("total")-1) < 0.02)
	fmt.Println(after["/sync/mutex/wait/total:seconds"].Float64() > hold.Seconds())
	for _, c := range []struct {
		name  string
		least float64
		count uint64
	}{
		{"/sched/latencies:seconds", hold.Seconds() / 2, 1},
		{"/sched/pauses/stopping/gc:seconds", 0, 2}, {"/sched/pauses/total/gc:seconds", 0, 2},
		{"/sched/pauses/stopping/other:seconds", 0, 1}, {"/sched/pauses/total/other:seconds", 0, 1},
		{"/gc/heap/allocs-by-size:bytes", 5000, 64}, {"/gc/heap/frees-by-size:bytes", 5000, 60},
	} {
		fmt.Println(c.name, countFrom(after[c.name], c.least)-countFrom(before[c.name], c.least) >= c.count)
	}
	fmt.Println(countFrom(after["/gc/heap/allocs-by-size:bytes"], 0) == after["/gc/heap/allocs:objects"].Uint64())
})

var _ = cases.Case{Name: "godebug-metric", Env: []string{"GODEBUG=panicnil=1"}, Run: func() {
	cases.Try("nil", func() { panic(nil) })
	fmt.Println(readAll()["/godebug/non-default-behavior/panicnil:events"].Uint64())
}}.Add()
