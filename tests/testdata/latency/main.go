// Latency measures how late a 1 ms ticker is beside 200 MB/s of allocation. Every missed tick counts as late.
package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"
	"time"
)

var sink []byte

func allocate(start time.Time) {
	for kilobytes := 0; ; time.Sleep(time.Millisecond) {
		for ; kilobytes < int(time.Since(start).Seconds()*200*1024); kilobytes++ {
			sink = make([]byte, 1024)
		}
	}
}

func stops() *metrics.Float64Histogram {
	sample := []metrics.Sample{{Name: "/sched/pauses/total/gc:seconds"}}
	metrics.Read(sample)
	return sample[0].Value.Float64Histogram()
}

func main() {
	runtime.GC()
	before, start := stops(), time.Now()
	span := max(6*time.Second, time.Duration(setting("CACHE_MB"))*7*time.Millisecond) // at least one collection
	go allocate(start)
	var late []float64
	for due := start; due.Sub(start) < span; due = due.Add(time.Millisecond) {
		time.Sleep(time.Until(due))
		late = append(late, time.Since(due).Seconds())
	}

	longest, after := math.NaN(), stops()
	for i, count := range after.Counts {
		if count > before.Counts[i] {
			longest = after.Buckets[i+1]
		}
	}
	slices.Sort(late)
	fmt.Fprintln(os.Stderr, longest*1000, "ms that no stop of the world exceeds")
	fmt.Fprintln(os.Stderr, late[len(late)*99/100]*1000, "ms late at the 99th percentile")
	fmt.Fprintln(os.Stderr, late[len(late)*999/1000]*1000, "ms late at the 99.9th percentile")
	fmt.Println(len(cache))
}
