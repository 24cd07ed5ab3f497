// Defer, panic, recover and Goexit, in the corners where their rules meet.

package main

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/mote/mote/tests/internal/cases"
)

// inGoroutine runs f to its end, which may be Goexit.
func inGoroutine(f func()) {
	done := make(chan bool)
	go func() {
		defer close(done)
		f()
	}()
	<-done
}

func report() { fmt.Println("recovered:", recover()) }

// The compiler keeps a function's defers in its frame's bits, in stack records or on the heap.
var deferForms = []func(body func()){
	func(body func()) {
		defer fmt.Println("open-coded 1")
		if hide(false) {
			defer fmt.Println("skipped")
		}
		defer fmt.Println("open-coded 2")
		body()
	},
	func(body func()) {
		defer fmt.Println("on the stack")
		for i := range hide(3) {
			defer fmt.Println("on the heap", i)
		}
		defer fmt.Println("on the stack again")
		body()
	},
}

func throughEveryForm(body func()) {
	deferForms[0](func() { deferForms[1](func() { deferForms[0](body) }) })
}

var _ = cases.Add("defer-forms", func() {
	throughEveryForm(func() {})
	cases.Try("panic", func() { throughEveryForm(func() { panic("boom") }) })
	inGoroutine(func() { throughEveryForm(runtime.Goexit) })
})

var _ = cases.Add("defer-results", func() {
	named := func() (n int, err error) {
		defer func() { n *= 2 }()
		defer func() { err = fmt.Errorf("wrapped %v", recover()) }()
		n = 21
		panic("boom")
	}
	unnamed := func() (int, string, float64) {
		defer report()
		panic("zero results")
	}
	fmt.Println(named())
	fmt.Println(unnamed())
})

var _ = cases.Add("defer-nil-func", func() {
	cases.Try("at return", func() {
		defer hide[func()](nil)()
		fmt.Println("the body runs")
	})
	cases.Try("while panicking", func() {
		defer hide[func()](nil)()
		panic("replaced")
	})
})

var _ = cases.Add("defer-many", func() {
	sum := 0
	func() {
		defer report()
		for i := range 5000 {
			defer func() { sum += i }()
		}
		panic("unwind")
	}()
	fmt.Println(sum)
})

var _ = cases.Add("defer-builtins", func() {
	c, m, s := make(chan int), map[int]int{1: 1}, make([]byte, 3)
	cases.Try("deferred panic", func() {
		defer panic("deferred")
		defer close(c)
		defer delete(m, 1)
		defer copy(s, "abc")
	})
	_, open := <-c
	fmt.Println(open, m, s)
})

type (
	valueRecoverer   struct{ padding [40]int }
	pointerRecoverer struct{}
	recoverer        interface{ Recover() }
)

func (valueRecoverer) Recover()    { fmt.Println("value method:", recover()) }
func (*pointerRecoverer) Recover() { fmt.Println("pointer method:", recover()) }
func genericRecover[T any](tag T)  { fmt.Println("generic", tag, recover()) }

var _ = cases.Add("recover-through-wrappers", func() {
	for _, r := range []recoverer{
		valueRecoverer{}, &valueRecoverer{}, &pointerRecoverer{},
		struct{ *pointerRecoverer }{}, struct{ recoverer }{struct{ recoverer }{valueRecoverer{}}},
	} {
		cases.Try("interface", func() { defer r.Recover(); panic(1) })
		cases.Try("method value", func() { defer hide(r.Recover)(); panic(2) })
		cases.Try("method expression", func() { defer hide(recoverer.Recover)(r); panic(3) })
	}
	cases.Try("generic", func() { defer genericRecover("direct"); panic(4) })
	cases.Try("generic value", func() { defer hide(genericRecover[int])(5); panic(5) })
})

var _ = cases.Add("recover-through-reflect", func() {
	made := reflect.MakeFunc(reflect.TypeFor[func()](), func([]reflect.Value) []reflect.Value {
		fmt.Println("made function:", recover())
		return nil
	}).Interface().(func())
	cases.Try("MakeFunc", func() { defer made(); panic(1) })
	method := reflect.ValueOf(valueRecoverer{}).MethodByName("Recover").Interface().(func())
	cases.Try("method value", func() { defer method(); panic(2) })
})

