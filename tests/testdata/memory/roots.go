// Precision: every real pointer keeps its target alive, and nothing else does.

package main

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/mote/mote/tests/internal/cases"
)

// A holder keeps the only pointer to an object while it calls pause, and then returns that pointer.
type holder func(o *object, pause func()) *object

func addHolder(name string, hold holder) {
	cases.Add("kept-by-"+name, func() {
		var watch weak.Pointer[object]
		fresh := func() *object {
			o := newObject(7)
			watch = weak.Make(o)
			return o
		}
		hold(fresh(), func() {
			collectAndReuse()
			cases.Check(watch.Value() != nil, "the object was freed while held")
		}).check(7)
		fmt.Println("ok")
	})
}

var (
	bssRoot  *object
	dataRoot = struct {
		numbers [100]int
		o       *object
	}{numbers: [100]int{1}}
	hugeRoot [40000]struct {
		number int
		o      *object
	}
)

// inSlot holds an object in the place that slot allocates.
func inSlot(slot func() **object) holder {
	return func(o *object, pause func()) *object {
		place := slot()
		*place = o
		pause()
		return *place
	}
}

type scattered struct {
	before [3]uintptr
	o      *object
	after  [2]uintptr
}

func lastOf[T any](n int, field func(*T) **object) holder {
	return inSlot(func() **object { return field(&make([]T, n)[n-1]) })
}

func lastOfReflected(length int) holder {
	return inSlot(func() **object {
		element := reflect.StructOf([]reflect.StructField{
			{Name: "N", Type: reflect.TypeFor[[5]int]()},
			{Name: "O", Type: reflect.TypeFor[*object]()},
		})
		return reflect.New(reflect.ArrayOf(length, element)).Elem().Index(length - 1).Field(1).Addr().Interface().(**object)
	})
}

func init() {
	for _, global := range []struct {
		name  string
		place **object
	}{{"bss", &bssRoot}, {"data", &dataRoot.o}, {"huge-global", &hugeRoot[len(hugeRoot)-1].o}} {
		addHolder(global.name, inSlot(func() **object { return global.place }))
	}
	for _, n := range []int{1, 3, 11, 100, 700, 50000} {
		addHolder(fmt.Sprint("slice-of-", n), lastOf(n, func(s *scattered) **object { return &s.o }))
		addHolder(fmt.Sprint("reflected-array-of-", n), lastOfReflected(n))
	}
	addHolder("on-demand-mask", lastOf(2, func(a *[20000]scattered) **object { return &a[19999].o }))

	addHolder("interior-pointer", func(o *object, pause func()) *object {
		last := unsafe.Add(unsafe.Pointer(o), unsafe.Sizeof(*o)-1)
		pause()
		return (*object)(unsafe.Add(last, 1-int(unsafe.Sizeof(*o))))
	})
	addHolder("closure", func(o *object, pause func()) *object {
		sink = func() *object { return o }
		get := sink.(func() *object)
		pause()
		return get()
	})
	addHolder("interface", func(o *object, pause func()) *object {
		sink = scattered{o: o}
		boxed := sink
		pause()
		return boxed.(scattered).o
	})
	addHolder("map-key", func(o *object, pause func()) *object {
		m := map[*object]bool{o: true}
		for range 100 {
			m[newObject(0)] = false
		}
		pause()
		for key, wanted := range m {
			if wanted {
				return key
			}
		}
		return nil
	})
	addHolder("channel-buffer", func(o *object, pause func()) *object {
		c := make(chan scattered, 3)
		c <- scattered{o: o}
		pause()
		return (<-c).o
	})
	addHolder("parked-sender", func(o *object, pause func()) *object {
		c := make(chan scattered)
		go func() { c <- scattered{o: o} }()
		runtime.Gosched()
		pause()
		return (<-c).o
	})
	addHolder("parked-select", func(o *object, pause func()) *object {
		c := make(chan *object)
		go func() {
			select {
			case c <- o:
			case <-make(chan int):
			}
		}()
		runtime.Gosched()
		pause()
		return <-c
	})
	addHolder("stack-object", func(o *object, pause func()) *object {
		inner := scattered{o: o}
		outer := [2]*scattered{1: &inner}
		return throughPointer(&outer, pause)
	})
	addHolder("open-coded-defer", func(o *object, pause func()) (result *object) {
		defer func(o *object) { result = o }(o)
		pause()
		return nil
	})
	addHolder("defer-records", func(o *object, pause func()) (result *object) {
		defer func() { result = result.next }()
		for range 2 {
			defer func(box *object) { result = box }(&object{next: o})
		}
		pause()
		return nil
	})
	addHolder("defer-of-a-faulting-frame", func(o *object, pause func()) (result *object) {
		defer func(o *object) { recover(); result = o }(o)
		defer pause()
		return bssRoot.next
	})
	addHolder("panic-value", func(o *object, pause func()) (result *object) {
		defer func() { result = recover().(*object) }()
		defer pause()
		panic(o)
	})
	addHolder("registers-of-a-spinning-goroutine", func(o *object, pause func()) *object {
		var stop atomic.Bool
		back := make(chan *object)
		go func(o *object) {
			for !stop.Load() {
			}
			back <- o
		}(o)
		runtime.Gosched()
		pause()
		stop.Store(true)
		return <-back
	})
}

