// Hiding objects from a collector that marks while the program runs: each is moved to a stack that has been scanned,
// and its only other pointer is erased, in every way that the language and the library offer.

package main

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"runtime"
	"sync/atomic"
	"weak"

	"github.com/mote/mote/tests/internal/cases"
)

type ball struct{ number [4]int }

// A crate is too large for the compiler to store word by word.
type crate struct{ balls [12]*ball }

var emptyCrate crate

// Each hiding place takes a ball, and returns how to get it out again without leaving a pointer behind.
var hidingPlaces = []struct {
	name string
	put  func(*ball) (take func() *ball)
}{
	{"store", inCrate(func(c *crate) { c.balls[0] = nil })},
	{"zero", inCrate(func(c *crate) { *c = crate{} })},
	{"assign", inCrate(func(c *crate) { *c = emptyCrate })},
	{"copy", inCrate(func(c *crate) { copy(c.balls[:], emptyCrate.balls[:1+rand.IntN(2)]) })},
	{"clear", inCrate(func(c *crate) { clear(c.balls[:1+rand.IntN(2)]) })},
	{"reflect.Set", inCrate(func(c *crate) { reflect.ValueOf(c).Elem().Set(reflect.ValueOf(&emptyCrate).Elem()) })},
	{"reflect.SetZero", inCrate(func(c *crate) { reflect.ValueOf(c).Elem().SetZero() })},
	{"reflect.Copy", inCrate(func(c *crate) { reflect.Copy(reflect.ValueOf(c.balls[:]), reflect.ValueOf(emptyCrate.balls[:])) })},
	{"reflect.Clear", inCrate(func(c *crate) { reflect.ValueOf(c.balls[:]).Clear() })},
	{"receive from closed", inCrate(func(c *crate) {
		closed := make(chan crate)
		close(closed)
		*c = <-closed
	})},
	{"atomic store", inAtomic(func(p *atomic.Pointer[ball]) { p.Store(nil) })},
	{"atomic swap", inAtomic(func(p *atomic.Pointer[ball]) { p.Swap(nil) })},
	{"atomic compare", inAtomic(func(p *atomic.Pointer[ball]) { p.CompareAndSwap(p.Load(), nil) })},
	{"map", func(b *ball) func() *ball {
		m := map[int]*ball{0: b}
		return func() *ball { defer delete(m, 0); return m[0] }
	}},
	{"buffer", func(b *ball) func() *ball {
		c := make(chan *ball, 1)
		c <- b
		return func() *ball { return <-c }
	}},
	{"sender's stack", func(b *ball) func() *ball {
		c := make(chan *ball)
		go func() { c <- b }()
		return func() *ball { return <-c }
	}},
	{"sleeper's stack", func(b *ball) func() *ball {
		wake, c := make(chan bool), make(chan *ball)
		go func() { <-wake; c <- b }()
		return func() *ball { close(wake); return <-c }
	}},
	{"coroutine's stack", func(b *ball) func() *ball {
		given := &crate{[12]*ball{b}}
		next, stop := iter.Pull(func(yield func(*ball) bool) {
			held := given.balls[0]
			given.balls[0] = nil
			_ = yield(nil) && yield(held)
		})
		next()
		return func() *ball { defer stop(); b, _ := next(); return b }
	}},
	{"weak", func(b *ball) func() *ball { return weak.Make(b).Value }},
}

func inCrate(erase func(*crate)) func(*ball) func() *ball {
	return func(b *ball) func() *ball {
		c := &crate{[12]*ball{b}}
		return func() *ball { defer erase(c); return c.balls[0] }
	}
}

func inAtomic(erase func(*atomic.Pointer[ball])) func(*ball) func() *ball {
	return func(b *ball) func() *ball {
		p := new(atomic.Pointer[ball])
		p.Store(b)
		return func() *ball { defer erase(p); return p.Load() }
	}
}

const hiddenBalls = 2000

var (
	takers  []func() *ball
	padding []byte
)

var _ = cases.Add("hide-from-marking", func() {
	for _, place := range hidingPlaces {
		watchers := make([]weak.Pointer[ball], hiddenBalls)
		takers = make([]func() *ball, hiddenBalls)
		balls := make([]*ball, hiddenBalls)
		for i := range balls {
			balls[i] = &ball{[4]int{i, i, i, i}}
			watchers[i], takers[i] = weak.Make(balls[i]), place.put(balls[i])
		}
		runtime.GC() // so that the next collection begins while they are being taken
		clear(balls)
		runtime.KeepAlive(balls)

		var held [hiddenBalls]*ball // on the stack, where a store tells the collector nothing
		for _, i := range rand.Perm(hiddenBalls) {
			held[i] = takers[i]()
			padding = make([]byte, max(cases.Scale(6000), 1000)) // enough in all for a collection to come and go
		}
		runtime.GC()
		for i := range held {
			if b := held[i]; b != nil || place.name != "weak" {
				cases.Check(watchers[i].Value() == b && b.number == [4]int{i, i, i, i}, "%s: ball %d was lost", place.name, i)
			}
		}
		fmt.Println(place.name)
	}
})
