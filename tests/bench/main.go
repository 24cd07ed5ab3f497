// Bench times running programs, built by mote and by stock Go with default settings.
//
//	go run ./tests/bench [flags] [PATTERN]
//
// The two builds take turns, so that both meet the same machine, and each figure is a median.
// They must print the same, or the workload is reported and not timed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"

	"github.com/mote/mote/tests/internal/harness"
)

var (
	quick    = flag.Bool("quick", false, "one run of a quarter of the work: about a second a workload")
	count    = flag.Int("count", 5, "runs of each build")
	release  = flag.String("release", "", "the Go `release`, 1.26 or 1.27 (default: the running one)")
	lowPause = flag.Bool("lowpause", false, "build with -lowpause")
	onStock  = flag.Bool("stock", false, "put stock Go in mote's place, to see the noise")
)

// A workload builds itself with a toolchain if need be, and runs once.
type workload struct {
	name string // CLASS/NAME/SIZE
	once bool   // too long to repeat
	run  func(harness.Toolchain) (sample, error)
}

// A sample is one run.
type sample struct {
	output  string
	figures []figure // wall time, CPU time and peak memory, and then the workload's own
}

type figure struct {
	value float64
	unit  string
}

func main() {
	flag.Parse()
	err := benchmark()
	harness.Cleanup()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func benchmark() error {
	if flag.NArg() > 1 || *count < 1 {
		return errors.New("it takes flags and then one pattern, and -count at least 1; see -help")
	}
	pattern, err := regexp.Compile(flag.Arg(0))
	if err != nil {
		return err
	}
	mote := harness.Toolchain{Stock: *onStock}
	if *lowPause {
		mote = mote.With("-lowpause")
	}
	if mote.Release, err = harness.ParseRelease(*release); err != nil {
		return err
	}
	version, err := mote.GoEnv("GOVERSION")
	if err != nil {
		return err
	}
	all, err := workloads(mote.Reference())
	if err != nil {
		return err
	}

	fmt.Printf("%s, %d cores. Ratios are mote's figure over stock's: below 1 is better.\n", version, runtime.NumCPU())
	if *quick {
		fmt.Println("Quick: a quarter of the work and of the studies' sizes, run once.")
	}
	var problems []error
	table := table{out: os.Stdout}
	for _, w := range all {
		if !pattern.MatchString(w.name) {
			continue
		}
		if r, err := measure(w, mote); err != nil {
			fmt.Println(w.name, "failed")
			problems = append(problems, fmt.Errorf("%s: %w", w.name, err))
		} else {
			table.add(r)
		}
	}
	if len(table.rows)+len(problems) == 0 {
		return fmt.Errorf("no workload matches %s", pattern)
	}
	table.summarise()
	return errors.Join(problems...)
}

func measure(w workload, mote harness.Toolchain) (row, error) {
	runs := *count
	if *quick || w.once {
		runs = 1
	}
	toolchains := [2]harness.Toolchain{mote, mote.Reference()}
	var samples [2][]sample
	for run := range runs {
		for turn := range 2 {
			side := (run + turn) % 2 // neither always goes first
			s, err := w.run(toolchains[side])
			if err != nil {
				return row{}, err
			}
			samples[side] = append(samples[side], s)
		}
		if difference := harness.FirstDifference("output", samples[0][run].output, samples[1][run].output); difference != "" {
			return row{}, errors.New(difference)
		}
	}
	return row{w.name, medians(samples[0]), medians(samples[1])}, nil
}