//go:noinline
func throughPointer(outer *[2]*scattered, pause func()) *object {
	pause()
	return outer[1].o
}

//go:noinline
func watchedAddress() (weak.Pointer[object], uintptr) {
	o := newObject(1)
	return weak.Make(o), uintptr(unsafe.Pointer(o))
}

func expectFreed(watch weak.Pointer[object]) {
	eventually("the object is freed", func() bool { return watch.Value() == nil })
	fmt.Println("freed")
}

var globalNumbers scattered

var _ = cases.Add("integers-keep-nothing", func() {
	watch, address := watchedAddress()
	lookalike := scattered{[3]uintptr{address, address, address}, newObject(2), [2]uintptr{address, address}}
	globalNumbers = lookalike
	small, large, plain := []scattered{lookalike}, make([]scattered, 5000), []uintptr{address}
	large[4999] = lookalike
	buffered := make(chan scattered, 1)
	buffered <- lookalike
	sink = []any{small, large, plain, buffered, map[uintptr]scattered{address: lookalike}}
	throughPointer(&[2]*scattered{1: &lookalike}, func() { expectFreed(watch) })
})

var _ = cases.Add("dead-variables-keep-nothing", func() {
	o := newObject(1)
	watch := weak.Make(o)
	dead := scattered{o: o}
	throughPointer(&[2]*scattered{1: &dead}, collectAndReuse).check(1)
	expectFreed(watch)
})

var _ = cases.Add("finished-work-keeps-nothing", func() {
	c, m := make(chan *object, 1), map[int]*object{}
	var wg sync.WaitGroup
	for _, use := range []func(*object){
		func(o *object) { c <- o; <-c },
		func(o *object) { m[1] = o; delete(m, 1) },
		func(o *object) { wg.Go(func() { o.check(1) }); wg.Wait() },
		func(o *object) { defer func() { recover() }(); panic(o) },
		func(o *object) { o.next = &object{next: o} },
		func(o *object) {
			for range 2 {
				defer o.check(1)
			}
		},
	} {
		o := newObject(1)
		watch := weak.Make(o)
		use(o)
		expectFreed(watch)
	}
	runtime.KeepAlive([]any{c, m})
})

var _ = cases.Add("empty-slice-at-the-end-keeps-no-neighbour", func() {
	var ends [][]byte
	for size := 8; size < 200_000; size *= 2 {
		whole := make([]byte, size)
		ends = append(ends, whole[size:], whole[size-1:])
		whole[size-1] = 9
	}
	collectAndReuse()
	for i := 1; i < len(ends); i += 2 {
		fmt.Print(ends[i], len(ends[i-1]))
	}
})

var _ = cases.Add("fresh-memory-is-zero", func() {
	for round := range 3 {
		for size := 1; size < 3*megabyte; size += 1 + size/7 {
			bytes, pointers := make([]byte, size), make([]*object, size/8+1)
			for i := range bytes {
				if bytes[i] != 0 || pointers[i/8] != nil && i%8 == 0 {
					cases.Check(false, "round %d, size %d: dirty at %d", round, size, i)
				}
				bytes[i], pointers[i/8] = 0xff, &anyObject
			}
			sink = []any{bytes, pointers}
		}
		runtime.GC()
	}
	fmt.Println("ok")
})

var anyObject object

var _ = cases.Add("long-list", func() {
	var head *object
	n := cases.Scale(1_500_000)
	for id := range n {
		o := newObject(id)
		o.next, head = head, o
	}
	collectAndReuse()
	for ; head != nil; head = head.next {
		n--
		head.check(n)
	}
	fmt.Println(n)
})

// The live heap is large enough for marking to go parallel, and the workers share objects.
var _ = cases.Add("shared-graph", func() {
	table := make([]atomic.Pointer[object], cases.Scale(400_000))
	var wg sync.WaitGroup
	for worker := range uint64(4) {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(worker, 0))
			for range len(table) {
				i := random.IntN(len(table))
				o := newObject(i)
				o.next = newObject(-i)
				if old := table[i].Swap(o); old != nil {
					old.check(i)
					old.next.check(-i)
				}
			}
		})
	}
	wg.Wait()
	fmt.Println("ok")
})
