// timandy/routine finds g's type by reflection, and keeps goroutine-local values in place of the profiler's labels.
package main

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/timandy/routine"
)

func main() {
	own, inherited := routine.NewThreadLocal[int](), routine.NewInheritableThreadLocal[string]()
	own.Set(-1)
	inherited.Set("from main")
	var wg sync.WaitGroup
	seen := make([]string, 8)
	for i := range seen {
		wg.Add(1)
		routine.Go(func() {
			defer wg.Done()
			before := own.Get()
			own.Set(i)
			runtime.GC()
			seen[i] = fmt.Sprint(before, own.Get(), " ", inherited.Get())
		})
	}
	wg.Wait()
	fmt.Printf("%d %d %q\n", routine.Goid(), own.Get(), seen)
}
