// Goroutines: channels, select, sync, timers, preemption and threads.
package main

import (
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

func main() { cases.Main() }

// together runs n copies of work at once and waits for them.
func together(n int, work func(id int)) {
	var wg sync.WaitGroup
	for id := range n {
		wg.Go(func() { work(id) })
	}
	wg.Wait()
}

// until polls. If done never holds, the suite's time limit ends the case.
func until(done func() bool) {
	for !done() {
		time.Sleep(200 * time.Microsecond)
	}
}

func allStacks() string {
	buffer := make([]byte, 1<<17)
	return string(buffer[:runtime.Stack(buffer, true)])
}

// park starts block in a goroutine and returns once that goroutine waits in the given state.
func park(state string, block func()) {
	count := func() int { return strings.Count(allStacks(), "["+state+"]:") }
	before := count()
	go block()
	until(func() bool { return count() > before })
}
