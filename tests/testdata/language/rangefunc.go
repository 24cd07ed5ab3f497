// Range over functions: defers that belong to an outer frame, and iterators that break the rules.

package main

import (
	"fmt"
	"iter"
	"runtime"

	"github.com/mote/mote/tests/internal/cases"
)

func count(n int) iter.Seq[int] {
	return hide(func(yield func(int) bool) {
		defer fmt.Println("iterator ends")
		for i := 0; i < n && yield(i); i++ {
		}
	})
}

var _ = cases.Add("range-control-flow", func() {
	find := func() (int, int) {
	rows:
		for row := range count(5) {
			for column := range count(5) {
				switch {
				case column > row:
					continue rows
				case row*column == 6:
					return row, column
				}
			}
		}
		return -1, -1
	}
	fmt.Println(find())
})

func deferInLoops(end func()) {
	defer fmt.Println("before the loop")
	for i := range count(2) {
		defer fmt.Println("outer body", i)
		for j := range count(2) {
			defer fmt.Println("inner body", i, j)
			if i+j == 2 {
				end()
			}
		}
	}
	defer fmt.Println("after the loop")
}

var _ = cases.Add("range-defer", func() {
	deferInLoops(runtime.GC)
	deferInLoops(func() { growStack(100) })
	cases.Try("panic", func() { deferInLoops(func() { panic("in the body") }) })
	inGoroutine(func() { deferInLoops(runtime.Goexit) })
})

var _ = cases.Add("range-defer-recovers", func() {
	f := func() (result string) {
		for i := range count(3) {
			defer func() { result += fmt.Sprint(i, ":", recover(), " ") }()
			if i == 1 {
				panic("boom")
			}
		}
		return "never"
	}
	fmt.Println(f())
})

var _ = cases.Add("range-defer-from-another-goroutine", func() {
	elsewhere := func(yield func(int) bool) {
		for i := range 3 {
			inGoroutine(func() { yield(i) })
		}
	}
	for i := range hide(elsewhere) {
		defer fmt.Println("deferred", i)
	}
	fmt.Println("the loop is over")
})

var _ = cases.Add("range-misuse", func() {
	cases.Try("ignores false", func() {
		for range hide(func(yield func() bool) { yield(); yield() }) {
			break
		}
	})
	cases.Try("keeps yield", func() {
		var kept func() bool
		for range hide(func(yield func() bool) { kept = yield }) {
		}
		kept()
	})
	swallow := func(yield func() bool) {
		defer report()
		yield()
	}
	cases.Try("swallows a panic", func() {
		for range hide(swallow) {
			panic("lost")
		}
	})
	cases.Try("goes on after a panic", func() {
		for range hide(func(yield func() bool) { swallow(yield); yield() }) {
			panic("lost")
		}
	})
})

var _ = cases.Add("pull", func() {
	next, stop := iter.Pull(count(2))
	for range 4 {
		fmt.Println(next())
	}
	stop()
	next, stop = iter.Pull(count(9))
	inGoroutine(func() { fmt.Println(next()) })
	stop()
	fmt.Println(next())
	_, stop = iter.Pull(count(9))
	stop()
})

var _ = cases.Add("pull-panic-and-goexit", func() {
	pull := func(body func()) {
		next, stop := iter.Pull(func(func(int) bool) { body() })
		defer stop()
		defer fmt.Println("the caller unwinds")
		next()
		fmt.Println("never")
	}
	cases.Try("panic", func() { pull(func() { panic("in the iterator") }) })
	inGoroutine(func() { pull(runtime.Goexit) })
})
