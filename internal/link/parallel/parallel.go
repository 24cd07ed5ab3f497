// Package parallel spreads the linker's loops over all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for 0 to n-1, in no order. If calls panic, so does Each, with the value of the first of them.
func Each(n int, work func(i int)) {
	var next atomic.Int64
	failures := make([]any, n)
	call := func(i int) {
		defer func() { failures[i] = recover() }()
		work(i)
	}
	takeTurns := func() {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			call(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(takeTurns)
	}
	takeTurns()
	helpers.Wait()
	for _, failure := range failures {
		if failure != nil {
			panic(failure)
		}
	}
}

// Do runs jobs that do not depend on one another.
func Do(jobs ...func()) { Each(len(jobs), func(i int) { jobs[i]() }) }

// batchSize is large enough to repay a batch's own buffers, and small enough to share out a small program.
const batchSize = 128

// Batches cuts items into runs, and returns what work makes of each, in order.
// The runs do not depend on the number of cores, so neither do the results.
func Batches[T, R any](items []T, work func(batch []T) R) []R {
	results := make([]R, (len(items)+batchSize-1)/batchSize)
	Each(len(results), func(i int) { results[i] = work(items[i*batchSize : min((i+1)*batchSize, len(items))]) })
	return results
}

// All calls work for each item, in no order.
func All[T any](items []T, work func(T)) {
	Batches(items, func(batch []T) (nothing struct{}) {
		for _, item := range batch {
			work(item)
		}
		return nothing
	})
}
