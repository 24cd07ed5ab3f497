// Finalizers, cleanups, weak pointers, interning, pinning and pools.

package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unique"
	"weak"

	"github.com/mote/mote/tests/internal/cases"
)

func receive[T any](c chan T) T {
	eventually("a value arrives", func() bool { return len(c) > 0 })
	return <-c
}

func (o *object) ID() int { return o.id }

var _ = cases.Add("finalizer-signatures", func() {
	ran := make(chan int, 1)
	for id, finalizer := range []any{
		func(o *object) { ran <- o.id },
		func(o any) { ran <- o.(*object).id },
		func(o interface{ ID() int }) { ran <- o.ID() },
		func(o *object) error { ran <- o.id; return nil },
		func(o *object) (large [300]string, f float64) { ran <- o.id; large[299] = "x"; return },
	} {
		runtime.SetFinalizer(newObject(id), finalizer)
		fmt.Println(receive(ran))
	}
	type named *[4]int
	runtime.SetFinalizer(&[4]int{10}, func(a named) { ran <- a[0] })
	fmt.Println(receive(ran))
})

var _ = cases.Add("finalizer-order", func() {
	ran := make(chan int, 3)
	var head *object
	for id := range 3 {
		o := newObject(id)
		o.next, head = head, o
		runtime.SetFinalizer(o, func(o *object) {
			if o.next != nil {
				o.next.check(id - 1)
			}
			ran <- o.id
		})
	}
	fmt.Println(receive(ran), receive(ran), receive(ran))
})

var _ = cases.Add("finalizer-resurrects", func() {
	back := make(chan *object, 1)
	o := newObject(1)
	o.next = newObject(2)
	watch := weak.Make(o)
	for range 3 {
		runtime.SetFinalizer(o, func(o *object) { back <- o })
		o = receive(back)
		collectAndReuse()
		o.next.check(2)
		fmt.Println(o.id, watch.Value() == nil, len(back))
	}
})

var _ = cases.Add("finalizer-removed-or-kept-alive", func() {
	ran := make(chan int, 3)
	note := func(o *object) { ran <- o.id }
	removed, kept := newObject(1), newObject(2)
	runtime.SetFinalizer(removed, note)
	runtime.SetFinalizer(removed, nil)
	runtime.SetFinalizer(kept, note)
	runtime.SetFinalizer(&anyObject, note)
	runtime.SetFinalizer(new(struct{}), func(*struct{}) {})
	runtime.SetFinalizer(newObject(3), note)
	fmt.Println(receive(ran))
	collectAndReuse()
	fmt.Println(len(ran))
	runtime.KeepAlive(kept)
	fmt.Println(receive(ran))
})

var _ = cases.Add("finalizer-removed-amid-collections", func() {
	var done atomic.Bool
	go func() {
		for range 300 {
			runtime.GC()
		}
		done.Store(true)
	}()
	for id := 0; !done.Load(); id++ {
		o := newObject(id)
		runtime.SetFinalizer(o, func(o *object) { cases.Check(false, "object %d was finalized", o.id) })
		runtime.SetFinalizer(o, nil) // the last use of o
		if id%1000 == 0 {
			runtime.Gosched()
		}
	}
	collectAndReuse()
	fmt.Println("ok")
})

var _ = cases.Add("finalizer-is-not-overtaken-for-ever", func() {
	var waiting atomic.Int32
	var makeAnotherDue func(*object)
	makeAnotherDue = func(*object) {
		if waiting.Load() > 0 {
			runtime.SetFinalizer(newObject(0), makeAnotherDue)
			runtime.GC()
		}
	}
	waiting.Store(2)
	for id := range 2 {
		runtime.SetFinalizer(newObject(id), func(*object) { waiting.Add(-1); makeAnotherDue(nil) })
	}
	eventually("both have run", func() bool { return waiting.Load() == 0 })
	fmt.Println("ok")
})

func stuckFinalizer(began chan bool) { began <- true; select {} }
func stuckCleanup(began chan bool)   { began <- true; select {} }

var _ = cases.Add("stuck-finalizer-shows-in-tracebacks", func() {
	began := make(chan bool, 2)
	runtime.SetFinalizer(newObject(1), func(*object) { stuckFinalizer(began) })
	runtime.AddCleanup(newObject(2), stuckCleanup, began)
	receive(began)
	receive(began)
	buffer := make([]byte, 64<<10)
	text := string(buffer[:runtime.Stack(buffer, true)])
	fmt.Println(strings.Contains(text, "main.stuckFinalizer"), strings.Contains(text, "main.stuckCleanup"))
})

var _ = cases.Add("finalizers-and-cleanups-in-bulk", func() {
	var ran atomic.Int64
	n := cases.Scale(20000)
	for id := range n {
		runtime.SetFinalizer(newObject(id), func(o *object) { o.check(id); ran.Add(1) })
		runtime.AddCleanup(newObject(id), func(o *object) { o.check(-id); ran.Add(1) }, newObject(-id))
	}
	eventually("all have run", func() bool { return ran.Load() == int64(2*n) })
	fmt.Println("ok")
})

var _ = cases.Add("finalizer-runs-while-main-waits", func() {
	ran := make(chan bool)
	runtime.SetFinalizer(newObject(1), func(*object) {
		runtime.GC()
		time.Sleep(time.Millisecond)
		ran <- true
	})
	runtime.GC()
	fmt.Println(<-ran)
})

