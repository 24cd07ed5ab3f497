// Sequential workloads that lean on the runtime's part of the language.

package main

import (
	"fmt"
	"io"
	"strconv"
)

func fillAndSearch[K comparable](size, operations int, key func(int) K) int {
	keys := make([]K, size)
	for i := range keys {
		keys[i] = key(i)
	}
	return repeat(size, operations, func() (sum int) {
		m := map[K]int{}
		for i, k := range keys {
			m[k] = i
		}
		for i := range keys {
			sum += m[keys[scatter(i, size)]]
		}
		for k := range m {
			delete(m, k)
		}
		return sum
	})
}

var _ = add("language/map-int", 100, 1_000_000, 3_000_000, func(size, operations int) int {
	return fillAndSearch(size, operations, func(i int) int { return i * 7919 })
})

var _ = add("language/map-string", 100, 500_000, 2_000_000, func(size, operations int) int {
	return fillAndSearch(size, operations, func(i int) string { return "some/longer/key/" + strconv.Itoa(i) })
})

type (
	shape      interface{ area() int }
	box[T any] struct{ side int }
)

func (b box[T]) area() int { return b.side * b.side }

var boxers = []func(int) any{
	func(i int) any { return box[int]{i} }, func(i int) any { return &box[int]{i} }, func(i int) any { return i },
	func(i int) any { return box[string]{i} }, func(i int) any { return box[bool]{i} }, func(int) any { return io.EOF },
	func(i int) any { return box[byte]{i} }, func(i int) any { return box[any]{i} },
}

// The size is how many types pass through each assertion.
var _ = add("language/interfaces", 2, len(boxers), 25_000_000, func(size, operations int) (sum int) {
	for i := range operations {
		value := boxers[i%size](i & 255)
		if s, ok := value.(shape); ok {
			sum += s.area()
		}
		switch value.(type) {
		case fmt.Stringer, error:
			sum++
		case shape:
			sum += 2
		}
	}
	return sum
})

//go:noinline
func deferInLoop(n int, count *int) {
	for range n {
		defer func() { *count++ }()
	}
}

var _ = add("language/defer", 2, 10_000, 10_000_000, func(size, operations int) int {
	return repeat(size, operations, func() (count int) {
		deferInLoop(size, &count)
		return count
	})
})

func panicFrom(depth int, unwound *int) {
	defer func() { *unwound++ }()
	if depth == 1 {
		panic(io.EOF)
	}
	panicFrom(depth-1, unwound)
}

var _ = add("language/panic", 2, 200, 2_000_000, func(size, operations int) int {
	return repeat(size, operations, func() (unwound int) {
		defer func() { recover() }()
		panicFrom(size, &unwound)
		return -1
	})
})

//go:noinline
func descend(depth int, above *int) int {
	here := *above + 1
	if depth == 0 {
		return here
	}
	return descend(depth-1, &here)
}

var _ = add("language/stack-growth", 300, 200_000, 4_000_000, func(size, operations int) int {
	result := make(chan int)
	return repeat(size, operations, func() int {
		go func() { result <- descend(size, new(0)) }()
		return <-result
	})
})
