// Run-time errors, each with Go's message.

package main

import (
	"fmt"
	"io"
	"math"
	"math/bits"
	"unsafe"

	"github.com/mote/mote/tests/internal/cases"
)

var sink any

func tryAll(faults ...func()) {
	for i, fault := range faults {
		cases.Try(fmt.Sprint(i), fault)
	}
}

func boundsFaults[I int | int8 | uint64](i I) {
	s, text, array := hide(make([]int, 3, 5)), hide("abc"), hide(new([4]byte))
	tryAll(
		func() { sink = s[i] }, func() { sink = text[i] }, func() { sink = array[i] },
		func() { sink = s[:i] }, func() { sink = s[i:] }, func() { sink = s[i:2] },
		func() { sink = text[:i] }, func() { sink = text[i:] }, func() { sink = array[:i] },
		func() { sink = s[:1:i] }, func() { sink = s[:i:2] }, func() { sink = s[i:1:2] }, func() { sink = array[:1:i] },
	)
}

var _ = cases.Add("fault-bounds", func() {
	boundsFaults(hide(9))
	boundsFaults(hide[int8](-1))
	boundsFaults(hide(math.MinInt))
	boundsFaults(hide[uint64](math.MaxUint64))
	tryAll(
		func() { sink = hide([]int{})[7] },
		func() { sink = hide([]int{})[1<<40] },
		func() { sink = [4]int(hide([]int{1})) },
		func() { sink = (*[4]int)(hide([]int{1})) },
	)
})

var _ = cases.Add("fault-arithmetic", func() {
	tryAll(
		func() { sink = 1 / hide(0) }, func() { sink = 1 % hide[uint8](0) }, func() { sink = 1 << hide(-1) },
		func() { bits.Div64(0, 1, hide[uint64](0)) }, func() { bits.Div64(2, 1, hide[uint64](1)) },
	)
	inf, nan := math.Inf(1), math.NaN()
	fmt.Println(hide(math.MinInt)/hide(-1), hide(1.0)/hide(0.0))
	for _, divisor := range []complex128{0, 2i, 3 + 4i, complex(inf, 1), complex(nan, inf), complex(1e308, 1e308)} {
		fmt.Println(hide(1+2i)/divisor, hide(complex(inf, nan))/divisor)
	}
})

var _ = cases.Add("fault-nil", func() {
	type large struct {
		gap [1 << 20]byte
		end int
	}
	tryAll(
		func() { sink = *hide[*int](nil) },
		func() { sink = hide[*large](nil).end },
		func() { *hide[*large](nil) = *new(large) },
		func() { hide[func()](nil)() },
		func() { hide[error](nil).Error() },
		func() { sink = hide[error](nil).Error },
		func() { hide[fmt.Stringer]((*stringer)(nil)).String() },
		func() { var array *[4]int; sink = array[:] },
		func() { hide[map[string]int](nil)["a"]++ },
	)
})

var _ = cases.Add("fault-assertion", func() {
	shadowed := func() any { type local int; return local(0) }()
	type local int
	tryAll(
		func() { sink = hide[any](1).(string) },
		func() { sink = hide[any](nil).(int) },
		func() { sink = hide[any](nil).(error) },
		func() { sink = hide[any](stringer{}).(io.ReadWriter) },
		func() { sink = hide[error](io.EOF).(badError) },
		func() { sink = hide[error](io.EOF).(fmt.Stringer) },
		func() { sink = hide[error](nil).(badError) },
		func() { sink = shadowed.(local) },
	)
})

var _ = cases.Add("fault-uncomparable", func() {
	type holder struct{ v any }
	tryAll(
		func() { sink = hide[any]([]int{}) == hide[any]([]int{}) },
		func() { sink = hide(holder{report}) == hide(holder{report}) },
		func() { hide(map[any]int{})[[]int{}] = 1 },
		func() { sink = hide[map[any]int](nil)[holder{map[int]int{}}] },
		func() { delete(hide(map[any]int{}), [1]any{report}) },
	)
})

var _ = cases.Add("fault-make", func() {
	huge := hide(1 << 60)
	tryAll(
		func() { sink = make([]int, hide(-1)) }, func() { sink = make([]byte, huge) },
		func() { sink = make([]int, 1, huge) }, func() { sink = make([]int, hide(2), hide(1)) },
		func() { sink = make([][1 << 20]*int, hide(1<<41)) },
		func() { sink = make(chan int, hide(-1)) }, func() { sink = make(chan int, huge) },
		func() { sink = len(make(map[int]int, hide(-1))) + len(make(map[int]int, huge)) },
		func() { sink = append(make([]struct{}, hide(math.MaxInt)), struct{}{}) },
		func() { sink = append(hide([]int{1}), make([]int, hide(-1))...) },
		func() { sink = unsafe.Slice(hide[*int](nil), 1) }, func() { sink = unsafe.Slice(new(int), hide(-1)) },
		func() { sink = unsafe.String(hide[*byte](nil), 1) }, func() { sink = unsafe.String(new(byte), hide(-1)) },
	)
})

var _ = cases.Add("fault-channel", func() {
	closed := make(chan int, 1)
	close(closed)
	tryAll(
		func() { close(closed) }, func() { close(hide[chan int](nil)) }, func() { closed <- 1 },
		func() {
			select {
			case closed <- 1:
			default:
			}
		},
		func() {
			select {
			case closed <- 1:
			case <-make(chan int):
			}
		},
	)
})
