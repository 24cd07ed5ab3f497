// Reflection, which makes types and call frames while the program runs.

package main

import (
	"bytes"
	"fmt"
	"reflect"
	"runtime"
	"strings"

	"github.com/mote/mote/tests/internal/cases"
)

func valuesOf(values ...any) (out []reflect.Value) {
	for _, v := range values {
		out = append(out, reflect.ValueOf(v))
	}
	return out
}

// disturb moves the stack and frees whatever the collector cannot see.
func disturb() {
	growStack(200)
	runtime.GC()
	for i := range 100 {
		sink = &[4]int{i, i, i, i}
		sink = hide(new(-1))
	}
}

// mixed has arguments in integer registers, in float registers and on the stack.
func mixed(a int8, f float32, p *int, s string, c complex128, pair [2]*int, rest []int, v any, last *int) (*int, float64, [2]string) {
	disturb()
	return new(int(a) + *p + *pair[1] + rest[0] + *last), float64(f) + imag(c), [2]string{s, fmt.Sprint(v)}
}

func mixedArguments() []reflect.Value {
	return valuesOf(int8(-1), float32(0.5), new(10), strings.Repeat("s", 3), 2i, [2]*int{1: new(100)}, []int{1000}, 'v', new(10000))
}

var _ = cases.Add("reflect-call", func() {
	out := reflect.ValueOf(mixed).Call(mixedArguments())
	disturb()
	fmt.Println(out[0].Elem(), out[1], out[2])
	fmt.Println(reflect.ValueOf(fmt.Sprint).Call(valuesOf(1, "a", 2.5))[0])
	cases.Try("panic", func() { reflect.ValueOf(failWith).Call(valuesOf("through Call")) })
	cases.Try("misuse", func() { reflect.ValueOf(1).SetInt(2) })
	cases.Try("wrong kind", func() { reflect.ValueOf(1).Len() })
	inGoroutine(func() { reflect.ValueOf(throughEveryForm).Call(valuesOf(runtime.Goexit)) })
})

func callWithFrame[T any](argument T, last func(*T) *int) {
	echo := func(v T) T { disturb(); return v }
	result := reflect.ValueOf(echo).Call(valuesOf(argument))[0].Interface().(T)
	fmt.Println(reflect.TypeFor[T]().Size(), *last(&result))
}

var _ = cases.Add("reflect-call-large-frames", func() {
	callWithFrame([3]*int{2: new(1)}, func(a *[3]*int) *int { return a[2] })
	callWithFrame([100]*int{99: new(2)}, func(a *[100]*int) *int { return a[99] })
	callWithFrame([5000]*int{4999: new(3)}, func(a *[5000]*int) *int { return a[4999] })
	callWithFrame([70000]*int{69999: new(4)}, func(a *[70000]*int) *int { return a[69999] })
})

var _ = cases.Add("reflect-makefunc", func() {
	made := reflect.MakeFunc(reflect.TypeOf(mixed), func(in []reflect.Value) []reflect.Value {
		disturb()
		return reflect.ValueOf(mixed).Call(in)
	})
	direct := made.Interface().(func(int8, float32, *int, string, complex128, [2]*int, []int, any, *int) (*int, float64, [2]string))
	p, f, s := direct(1, 2, new(3), "s", 4i, [2]*int{1: new(5)}, []int{6}, nil, new(7))
	fmt.Println(*p, f, s, made.Call(mixedArguments())[0].Elem())

	done := make(chan *int)
	go reflect.MakeFunc(reflect.TypeFor[func(*int)](), func(in []reflect.Value) []reflect.Value {
		done <- in[0].Interface().(*int)
		return nil
	}).Interface().(func(*int))(new(8))
	runtime.GC()
	fmt.Println(*<-done)
})

type account struct{ balance *int }

func (a account) Add(amounts [2]*int, extra *int) int {
	disturb()
	return *a.balance + *amounts[0] + *extra
}

var _ = cases.Add("reflect-methods", func() {
	value := reflect.ValueOf(account{new(1)})
	add := value.Method(0).Interface().(func([2]*int, *int) int)
	fmt.Println(add([2]*int{new(20)}, new(300)), value.Type().Method(0).Type)
	buffer := reflect.TypeFor[*bytes.Buffer]()
	fmt.Println(buffer.NumMethod(), buffer.Implements(reflect.TypeFor[fmt.Stringer]()), buffer.Elem().PkgPath())
})

var _ = cases.Add("reflect-finds-linked-types", func() {
	element := reflect.TypeFor[account]()
	fmt.Println(
		reflect.SliceOf(element) == reflect.TypeOf([]account{}),
		reflect.ArrayOf(3, element) == reflect.TypeOf([3]account{}),
		reflect.MapOf(element, element) == reflect.TypeOf(map[account]account{}),
		reflect.ChanOf(reflect.RecvDir, element) == reflect.TypeOf(make(<-chan account)),
		reflect.FuncOf([]reflect.Type{element}, nil, false) == reflect.TypeOf(func(account) {}),
		reflect.PointerTo(reflect.PointerTo(element)) == reflect.TypeOf(new(*account)),
	)
})

var _ = cases.Add("reflect-new-types", func() {
	record := reflect.StructOf([]reflect.StructField{
		{Name: "ID", Type: reflect.TypeFor[uint8](), Tag: `json:"id"`},
		{Name: "Name", Type: reflect.TypeFor[string]()},
	})
	table := reflect.MakeMap(reflect.MapOf(record, reflect.SliceOf(record)))
	pipe := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, record), 20)
	list := reflect.Zero(reflect.SliceOf(record))
	for i := range 12 {
		v := reflect.New(record).Elem()
		v.Field(1).SetString(fmt.Sprint("n", i))
		list = reflect.Append(list, v)
		table.SetMapIndex(v, list.Slice(i, i+1))
		pipe.Send(v)
	}
	table.SetMapIndex(list.Index(3), reflect.Value{})
	disturb()
	first, _ := pipe.Recv()
	fmt.Println(record, record.Field(0).Tag, table, list, first, pipe.Len(), first.Equal(list.Index(0)))
	list.Clear()
	table.Clear()
	fmt.Println(list.Index(11).IsZero(), table.Len())
})

var _ = cases.Add("reflect-same-type-again-keeps-nothing", func() {
	fields := []reflect.StructField{{Name: "Buffer", Type: reflect.TypeFor[*bytes.Buffer](), Anonymous: true}}
	liveAfter := func(calls int) int {
		for range calls {
			reflect.StructOf(fields)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := liveAfter(1)
	growth := liveAfter(1000) - before
	cases.Check(growth < 200<<10, "the live heap grew by %d bytes", growth)

	v := reflect.New(reflect.StructOf(fields)).Elem()
	v.Field(0).Set(reflect.ValueOf(bytes.NewBufferString("promoted")))
	fmt.Println(v.Interface().(fmt.Stringer).String())
})

var _ = cases.Add("reflect-select", func() {
	ready, idle := make(chan string, 1), make(chan int)
	options := []reflect.SelectCase{
		{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(idle)},
		{Dir: reflect.SelectSend, Chan: reflect.ValueOf(ready), Send: reflect.ValueOf("sent")},
		{Dir: reflect.SelectRecv},
		{Dir: reflect.SelectDefault},
	}
	for range 2 {
		fmt.Println(reflect.Select(options))
	}
	go func() { idle <- 5 }()
	chosen, value, ok := reflect.Select(options[:3])
	fmt.Println(chosen, value, ok, <-ready)
})
