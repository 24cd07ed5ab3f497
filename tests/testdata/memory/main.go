// The collector and what programs can see of it.
package main

import (
	"runtime"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

func main() { cases.Main() }

const megabyte = 1 << 20

// An object is large enough to have an allocation to itself, and knows whether it is intact.
type object struct {
	id   int
	next *object
	mark [2]int
}

//go:noinline
func newObject(id int) *object { return &object{id: id, mark: [2]int{^id, id * 31}} }

func (o *object) check(id int) {
	if o.id != id || o.mark != [2]int{^id, id * 31} {
		cases.Check(false, "object %d was overwritten: %v", id, *o)
	}
}

var sink any

// collectAndReuse collects, and then overwrites the slots that became free.
func collectAndReuse() {
	for range 2 {
		runtime.GC()
		for range cases.Scale(5000) {
			sink = newObject(-1)
		}
	}
}

// eventually collects until done holds.
func eventually(what string, done func() bool) {
	for round := 0; !done(); round++ {
		cases.Check(round < 1000, "after %d collections, still not true: %s", round, what)
		runtime.GC()
		time.Sleep(time.Duration(round) * 20 * time.Microsecond)
	}
}

func stats() *runtime.MemStats {
	s := new(runtime.MemStats)
	runtime.ReadMemStats(s)
	return s
}

// churn allocates that many megabytes of garbage.
func churn(megabytes int) {
	for range megabytes * 16 {
		sink = make([]byte, megabyte/16)
	}
}
