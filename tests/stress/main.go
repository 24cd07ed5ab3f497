// Stress runs seeded random programs that check themselves, in normal and checking modes with GOMAXPROCS 1, 2 and 8.
//
//	go run ./tests/stress [flags]
//
// It stops at the first crash, hang or growth in memory, and says how to run that program again.
// A seed fixes what the program does, though not how its goroutines interleave.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

const program = "./tests/testdata/stress"

// A plan says what to run. Each run takes the next seed, and the seed picks the mode and GOMAXPROCS.
type plan struct {
	toolchain   harness.Toolchain
	total, each time.Duration
	seed        uint64
}

func main() {
	var p plan
	flag.DurationVar(&p.total, "duration", 30*time.Minute, "how long to go on")
	flag.DurationVar(&p.each, "each", 30*time.Second, "how long each program runs")
	flag.Uint64Var(&p.seed, "seed", 0, "the first seed")
	flag.BoolVar(&p.toolchain.Stock, "stock", false, "put stock Go in mote's place, to test the programs")
	flag.Func("release", "the Go `release`, 1.26 or 1.27 (default: the running one)", func(name string) (err error) {
		p.toolchain.Release, err = harness.ParseRelease(name)
		return err
	})
	lowPause := flag.Bool("lowpause", false, "build with -lowpause")
	flag.Parse()
	if *lowPause {
		p.toolchain = p.toolchain.With("-lowpause")
	}
	if flag.NArg() > 0 || p.each <= 0 || p.total <= 0 {
		fmt.Fprintln(os.Stderr, "stress: it takes only flags, and durations above zero; see -help")
		os.Exit(2)
	}
	err := p.run(os.Stdout)
	harness.Cleanup()
	if err != nil {
		fmt.Fprintln(os.Stderr, "stress:", err)
		os.Exit(1)
	}
}

func (p plan) run(progress io.Writer) error {
	for seed, left := p.seed, p.total; left > 0; seed, left = seed+1, left-p.each {
		toolchain, mode := p.toolchain, "normal"
		if seed%2 == 1 {
			toolchain, mode = toolchain.With("-check"), "checking"
		}
		procs := fmt.Sprint("GOMAXPROCS=", []int{1, 2, 8}[seed%3])
		binary, err := toolchain.Build(program)
		if err != nil {
			return err
		}
		duration := min(p.each, left)
		cmd := exec.Command(binary, fmt.Sprint(seed), duration.String())
		cmd.Env = append(os.Environ(), procs)
		result := harness.Run(cmd, duration+2*time.Minute)
		if !result.OK() || result.Stderr != "" {
			return fmt.Errorf("%v\nto repeat: %s %s", result, procs, toolchain.Describe("run", program, cmd.Args[1], cmd.Args[2]))
		}
		fmt.Fprintf(progress, "seed %d, %s mode, %s: %s; %v to go\n", seed, mode, procs, result.Stdout, left-duration)
	}
	return nil
}
