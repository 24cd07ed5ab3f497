// A random program that checks itself.
//
//	stress SEED DURATION
//
// It runs in epochs. In each, the seed picks how many workers there are and which actions each takes, nested
// inside one another. Between epochs nothing is under way, so every count must balance and memory must be back.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

// An epoch is what its workers share.
type epoch struct {
	shelf   [64]atomic.Pointer[node]
	mailbox chan *node
	owed    atomic.Int64 // finalizers, cleanups and timers that have yet to run

	mu          sync.RWMutex
	left, right int // their sum is 0 whenever mu is free
}

var (
	signals     = make(chan os.Signal, 1)
	signalsTurn sync.Mutex // signals of one kind merge, so one is in flight at a time
)

func main() {
	if len(os.Args) == 2 { // a child process
		fmt.Print(os.Args[1])
		return
	}
	cases.Check(len(os.Args) == 3, "usage: stress SEED DURATION")
	seed, duration := cases.Must(strconv.ParseUint(os.Args[1], 10, 64)), cases.Must(time.ParseDuration(os.Args[2]))
	signal.Notify(signals, syscall.SIGUSR1)

	var watch leakWatch
	for start := time.Now(); watch.epochs == 0 || time.Since(start) < duration; {
		runEpoch(rand.New(rand.NewPCG(seed, uint64(watch.epochs))))
		watch.check(time.Since(start) < duration/4)
	}
	fmt.Printf("%d epochs, %d actions", watch.epochs, actionsTaken.Load())
}

func runEpoch(random *rand.Rand) {
	goroutines := runtime.NumGoroutine()
	e := &epoch{mailbox: make(chan *node, random.IntN(4))}
	// Leaving actions out makes the rest meet more often.
	menu := []action{allocate}
	for _, a := range actions {
		if random.IntN(3) > 0 {
			menu = append(menu, a)
		}
	}
	var wg sync.WaitGroup
	for range 1 + random.IntN(12) {
		w := &worker{epoch: e, menu: menu, random: rand.New(rand.NewPCG(random.Uint64(), 0))}
		wg.Go(func() {
			for range cases.Scale(100) {
				w.act()
			}
		})
	}
	wg.Wait()
	for round := 0; e.owed.Load() != 0 || runtime.NumGoroutine() > goroutines; round++ {
		cases.Check(round < 5000, "%d calls are owed, and %d goroutines of %d remain", e.owed.Load(), runtime.NumGoroutine(), goroutines)
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}

// A leakWatch learns how much memory the program needs, and later requires that it stays near that.
type leakWatch struct {
	epochs       int
	live, mapped uint64
}

func (w *leakWatch) check(learning bool) {
	const megabyte = 1 << 20
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	if w.epochs++; learning || w.epochs == 1 {
		w.live, w.mapped = max(w.live, stats.HeapAlloc), max(w.mapped, stats.Sys)
	}
	cases.Check(stats.HeapAlloc < w.live+2*megabyte, "the live heap grew from %d to %d bytes", w.live, stats.HeapAlloc)
	cases.Check(stats.Sys < 2*w.mapped+128*megabyte, "mapped memory grew from %d to %d bytes", w.mapped, stats.Sys)
}
