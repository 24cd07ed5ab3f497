// Stacks that move, and programs that look at their own stack.

package main

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/mote/mote/tests/internal/cases"
)

// growStack uses about a kilobyte of stack for each level, and overwrites what lay there.
//
//go:noinline
func growStack(levels int) int {
	var frame [128]int
	for i := range frame {
		frame[i] = -levels
	}
	if levels == 0 {
		return 0
	}
	return growStack(levels-1) + frame[levels%128]
}

type link struct {
	previous *link
	depth    int
	total    *int
}

// chain builds a list whose nodes all live in frames.
func chain(previous *link, depth int, atBottom func()) {
	node := link{previous, depth, previous.total}
	if depth > 0 {
		chain(&node, depth-1, atBottom)
		return
	}
	atBottom()
	for n := &node; n != nil; n = n.previous {
		*n.total += n.depth
	}
}

var _ = cases.Add("stack-pointers-follow", func() {
	total := 0
	chain(&link{total: &total}, 1000, disturb)
	fmt.Println(total)
})

var _ = cases.Add("stack-deep", func() { fmt.Println(growStack(cases.Scale(100_000)) < 0) })

var _ = cases.Add("stack-huge-frame", func() {
	inGoroutine(func() {
		var frame [1 << 17]int
		frame[hide(1<<17-1)] = 7
		growStack(2000)
		fmt.Println(frame[hide(1<<17-1)], frame[hide(0)])
	})
})

var _ = cases.Add("stack-holds-everything", func() {
	inGoroutine(func() {
		n, array, small := 1, [4]int{}, map[int]int{1: 2, 3: 4}
		slice, closure := array[1:], func() { n++ }
		var boxed any = &n
		for range hide(1) {
			defer func() { fmt.Println(n, array) }()
		}
		for k, v := range small {
			growStack(100 * k)
			slice[1] += v
			closure()
			*boxed.(*int) *= 2
		}
	})
})

var _ = cases.Add("stack-grows-while-panicking", func() {
	inGoroutine(func() {
		local := 1
		defer func() { disturb(); fmt.Println(recover(), local) }()
		defer func() { local++; growStack(50); panic(fmt.Sprint("second ", local)) }()
		defer func() { local++; growStack(10) }()
		throughEveryForm(func() { local += *hide[*int](nil) })
	})
})

// A fault may come at any distance from the end of the stack, where the panic needs room of its own.
var _ = cases.Add("stack-fault-at-every-depth", func() {
	recovered := 0
	for depth := range 120 {
		for _, fault := range []func(){func() { sink = *hide[*int](nil) }, func() { sink = words[hide(99)] }} {
			inGoroutine(func() {
				defer func() { recovered += len(recover().(error).Error()) }()
				chain(&link{}, depth, fault)
			})
		}
	}
	fmt.Println(recovered)
})

func printCallers() {
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch {
		case strings.HasPrefix(frame.Function, "main."):
			fmt.Println(frame.Function, path.Base(frame.File), frame.Line)
		case frame.Function == "runtime.gopanic", frame.Function == "runtime.main", frame.Function == "runtime.goexit":
			fmt.Println(frame.Function)
		}
	}
}

func callersOuter() { callersInner() }
func callersInner() { printCallers() }

var _ = cases.Add("callers", func() {
	callersOuter()
	inGoroutine(callersOuter)
	cases.Try("from a fault", func() {
		defer printCallers()
		sink = *hide[*int](nil)
	})
})

func whereAmI(skip int) string {
	pc, file, line, ok := runtime.Caller(skip)
	return fmt.Sprint(runtime.FuncForPC(pc).Name(), " ", path.Base(file), " ", line, ok)
}

var _ = cases.Add("caller", func() {
	fmt.Println(whereAmI(0), whereAmI(1), whereAmI(2), whereAmI(100))
	for _, f := range []any{growStack, account.Add, (*stack[int]).top, stringer{}.String, strings.ToUpper} {
		fmt.Println(runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name())
	}
	function := runtime.FuncForPC(reflect.ValueOf(growStack).Pointer() + 1)
	file, line := function.FileLine(function.Entry())
	fmt.Println(path.Base(file), line, runtime.FuncForPC(0) == nil)
})

var _ = cases.Add("print-stack", func() {
	inGoroutine(debug.PrintStack)
	short := make([]byte, 12)
	fmt.Println(string(short[:runtime.Stack(short, false)]))
})

var _ = cases.Case{Name: "stack-ignores-traceback-level", Env: []string{"GOTRACEBACK=system"}, Run: func() {
	fmt.Println(strings.Contains(string(debug.Stack()), "runtime.main"))
}}.Add()
