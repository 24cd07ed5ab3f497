// Corners of the runtime's support for values: UTF-8, complex division, interface tables under
// contention, random numbers and GODEBUG.

package main

import (
	"archive/tar"
	"bytes"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"sync"
	"unicode/utf8"

	"github.com/mote/mote/tests/internal/cases"
)

var _ = cases.Add("utf8-every-rune", func() {
	for r := rune(-2); r <= utf8.MaxRune+2; r++ {
		want := string(utf8.AppendRune(nil, r))
		decoded, _ := utf8.DecodeRuneInString(want)
		if back := []rune(want); string(r) != want || string([]rune{r}) != want || len(back) != 1 || back[0] != decoded {
			cases.Check(false, "rune %#x", r)
		}
	}
	fmt.Printf("%+q %+q\n", string(rune(math.MinInt32)), string([]rune{math.MaxInt32, 'a', 0xdfff}))
})

var _ = cases.Add("utf8-malformed", func() {
	edges := []byte{0, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xff}
	sum := crc32.NewIEEE()
	for lead := range 256 {
		for i := range len(edges) * len(edges) * len(edges) {
			whole := string([]byte{byte(lead), edges[i%10], edges[i/10%10], edges[i/100]})
			for n := range 4 {
				text := whole[:n+1]
				for at, r := range text {
					sum.Write([]byte{byte(at), byte(r), byte(r >> 8), byte(r >> 16)})
				}
				padded := "seven b" + text + "eight by"
				if len([]rune(padded)) != utf8.RuneCountInString(padded) {
					cases.Check(false, "miscounted %+q", padded)
				}
			}
		}
	}
	fmt.Println(sum.Sum32())
})

var _ = cases.Add("complex-division", func() {
	parts := []float64{0, math.Copysign(0, -1), 1, -2.5, 1e308, 5e-324, math.Inf(1), math.Inf(-1), math.NaN()}
	var numbers []complex128
	for _, re := range parts {
		for _, im := range parts {
			numbers = append(numbers, complex(re, im))
		}
	}
	for _, x := range numbers {
		var quotients []complex128
		for _, y := range numbers {
			quotients = append(quotients, x/y)
		}
		fmt.Println(x, quotients)
	}
})

type counter int

func (c counter) String() string { return fmt.Sprint("counter ", int(c)) }

// Many threads meet many new types at the same sites at once, so the caches grow while being searched.
var _ = cases.Add("interface-tables-race", func() {
	runtime.GOMAXPROCS(4)
	var values []any
	for i := range 300 {
		first := reflect.StructField{Name: "Counter", Type: reflect.TypeFor[counter](), Anonymous: i%2 == 0}
		padding := reflect.StructField{Name: "Padding", Type: reflect.ArrayOf(i+1, reflect.TypeFor[byte]())}
		values = append(values, reflect.New(reflect.StructOf([]reflect.StructField{first, padding})).Elem().Interface())
	}
	var found [4][]fmt.Stringer
	var threads sync.WaitGroup
	for thread := range found {
		threads.Go(func() {
			for range 3 {
				for _, v := range values {
					asserted, _ := v.(fmt.Stringer)
					switch v := v.(type) {
					case error:
						cases.Check(false, "%T is no error", v)
					case fmt.Stringer:
						cases.Check(v == asserted, "%T has two itabs", v)
						found[thread] = append(found[thread], v)
					default:
						cases.Check(asserted == nil, "%T is a Stringer only when asserted", v)
					}
				}
			}
		})
	}
	threads.Wait()
	for _, list := range found {
		for i, v := range list {
			cases.Check(v == found[0][i], "threads disagree on the itab of %T", v)
		}
		fmt.Println(len(list), list[0].String())
	}
})

var _ = cases.Add("random-streams-differ", func() {
	runtime.GOMAXPROCS(4)
	var drawn [8][2000]uint64
	var threads sync.WaitGroup
	for i := range drawn {
		threads.Go(func() {
			runtime.LockOSThread()
			for j := range drawn[i] {
				drawn[i][j] = rand.Uint64()
			}
		})
	}
	threads.Wait()
	distinct := map[uint64]bool{}
	for i := range drawn {
		for _, x := range drawn[i] {
			distinct[x] = true
		}
	}
	fmt.Println(len(distinct))
})

// Package tar consults its setting at every header, which makes the setting's value visible.
var _ = cases.Case{Name: "godebug-follows-setenv", Env: []string{"GODEBUG=tarinsecurepath=1,junk,tarinsecurepath=0"}, Run: func() {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	cases.Do(w.WriteHeader(&tar.Header{Name: "../outside"}))
	cases.Do(w.Close())
	read := func() {
		_, err := tar.NewReader(bytes.NewReader(archive.Bytes())).Next()
		fmt.Println(os.Getenv("GODEBUG"), err)
	}
	read()
	for _, list := range []string{"tarinsecurepath=1", "x=y,tarinsecurepath=0,", "tarinsecurepath=0,tarinsecurepath=", "tarinsecurepath=0,tarinsecurepath"} {
		cases.Do(os.Setenv("GODEBUG", list))
		read()
	}
	cases.Do(os.Unsetenv("GODEBUG"))
	read()
}}.Add()

var _ = cases.Case{Name: "godebug-bad-cpu-option", Env: []string{"GODEBUG=cpu.warp=off,cpu.avx=maybe"}, Run: func() {
	fmt.Println(math.FMA(hide(2.0), 3, 4))
}}.Add()

var _ = cases.Add("append-overflows-length", func() {
	longest := make([]struct{}, hide(math.MaxInt))
	cases.Try("twice the longest", func() { longest = append(longest, longest...) })
	cases.Try("one more", func() { longest = append(longest, struct{}{}) })
})

// The failure calls of these checks lie back to back, and each has its own operands.
var _ = cases.Add("bounds-calls-side-by-side", func() {
	for n := range 3 {
		s := make([]byte, hide(n))
		cases.Try("constants", func() { hide(int(s[0]) | int(s[1])<<8 | int(s[2])<<16) })
		cases.Try("three indexes", func() { hide(s[hide(n-1):hide(1):hide(2*n)]) })
	}
})
