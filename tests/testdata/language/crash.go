// How programs end: the text, the traceback and the exit status.

package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/mote/mote/tests/internal/cases"
)

type (
	celsius  float64
	label    string
	stringer struct{}
	badError struct{}
)

func (stringer) String() string { return "from String" }
func (badError) Error() string  { panic("inside Error") }

func init() {
	for name, value := range map[string]any{
		"string": "boom", "lines": "first\nsecond", "error": errors.New("an error"), "stringer": stringer{},
		"int": -42, "uint8": uint8(200), "bool": true, "float": 1.5, "complex": 1 - 2i,
		"named-float": celsius(36.6), "named-string": label("x"), "struct": struct{ a, b int }{1, 2}, "nil": nil,
	} {
		cases.Crash("panic-"+name, func() { panic(value) })
	}
}

var _ = cases.Fatal("panic-while-printing", func() { panic(badError{}) })

var _ = cases.Crash("panic-runs-defers", func() {
	defer fmt.Println("deferred")
	panic("boom")
})

var _ = cases.Crash("panic-chain", func() {
	defer func() { panic("third") }()
	defer func() {
		recover()
		panic("second")
	}()
	panic("first")
})

var _ = cases.Crash("panic-again", func() {
	defer func() { panic(recover()) }()
	panic("same value")
})

var _ = cases.Crash("panic-in-goroutine", func() {
	go failWith("in a goroutine")
	select {}
})

func failWith(message string) { panic(message) }

var _ = cases.Crash("panic-during-goexit", func() {
	defer failWith("while leaving")
	runtime.Goexit()
})

var _ = cases.Crash("crash-nil", func() { fmt.Println(*hide[*int](nil)) })

var _ = cases.Crash("crash-index", func() { fmt.Println(hide([]int{1})[hide(5)]) })

var _ = cases.Crash("crash-divide", func() { fmt.Println(1 / hide(0)) })

var _ = cases.Crash("crash-nil-map", func() { hide[map[int]int](nil)[1] = 1 })

type stack[T any] struct{ items []T }

func (s *stack[T]) top() T { return s.items[len(s.items)-1] }

func inlinedOuter(s *stack[string]) string { return inlinedInner(s) }
func inlinedInner(s *stack[string]) string { return s.top() }

var _ = cases.Crash("traceback-inlined-generic", func() { fmt.Println(inlinedOuter(hide(new(stack[string])))) })

var _ = cases.Crash("traceback-through-wrapper", func() {
	hide[error](&struct{ badError }{}).Error()
})

func descend(depth int) {
	if depth == 0 {
		panic("deep")
	}
	descend(depth - 1)
}

var _ = cases.Crash("traceback-elided", func() { descend(500) })

var _ = cases.Case{Name: "traceback-none", Crashes: true, Env: []string{"GOTRACEBACK=none"}, Run: func() {
	panic("quiet")
}}.Add()

func parkForever(c chan int) { <-c }

var _ = cases.Case{Name: "traceback-all", Crashes: true, Env: []string{"GOTRACEBACK=all", "GOMAXPROCS=1"}, Run: func() {
	go parkForever(make(chan int))
	for range 10 {
		runtime.Gosched()
	}
	panic("everyone")
}}.Add()

var _ = cases.Crash("fatal-shows-one-goroutine", func() {
	go parkForever(make(chan int))
	new(sync.RWMutex).Unlock()
})

func endless(n int) int { return endless(n+1) + 1 }

var _ = cases.Fatal("stack-overflow", func() {
	debug.SetMaxStack(1 << 20)
	defer func() { fmt.Println("a stack overflow cannot be recovered:", recover()) }()
	endless(0)
})

var _ = cases.Fatal("goexit-from-main", func() {
	defer fmt.Println("deferred")
	runtime.Goexit()
})

var _ = cases.Fatal("go-nil-func", func() { go hide[func()](nil)() })

var _ = cases.Fatal("unlock-unlocked", func() {
	defer func() { recover() }()
	new(sync.Mutex).Unlock()
})

var _ = cases.Crash("exit-skips-defers", func() {
	defer fmt.Println("never")
	fmt.Println("leaving")
	os.Exit(7)
})