func init() {
	for name, misuse := range map[string]func(){
		"not-a-pointer":  func() { runtime.SetFinalizer(1, func(int) {}) },
		"wrong-type":     func() { runtime.SetFinalizer(newObject(1), func(*int) {}) },
		"not-a-function": func() { runtime.SetFinalizer(newObject(1), 1) },
		"variadic":       func() { runtime.SetFinalizer(newObject(1), func(...*object) {}) },
		"no-parameter":   func() { runtime.SetFinalizer(newObject(1), func() {}) },
		"two-parameters": func() { runtime.SetFinalizer(newObject(1), func(_, _ *object) {}) },
		"lacks-method":   func() { runtime.SetFinalizer(newObject(1), func(error) {}) },
		"other-name": func() {
			type one *object
			type other *object
			runtime.SetFinalizer(one(newObject(1)), func(other) {})
		},
		"interior": func() { runtime.SetFinalizer(&newObject(1).next, func(**object) {}) },
		"twice": func() {
			o := newObject(1)
			runtime.SetFinalizer(o, (*object).ID)
			runtime.SetFinalizer(o, (*object).ID)
		},
		"panics": func() {
			runtime.SetFinalizer(newObject(1), func(*object) { panic("in a finalizer") })
			eventually("the program has crashed", func() bool { return false })
		},
	} {
		cases.Fatal("finalizer-"+name, misuse)
	}
}

var _ = cases.Add("cleanup", func() {
	ran := make(chan string, 4)
	note := func(name string) { ran <- name }
	o := newObject(1)
	o.next = o
	runtime.AddCleanup(o, note, "stopped").Stop()
	late := runtime.AddCleanup(o, note, "ran")
	runtime.AddCleanup(&o.mark[1], note, "ran")
	collectAndReuse()
	fmt.Println(len(ran))
	cases.Try("own argument", func() { runtime.AddCleanup(o, func(*object) {}, o) })
	cases.Try("nil", func() { runtime.AddCleanup((*object)(nil), note, "") })
	fmt.Println(receive(ran), receive(ran))
	late.Stop()
	runtime.Cleanup{}.Stop()

	o = newObject(2)
	runtime.AddCleanup(o, note, "cleanup")
	runtime.SetFinalizer(o, func(*object) { note("finalizer") })
	fmt.Println(receive(ran), receive(ran), len(ran))
})

var _ = cases.Add("forgotten-file-is-closed", func() {
	fd := int(cases.Must(os.Create("file")).Fd())
	eventually("the descriptor is closed", func() bool { return syscall.Fstat(fd, new(syscall.Stat_t)) != nil })
	fmt.Println("closed")
})

var _ = cases.Add("weak", func() {
	o := newObject(1)
	whole, again, field := weak.Make(o), weak.Make(o), weak.Make(&o.mark[1])
	global := weak.Make(&anyObject)
	collectAndReuse()
	fmt.Println(whole == again, whole == weak.Make(o), field == weak.Make(&o.mark[0]), *field.Value(), whole.Value() == o)
	expectFreed(whole)
	fmt.Println(whole == again, field.Value(), global.Value() == &anyObject, weak.Make[int](nil).Value())
	for range cases.Scale(5000) {
		cases.Check(weak.Make(newObject(2)) != whole, "a new object got a dead object's handle")
	}
})

var _ = cases.Add("unique", func() {
	kept := unique.Make(fmt.Sprint("key", 1))
	o := newObject(1)
	watch := weak.Make(o)
	fmt.Println(unique.Make(o) == unique.Make(o))
	expectFreed(watch)
	fmt.Println(kept == unique.Make("key1"), kept == unique.Make("key2"), kept.Value())
})

var _ = cases.Add("pinner", func() {
	var pinner runtime.Pinner
	o := newObject(1)
	watch := weak.Make(o)
	pinner.Pin(o)
	pinner.Pin(&o.mark)
	pinner.Pin(&anyObject)
	collectAndReuse()
	watch.Value().check(1)
	pinner.Unpin()
	expectFreed(watch)
	cases.Try("not a pointer", func() { pinner.Pin(1) })
	pinner.Unpin()
})

var _ = cases.Add("pool-is-cleared", func() {
	pool := sync.Pool{New: func() any { return newObject(0) }}
	o := newObject(1)
	watch := weak.Make(o)
	pool.Put(o)
	expectFreed(watch)
	fmt.Println(pool.Get().(*object).id)
})

// A request may be served by a collection that an allocator begins, but not by one that began before it.
var _ = cases.Add("request-among-allocators", func() {
	debug.SetGCPercent(1)
	var stop atomic.Bool
	defer stop.Store(true)
	for range 3 {
		go func() {
			var last atomic.Pointer[[30_000]byte]
			for !stop.Load() {
				last.Store(new([30_000]byte))
				runtime.Gosched()
			}
		}()
	}
	for i := range 40 {
		dropped := weak.Make(newObject(i))
		[]func(){runtime.GC, debug.FreeOSMemory}[i%2]()
		cases.Check(dropped.Value() == nil, "request %d returned before its collection", i)
	}
	fmt.Println("ok")
})
