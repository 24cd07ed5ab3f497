// Slices, strings, maps, interfaces, generics, closures and print.

package main

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/mote/mote/tests/internal/cases"
)

var _ = cases.Add("print", func() {
	println(true, -1, math.MinInt64, uint64(math.MaxUint64), 'x', uintptr(7), "text", label("named"))
	println(1.5, float32(0.1), 1e100, math.Inf(-1), math.NaN(), math.Copysign(0, -1), 1+2i, complex64(3i))
	println((*int)(nil), []int(nil), any(nil), error(nil), map[int]int(nil), (chan int)(nil), (func())(nil))
	print("no", "spaces", 1, 2, "\n", strings.Repeat("long ", 2000), "\n")
})

var _ = cases.Case{Name: "package-init", Run: func() { fmt.Println(initOrder) }}.Add()

var (
	initOrder []string
	_         = noteInit("depends on " + initFirst)
	initFirst = noteInit("first")
)

func init() { inGoroutine(func() { noteInit("goroutine in init") }) }

func noteInit(step string) string {
	initOrder = append(initOrder, step)
	return step
}

// checkAppend grows a slice one element at a time. The spare capacity must be zero and the growth geometric.
func checkAppend[T comparable](element func(int) T) {
	var s []T
	var zero T
	moves := 0
	for i := range 3000 {
		before := cap(s)
		s = append(hide(s), element(i))
		if cap(s) != before {
			moves++
			cases.Check(!slices.ContainsFunc(s[len(s):cap(s)], func(v T) bool { return v != zero }), "dirty capacity")
		}
	}
	for i, v := range s {
		cases.Check(v == element(i), "element %d is %v", i, v)
	}
	fmt.Printf("%T %t\n", s, moves < 40)
}

var _ = cases.Add("slice-append", func() {
	checkAppend(func(i int) byte { return byte(i) })
	checkAppend(func(i int) [3]byte { return [3]byte{1, 2, byte(i)} })
	checkAppend(func(i int) int { return i })
	checkAppend(func(i int) string { return words[i%len(words)] })
	checkAppend(func(i int) [9]any { return [9]any{8: i % 200} })
})

var words = strings.Fields("a program pays only for what it uses")

//go:noinline
func collect(n int) (numbers []int, names []string) {
	var s []int
	var t []string
	for i := range n {
		s, t = append(s, i), append(t, fmt.Sprint(i))
	}
	return s, t
}

var _ = cases.Add("slice-leaves-stack-buffer", func() {
	for n := range 7 {
		numbers, names := collect(n)
		growStack(5)
		fmt.Println(numbers, names, numbers == nil)
	}
})

var _ = cases.Add("memory-primitives", func() {
	const room = 9000
	pattern, buffer := make([]byte, room), make([]byte, room)
	for i := range pattern {
		pattern[i] = byte(i%251 + 1)
	}
	expect := func(start, size int, inside func(i int) byte) {
		for i := range min(room, start+size+70) {
			want := pattern[i]
			if i >= start && i < start+size {
				want = inside(i - start)
			}
			if buffer[i] != want {
				cases.Check(false, "size %d at %d: byte %d is wrong", size, start, i)
			}
		}
		copy(buffer, pattern)
	}
	copy(buffer, pattern)
	for size := 0; size < room-200; size += 1 + size/300*97 {
		for _, to := range []int{0, 1, 31, 33, 64, 100} {
			copy(buffer[to:to+size], buffer[33:])
			cases.Check(bytes.Equal(buffer[to:to+size], pattern[33:33+size]), "size %d compares unequal", size)
			expect(to, size, func(i int) byte { return pattern[33+i] })
			clear(buffer[to : to+size])
			expect(to, size, func(int) byte { return 0 })
		}
	}
	fmt.Println("ok")
})

var _ = cases.Add("strings", func() {
	a, empty, bad := hide("héllo, 世界"), hide(""), hide("\xff\xc0\x80\xed\xa0\x80\xf4\x90\x80\x80\xe4\xb8")
	fmt.Println(a+empty, empty+empty, a+"1"+a, a+a+a+a, a+"1"+a+"2"+a, a+"1"+a+"2"+a+"3"+a, []byte(a+"!"+a))
	for _, s := range []string{a, empty, bad, strings.Repeat(a, 9)} {
		fmt.Printf("%x %d %q %q %t\n", []rune(s), len([]rune(s)), string([]rune(s)), string([]byte(s)), []byte(s) == nil)
		for i, r := range s {
			fmt.Print(i, ":", r, " ")
		}
		fmt.Println(s < a, s == a, s > a)
	}
	for _, r := range []rune{-1, 0, 0x7f, 0x80, 0x7ff, 0x800, 0xd800, 0xffff, 0x10000, 0x10ffff, 0x110000} {
		fmt.Printf("%x %x\n", string(r), string([]rune{r}))
	}
	b := []byte(a)
	s := string(b)
	b[0] = 'j'
	fmt.Println(a, s, string(b))
})

// checkMap holds a map against a slice through growth, deletion, cloning and clearing.
func checkMap[K comparable, V any](key func(int) K, value func(int) V, index func(V) int) {
	n := cases.Scale(20000)
	m := map[K]V{}
	for i := range n {
		m[key(i)] = value(i)
		if i%3 == 2 {
			delete(m, key(i-1))
		}
	}
	clone := maps.Clone(m)
	clear(m)
	seen := make([]bool, n)
	for k, v := range clone {
		cases.Check(k == key(index(v)) && !seen[index(v)], "%T holds a wrong entry", m)
		seen[index(v)] = true
	}
	for i := range n {
		_, present := clone[key(i)]
		cases.Check(present == seen[i] && present == (i%3 != 1 || i == n-1), "%T is wrong about key %d", m, i)
	}
	fmt.Printf("%T %d\n", m, len(m))
}

