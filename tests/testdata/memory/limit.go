// Memory that has to level off: under a limit, and after bursts. Only mote promises these bounds.

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

func touchGarbage(megabytes, size int) {
	for range megabytes * megabyte / size {
		garbage := make([]byte, size)
		for i := 0; i < size; i += 4096 {
			garbage[i] = 1
		}
		sink = &garbage[0]
	}
}

// parkMany starts goroutines that use so many kilobytes of stack and wait, and returns the function that ends them.
func parkMany(count, kilobytes int) (end func()) {
	var arrived, ended sync.WaitGroup
	gate := make(chan bool)
	var descend func(int) byte
	descend = func(depth int) byte {
		var frame [1000]byte
		if frame[depth] = 1; depth == 0 {
			arrived.Done()
			<-gate
			return 0
		}
		return descend(depth-1) + frame[depth/2]
	}
	arrived.Add(count)
	for range count {
		ended.Go(func() { descend(kilobytes) })
	}
	arrived.Wait()
	return func() { close(gate); ended.Wait() }
}

var limitedLoads = map[string]func(){
	"fragments": func() {
		cache := make([]*[128]byte, 60*megabyte/128)
		for i := range cache {
			cache[i] = &[128]byte{1}
		}
		for i := range cache {
			if i%20 != 0 {
				cache[i] = nil
			}
		}
		touchGarbage(200, 1024)
		runtime.KeepAlive(cache)
	},
	"gaps": func() {
		pages := make([][]byte, 80*megabyte/4096)
		for i := range pages {
			pages[i] = make([]byte, 4096)
			pages[i][0] = 1
		}
		for i := range pages {
			if i%3 != 0 {
				pages[i] = nil
			}
		}
		touchGarbage(200, 200_000)
		runtime.KeepAlive(pages)
	},
	"stacks-after-garbage": func() {
		touchGarbage(80, 4096)
		defer parkMany(1000, 50)()
		touchGarbage(200, 4096)
	},
	"garbage-after-stacks": func() {
		parkMany(15_000, 1)()
		touchGarbage(200, megabyte)
	},
}

var _ = cases.Hidden("stay-within-the-limit", func() {
	const limit = 100
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(limit * megabyte)
	limitedLoads[os.Args[2]]()
	cases.Check(statusMegabytes("VmHWM") <= limit*105/100, "%d MB were resident", statusMegabytes("VmHWM"))
})

var _ = cases.Hidden("exceed-the-limit", func() {
	defer parkMany(20_000, 0)()
	debug.SetMemoryLimit(10 * megabyte)
	runtime.GC()
	before, start := stats(), time.Now()
	touchGarbage(100, 128)
	after := stats()
	// The last pause has not been made up for yet.
	paused := time.Duration(after.PauseTotalNs - before.PauseTotalNs - after.PauseNs[(after.NumGC+255)%256])
	cases.Check(paused <= time.Since(start)/2, "collections took %v of %v", paused, time.Since(start))
})

var _ = cases.Hidden("finalized-objects-set-no-pace", func() {
	live := make([]byte, 16*megabyte)
	var pending sync.WaitGroup
	for range 20 {
		for range 500 {
			pending.Add(1)
			runtime.SetFinalizer(new([16 << 10]byte), func(*[16 << 10]byte) { pending.Done() })
		}
		runtime.GC()
		cases.Check(stats().NextGC < 36*megabyte, "the goal is %d", stats().NextGC)
		pending.Wait()
	}
	runtime.KeepAlive(live)
})

var _ = cases.Hidden("bursts-leave-nothing", func() {
	var pending sync.WaitGroup
	objects := make([]*object, 200_000)
	for i := range objects {
		objects[i] = newObject(i)
		pending.Add(1)
		runtime.AddCleanup(objects[i], (*sync.WaitGroup).Done, &pending)
	}
	clear(objects)
	runtime.GC()
	pending.Wait()
	parkMany(20_000, 3)()
	eventually("the tables have shrunk and the stacks are back", func() bool {
		return stats().HeapAlloc < megabyte && stats().StackSys < 8*megabyte
	})
})

var _ = cases.Hidden("ended-threads-leave-nothing", func() {
	const count = 300
	before := statusMegabytes("VmData")
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), 4)) // idle threads stay, as many as there have been searchers
	for range 10 {
		var locked, ended sync.WaitGroup
		locked.Add(count)
		for range count {
			ended.Go(func() { runtime.LockOSThread(); locked.Done(); locked.Wait() })
		}
		ended.Wait()
	}
	eventually("the threads' stacks are back", func() bool {
		var ended sync.WaitGroup
		ended.Go(runtime.LockOSThread)
		ended.Wait()
		return statusMegabytes("VmData") < before+20
	})
})

var _ = cases.Hidden("quiet-server-is-not-paused", func() {
	live := make([]byte, 128*megabyte)
	debug.FreeOSMemory()
	all, _ := collectionsWhileQuiet(func() {})
	cases.Check(all == 0, "%d collections for a request far smaller than the heap", all)
	runtime.KeepAlive(live)
})
