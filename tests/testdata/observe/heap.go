package main

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/mote/mote/tests/internal/cases"
)

var (
	kept [3][100]any
	sink []byte
)

//go:noinline
func newSmall() any { return new([2]*int) }

//go:noinline
func newMedium() any { return new([64]*int) }

//go:noinline
func newLarge() any { return new([64 << 10]byte) }

// heapTotal adds up the records of the objects that a function allocated.
func heapTotal(function string) (total runtime.MemProfileRecord) {
	for _, r := range fetch(func(p []runtime.MemProfileRecord) (int, bool) { return runtime.MemProfile(p, true) }) {
		if strings.HasPrefix(outline(r.Stack()), function+" ") {
			total.AllocObjects += r.AllocObjects
			total.AllocBytes += r.AllocBytes
			total.FreeObjects += r.FreeObjects
			total.FreeBytes += r.FreeBytes
		}
	}
	return total
}

var _ = cases.Add("heap-profile-of-every-object", func() {
	runtime.MemProfileRate = 1
	debug.SetGCPercent(-1) // stock Go charges what a collection allocates to the function that started it
	for kind, allocate := range []func() any{newSmall, newMedium, newLarge} {
		for i := range 300 {
			kept[kind][i%100] = allocate()
		}
	}
	runtime.GC()
	runtime.GC()
	for _, function := range []string{"main.newSmall", "main.newMedium", "main.newLarge"} {
		total := heapTotal(function)
		fmt.Println(function, total.AllocObjects, total.AllocBytes, total.InUseObjects(), total.InUseBytes())
	}
})

//go:noinline
func firstOfRound(size int) { sink = make([]byte, size) }

//go:noinline
func restOfRound(size int) { sink = make([]byte, size) }

// A round fills a page, so a sampler that favoured any place in a block would favour one function.
var _ = cases.Add("heap-profile-is-unbiased", func() {
	const rate, size, perRound = 8 << 10, 64, 64
	runtime.MemProfileRate = rate
	rounds := cases.Scale(100_000)
	for range rounds {
		firstOfRound(size)
		for range perRound - 1 {
			restOfRound(size)
		}
	}
	runtime.GC()
	runtime.GC()
	for function, count := range map[string]int{"main.firstOfRound": rounds, "main.restOfRound": rounds * (perRound - 1)} {
		got, want := float64(heapTotal(function).AllocObjects), float64(count)*(1-math.Exp(-float64(size)/rate))
		cases.Check(math.Abs(got-want) < 8*math.Sqrt(want)+want/100, "%s has %v samples, want about %.0f", function, got, want)
	}
	fmt.Println("both get their share of the objects of size", len(sink))
})

var _ = cases.Add("heap-profile-off", func() {
	runtime.MemProfileRate = 0
	debug.SetGCPercent(-1)
	for range 300 {
		kept[0][0] = newLarge()
	}
	runtime.GC()
	const noticed = 1 // stock Go takes a last sample when it sees the new rate
	fmt.Println(heapTotal("main.newLarge").AllocObjects <= noticed)
})