func checkKeys[K comparable](key func(int) K) {
	checkMap(key, hide[int], hide[int])
	checkMap(key, func(i int) [150]*int { return [150]*int{149: &i} }, func(v [150]*int) int { return *v[149] })
}

var _ = cases.Add("map-kinds", func() {
	type padded struct {
		a byte
		_ int
		s string
		f float32
	}
	targets := make([]int, 20000)
	checkKeys(func(i int) uint16 { return uint16(i) })
	checkKeys(func(i int) int32 { return int32(i) })
	checkKeys(func(i int) int { return i << 32 })
	checkKeys(func(i int) *int { return &targets[i] })
	checkKeys(func(i int) string { return strings.Repeat("k", i%150) + fmt.Sprint(i) })
	checkKeys(func(i int) complex128 { return complex(0, float64(i)) })
	checkKeys(func(i int) padded { return padded{s: fmt.Sprint(i)} })
	checkKeys(func(i int) [40]int { return [40]int{39: i} })
	checkKeys(func(i int) any { return []any{i, fmt.Sprint(i), padded{f: float32(i)}}[i%3] })
})

var _ = cases.Add("map-floats", func() {
	m := map[float64]int{0: 1}
	m[math.Copysign(0, -1)]++
	for range 20 {
		m[math.NaN()]++
	}
	_, found := m[math.NaN()]
	fmt.Println(len(m), m[0], found)
	clear(m)
	fmt.Println(len(m), hide[map[int][2000]byte](nil)[1][1999])
})

var _ = cases.Add("map-changes-while-ranging", func() {
	m, visits := map[int]bool{}, map[int]int{}
	for i := range 100 {
		m[i] = true
	}
	for k := range m {
		if k < 100 {
			visits[k/2]++
			delete(m, k^1)
			for j := range 10 {
				m[1000+k*10+j] = true
			}
		}
	}
	fmt.Println(len(visits), slices.Max(slices.Collect(maps.Values(visits))), len(m))
})

var _ = cases.Hidden("print-seeds", func() {
	m := map[int]bool{}
	for i := range 100 {
		m[i] = true
	}
	fmt.Println(slices.Collect(maps.Keys(m)))
	fmt.Println(maphash.String(maphash.MakeSeed(), "text"))
})

var _ = cases.Add("hash-uses-every-byte", func() {
	seed, seen := maphash.MakeSeed(), map[uint64]bool{}
	for size := range 200 {
		data := make([]byte, size)
		seen[maphash.Bytes(seed, data)] = true
		for i := range data {
			data[i] = 1
			seen[maphash.Bytes(seed, data)] = true
			data[i] = 0
		}
	}
	fmt.Println(len(seen), maphash.Comparable(seed, hide[any]("a")) == maphash.Comparable(seed, any("a")))
})

type tagged[T any] struct{ value T }

func (t tagged[T]) String() string { return fmt.Sprintf("%T", t.value) }

//go:noinline
func classify(v any) string {
	switch v := v.(type) {
	case nil:
		return "nil"
	case io.ReadWriter:
		return "read-writer"
	case error:
		return "error"
	case fmt.Stringer:
		return v.String()
	case int, string:
		return "basic"
	}
	return "other"
}

var _ = cases.Add("interface-caches", func() {
	values := []any{
		nil, 1, "s", 2.5, os.Stdin, io.EOF, new(bytes.Buffer), stringer{}, &stringer{}, badError{}, []int{},
		tagged[int]{}, tagged[int8]{}, tagged[string]{}, tagged[*int]{}, tagged[any]{}, tagged[tagged[int]]{},
	}
	// Caches may fill only now and then, so ask often.
	answers := map[string]int{}
	for range cases.Scale(5000) {
		for _, v := range values {
			answers[classify(v)]++
			if _, ok := v.(fmt.Stringer); ok {
				answers["stringers"]++
			}
		}
	}
	for _, answer := range slices.Sorted(maps.Keys(answers)) {
		fmt.Println(answer, float64(answers[answer])/float64(cases.Scale(5000)))
	}
})

var _ = cases.Add("interface-equality", func() {
	var static fmt.Stringer = tagged[int]{1}
	dynamic := hide[any](tagged[int]{1}).(fmt.Stringer)
	_, concrete := dynamic.(tagged[int])
	fmt.Println(static == dynamic, concrete, hide[io.ReadWriter](os.Stdin) == hide[io.Reader](os.Stdin))
	boxed := []any{
		hide[uint16](255), hide[uint16](256), hide[int32](-1), hide[int64](255), hide[int64](1 << 40), hide(""), hide("s"),
		hide(math.NaN()), hide([2]string{"a", "b"}), hide(struct{}{}), hide([1]*int{}), hide(tagged[any]{1}),
	}
	for _, a := range boxed {
		fmt.Println(a, slices.Index(boxed, a))
	}
})

var _ = cases.Add("closures", func() {
	var counters []func() int
	for i := 0; i < 3; i++ {
		counters = append(counters, func() int { i += 10; return i })
	}
	method := hide(tagged[[]celsius]{}).String
	fmt.Println(counters[0](), counters[0](), counters[2](), method())
})

var _ = cases.Add("environment", func() {
	cases.Do(os.Setenv("MOTE_CASE", "a=b"))
	fmt.Println(os.Getenv("MOTE_CASE"), len(os.Environ()), os.Args[1:], os.Getpagesize())
	cases.Do(os.Unsetenv("MOTE_CASE"))
	os.Clearenv()
	fmt.Println(os.Environ())
})