var _ = cases.Add("recover-in-the-wrong-place", func() {
	report()
	cases.Try("one call too deep", func() { defer func() { report() }(); panic(1) })
	cases.Try("deferred itself", func() { defer recover(); panic(2) })
	cases.Try("deferred by a deferred call", func() { defer func() { defer recover() }(); panic(3) })
	cases.Try("in a nested defer", func() { defer func() { defer report() }(); panic(4) })
	cases.Try("twice", func() { defer func() { fmt.Println(recover(), recover()) }(); panic(5) })
	cases.Try("in another goroutine", func() { defer inGoroutine(report); panic(6) })
})

var _ = cases.Add("panic-nested", func() {
	cases.Try("the newer replaces the older", func() { defer panic("newer"); panic("older") })
	cases.Try("the older survives an inner recovery", func() {
		defer func() {
			defer report()
			panic("inner")
		}()
		panic("outer")
	})
	cases.Try("one recovery ends both", func() {
		defer report()
		defer report()
		defer func() { panic("second") }()
		panic("first")
	})
	cases.Try("recovered after an inner panic came and went", func() {
		defer func() {
			cases.Try("inner", func() { throughEveryForm(func() { panic("inner") }) })
			fmt.Println("then:", recover())
		}()
		panic("outer")
	})
	cases.Try("during a normal return", func() {
		defer fmt.Println("last")
		defer report()
		defer func() { panic("late") }()
		defer fmt.Println("first")
	})
})

func panicTower(height int) {
	if height > 0 {
		defer panicTower(height - 1)
	}
	panic(height)
}

var _ = cases.Add("panic-tower", func() { cases.Try("tower", func() { panicTower(200) }) })

var _ = cases.Add("panic-nil-value", func() {
	defer func() {
		_, ok := errors.AsType[*runtime.PanicNilError](recover().(error))
		fmt.Println(ok)
	}()
	panic(nil)
})

var _ = cases.Case{Name: "panic-nil-godebug", Env: []string{"GODEBUG=panicnil=1"}, Run: func() {
	cases.Try("old behaviour", func() { panic(nil) })
}}.Add()

var _ = cases.Add("goexit-and-panic", func() {
	inGoroutine(func() {
		defer report()
		runtime.Goexit()
	})
	inGoroutine(func() {
		func() {
			defer report()
			defer panic("recovered, yet the goroutine still exits")
			runtime.Goexit()
		}()
		fmt.Println("never")
	})
	inGoroutine(func() {
		defer report()
		defer runtime.Goexit()
		panic("cancelled by Goexit")
	})
	inGoroutine(func() {
		defer fmt.Println("once")
		defer throughEveryForm(runtime.Goexit)
		runtime.Goexit()
	})
	inGoroutine(func() {
		defer fmt.Println("after an inner recovery")
		defer cases.Try("inner", func() { panic("inner") })
		runtime.Goexit()
	})
})

var _ = cases.Add("recover-many-faults", func() {
	recovered := 0
	for range cases.Scale(20000) {
		func() {
			defer func() {
				if recover() != nil {
					recovered++
				}
			}()
			*hide[*int](nil) = 1
		}()
	}
	fmt.Println(recovered == cases.Scale(20000))
})

func protectedPage() []byte {
	return cases.Must(syscall.Mmap(-1, 0, 4096, syscall.PROT_READ, syscall.MAP_ANON|syscall.MAP_PRIVATE))
}

var _ = cases.Add("panic-on-fault", func() {
	page := protectedPage()
	fmt.Println(debug.SetPanicOnFault(true))
	defer func() {
		fault := recover().(interface{ Addr() uintptr })
		fmt.Println(fault, fault.Addr()-reflect.ValueOf(page).Pointer())
	}()
	page[100] = 1
})

var _ = cases.Fatal("wild-fault", func() {
	defer report()
	protectedPage()[0] = 1
})
