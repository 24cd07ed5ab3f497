// Package sync, coroutines, and the ways in which concurrent programs die.

package main

import (
	"fmt"
	"iter"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"github.com/mote/mote/tests/internal/cases"
)

var _ = cases.Add("mutex", func() {
	var locks [300]struct {
		sync.Mutex
		count int
	}
	n := cases.Scale(6000)
	together(8, func(id int) {
		for i := range n {
			lock := &locks[i%len(locks)*(id%2)]
			lock.Lock()
			before := lock.count
			if i%16 == 0 {
				runtime.Gosched()
			}
			lock.count = before + 1
			lock.Unlock()
		}
	})
	total := 0
	for i := range locks {
		total += locks[i].count
	}
	fmt.Println(total == 8*n)
})

var _ = cases.Add("mutex-starves-nobody", func() {
	var mu sync.Mutex
	var served atomic.Bool
	together(2, func(id int) {
		for i := 0; !served.Load(); i++ {
			mu.Lock()
			if id == 0 {
				time.Sleep(100 * time.Microsecond)
			}
			served.Store(served.Load() || id == 1 && i == 10)
			mu.Unlock()
			if id == 1 {
				time.Sleep(100 * time.Microsecond)
			}
		}
	})
	fmt.Println("served")
})

var _ = cases.Add("rwmutex", func() {
	var mu sync.RWMutex
	var a, b int
	together(6, func(id int) {
		for range cases.Scale(2000) {
			if id < 2 {
				mu.Lock()
				a++
				runtime.Gosched()
				b++
				mu.Unlock()
				continue
			}
			mu.RLock()
			cases.Check(a == b, "read in the middle of a write")
			mu.RUnlock()
		}
	})
	fmt.Println(a == 2*cases.Scale(2000))
})

var _ = cases.Add("cond", func() {
	cond, woken := sync.NewCond(new(sync.Mutex)), make(chan int, 6)
	cond.Signal()
	for id := range 6 {
		park("sync.Cond.Wait", func() {
			cond.L.Lock()
			cond.Wait()
			cond.L.Unlock()
			woken <- id
		})
	}
	for range 3 {
		cond.Signal()
		fmt.Println(<-woken)
	}
	cond.Broadcast()
	fmt.Println(<-woken + <-woken + <-woken)

	turn := 0
	together(4, func(id int) {
		cond.L.Lock()
		defer cond.L.Unlock()
		for range cases.Scale(1000) {
			for turn%4 != id {
				cond.Wait()
			}
			turn++
			cond.Broadcast()
		}
	})
})

// An unlockHook is a Locker whose Unlock runs between a waiter's joining the queue and its parking.
type unlockHook func()

func (unlockHook) Lock()     {}
func (h unlockHook) Unlock() { h() }

var _ = cases.Add("cond-unlock-does-anything", func() {
	var outer, inner sync.Cond
	inner.L = unlockHook(inner.Signal)
	for _, unlock := range []unlockHook{
		outer.Signal,
		outer.Broadcast,
		func() { time.Sleep(time.Millisecond); outer.Signal() },
		func() { inner.Wait(); inner.Wait(); outer.Broadcast() },
		func() {
			cases.Try("abandoned", sync.NewCond(unlockHook(func() { panic("in Unlock") })).Wait)
			inner.Wait()
			outer.Signal()
		},
	} {
		outer.L = unlock
		outer.Wait()
		outer.Wait()
		fmt.Println("woken twice")
	}

	// A signal belongs to the earliest waiter, though a later one parks first.
	proceed, woken := make(chan int), make(chan string)
	outer.L = unlockHook(func() { <-proceed })
	park("chan receive", func() { outer.Wait(); woken <- "early" })
	outer.L = unlockHook(func() {})
	park("sync.Cond.Wait", func() { outer.Wait(); woken <- "late" })
	outer.Signal()
	close(proceed)
	fmt.Println(<-woken)
	outer.Broadcast()
	fmt.Println(<-woken)
})

