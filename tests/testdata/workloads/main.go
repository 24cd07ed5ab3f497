// Workloads are the programs that tests/bench times. With no arguments it lists them.
//
//	workloads NAME [DIVISOR]
//
// Each does a fixed amount of work, cut by the divisor, and prints a checksum on which both runtimes must agree.
// Figures that only it can measure go to standard error, as lines of "VALUE UNIT".
package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/mote/mote/tests/internal/cases"
)

var divisor = 1

func main() {
	if len(os.Args) > 2 {
		divisor = cases.Must(strconv.Atoi(os.Args[2]))
	}
	cases.Main()
}

// add registers work at a small and a large size. Both do about the same number of operations.
func add(name string, small, large, operations int, work func(size, operations int) int) bool {
	once(name+"/small", func() int { return work(small, operations/divisor) })
	return once(name+"/large", func() int { return work(large, operations/divisor) })
}

// scale registers a load at a size and at ten times that, to show how its cost grows.
func scale(name string, size int, work func(size int) int) bool {
	once("load/"+name+"/1x", func() int { return work(size / divisor) })
	return once("load/"+name+"/10x", func() int { return work(10 * size / divisor) })
}

func once(name string, work func() int) bool {
	return cases.Add(name, func() {
		fmt.Println(work())
		figure(peakMegabytes(), "peak")
	})
}

// repeat calls round, which does size operations, often enough to do them all. It adds up the results.
func repeat(size, operations int, round func() int) (sum int) {
	for range max(1, operations/size) {
		sum += round()
	}
	return sum
}

func figure(value float64, unit string) { fmt.Fprintln(os.Stderr, value, unit) }

// The peak that the kernel reports to our parent starts from the parent's own size. This one does not.
func peakMegabytes() (kilobytes float64) {
	_, rest, _ := strings.Cut(string(cases.Must(os.ReadFile("/proc/self/status"))), "VmHWM:")
	cases.Must(fmt.Sscan(rest, &kilobytes))
	return kilobytes / 1024
}

// scatter maps a counter to well-spread indexes below n, at almost no cost.
func scatter(i, n int) int { return int(uint64(uint32(i)*2654435761) * uint64(n) >> 32) }