var _ = cases.Add("once-pool-map", func() {
	var calls atomic.Int32
	var table sync.Map
	var latest atomic.Value
	once := sync.OnceValue(func() int32 { time.Sleep(time.Millisecond); return calls.Add(1) })
	pool := sync.Pool{New: func() any { return new(atomic.Bool) }}
	together(8, func(id int) {
		for i := range cases.Scale(3000) {
			inUse := pool.Get().(*atomic.Bool)
			cases.Check(!inUse.Swap(true), "the pool gave one item out twice")
			table.Store(i%10, once())
			latest.Store(fmt.Sprint(id))
			inUse.Store(false)
			pool.Put(inUse)
		}
	})
	fmt.Println(table.Load(9))
})

var _ = cases.Add("pull-moves-between-goroutines", func() {
	next, stop := iter.Pull(func(yield func(int) bool) {
		for i := 0; yield(i); i++ {
			if i%50 == 0 {
				time.Sleep(10 * time.Microsecond)
			}
		}
	})
	defer stop()
	var mu sync.Mutex
	var seen []int
	together(4, func(int) {
		for range 200 {
			mu.Lock()
			v, _ := next()
			seen = append(seen, v)
			mu.Unlock()
		}
	})
	fmt.Println(len(seen), slices.IsSorted(seen))
})

func init() {
	for _, wait := range []struct {
		name  string
		block func()
	}{
		{"receive", func() { <-make(chan int) }},
		{"send", func() { make(chan int) <- 1 }},
		{"nil-receive", func() { <-chan int(nil) }},
		{"nil-send", func() { chan int(nil) <- 1 }},
		{"empty-select", func() { select {} }},
		{"select", func() {
			select {
			case <-make(chan int):
			case make(chan int) <- 1:
			}
		}},
		{"mutex", func() { mu := new(sync.Mutex); mu.Lock(); mu.Lock() }},
		{"read-lock", func() { mu := new(sync.RWMutex); mu.Lock(); mu.RLock() }},
		{"write-lock", func() { mu := new(sync.RWMutex); mu.RLock(); mu.Lock() }},
		{"waitgroup", func() { wg := new(sync.WaitGroup); wg.Add(1); wg.Wait() }},
		{"locked-thread", func() { runtime.LockOSThread(); select {} }},
		{"after-sleep", func() { time.Sleep(time.Millisecond); select {} }},
		{"after-goroutines", func() { together(20, func(int) { time.Sleep(time.Millisecond) }); select {} }},
		{"stopped-timer", func() { timer := time.NewTimer(time.Hour); timer.Stop(); <-timer.C }},
		{"unread-ticker", func() { time.NewTicker(time.Millisecond); select {} }},
	} {
		cases.Crash("deadlock-"+wait.name, wait.block)
	}
}

var _ = cases.Crash("deadlock-lists-goroutines", func() {
	a, b := make(chan int), make(chan int)
	go func() { a <- <-b }()
	go func() { make(chan int) <- 1 }()
	b <- <-a
})

var _ = cases.Fatal("main-exits-first", func() {
	go func() {
		time.Sleep(time.Millisecond)
		fmt.Println("the others go on")
	}()
	runtime.Goexit()
})

var _ = cases.Add("main-returns-while-others-run", func() {
	for range 4 {
		go spin(new(atomic.Bool))
	}
	fmt.Println("bye")
})

// The first write stops half-way, at a fault in comparing keys, and the second comes while it stands there.
var _ = cases.Hidden("concurrent-map-writes", func() {
	page := cases.Must(syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON))
	m := map[string]int{unsafe.String(&page[0], copy(page, "key")): 1}
	cases.Do(syscall.Mprotect(page, syscall.PROT_NONE))
	debug.SetPanicOnFault(true)
	defer together(1, func(int) {
		defer func() { fmt.Println("must not be recoverable:", recover()) }()
		m["other"] = 3
	})
	m["key"] = 2
})
