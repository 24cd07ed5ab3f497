// Conformance runs test suites that others wrote, with mote's runtime in place of Go's.
//
//	go run ./tests/conformance [flags]
//
// A test counts against mote when stock Go passes it and mote does not. The run fails if such a test is missing
// from exceptions.txt, or if a test listed there passes. Stock Go runs only where mote fails, unless -counts is set,
// and its results are kept in the user's cache directory.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

var (
	partList = flag.String("parts", "1,2,3,4,5", "the parts to run: 1 GOROOT/test, 2 standard library, 3 modules, 4 programs, 5 ecosystem")
	release  = flag.String("release", "", "the Go `release`, 1.26 or 1.27 (default: the running one)")
	pattern  = flag.String("run", "", "run only the files, packages and programs whose names match this `regexp`")
	only     = flag.String("test", "", "in packages, run only the test functions that match this `regexp`")
	ci       = flag.Bool("ci", false, "run part 1 and the core packages of part 2")
	counts   = flag.Bool("counts", false, "run stock Go on everything, so that the totals count exactly what it passes")
	check    = flag.Bool("check", false, "build in mote's checking mode")
	lowPause = flag.Bool("lowpause", false, "build with -lowpause")
	onStock  = flag.Bool("stock", false, "put stock Go in mote's place, to test this program")
	workers  = flag.Int("j", runtime.GOMAXPROCS(0), "how many tests to run at once")
	limit    = flag.Duration("limit", time.Minute, "when a test file counts as hung; a package or program gets five times as long")
	logDir   = flag.String("out", "", "the `folder` for the output of failures (default: a new temporary one)")
	testDir  = flag.String("testdir", "", "Go's test `folder`, which toolchains in the module cache lack (default: the installed one)")
)

// A part is one suite.
type part struct {
	title string
	rate  float64 // the share of stock's passes that mote must reach, listed exceptions or not
	jobs  func(stock harness.Toolchain) ([]job, error)
}

var parts = []part{
	{"GOROOT/test", 0.99, gorootJobs},
	{"standard library", 0.995, stdJobs},
	{"modules", 0, moduleJobs},
	{"programs", 0, programJobs},
	{"ecosystem", 0, ecosystemJobs},
}

// A job is what is built and run as a unit: a test file, a package or a program.
type job struct {
	name    string
	version string // what its result on stock Go depends on, besides the toolchain
	run     func(harness.Toolchain) results
}

// results maps a job's name, and for a package also NAME.TestFunction, to what happened.
type results map[string]outcome

type outcome struct {
	Passed, Skipped bool
	log             string
}

func (r results) clean() bool {
	for _, outcome := range r {
		if !outcome.Passed && !outcome.Skipped {
			return false
		}
	}
	return true
}

func single(name string, err error) results {
	if err != nil {
		return results{name: {log: err.Error()}}
	}
	return results{name: {Passed: true}}
}

func selected(name string) bool { return filter.MatchString(name) }

var filter *regexp.Regexp

func main() {
	if len(os.Args) > 1 && os.Args[1] == insideNamespace {
		fmt.Fprintln(os.Stderr, "conformance:", enterNamespace(os.Args[2:]))
		os.Exit(1)
	}
	flag.Parse()
	err := runParts()
	harness.Cleanup()
	if err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func runParts() error {
	chosen, toolchain, err := settings()
	if err != nil {
		return err
	}
	judge, err := newJudge(toolchain)
	if err != nil {
		return err
	}
	// One clear error serves better than a thousand failures.
	if _, err := toolchain.Build("./examples/args"); err != nil {
		return err
	}
	var tallies []*tally
	for _, part := range chosen {
		jobs, err := part.jobs(toolchain.Reference())
		if err != nil {
			return fmt.Errorf("%s: %w", part.title, err)
		}
		if len(jobs) > 0 {
			tallies = append(tallies, runJobs(judge, part, jobs))
		}
	}
	return report(tallies, judge.version)
}

func settings() (chosen []part, toolchain harness.Toolchain, err error) {
	if flag.NArg() > 0 || *workers < 1 {
		return nil, toolchain, errors.New("it takes only flags, and -j at least 1; see -help")
	}
	if *ci {
		*partList = "1,2"
	}
	for word := range strings.SplitSeq(*partList, ",") {
		index := slices.Index([]string{"1", "2", "3", "4", "5"}, word)
		if index < 0 {
			return nil, toolchain, fmt.Errorf("there is no part %q; the parts are 1 to 5", word)
		}
		chosen = append(chosen, parts[index])
	}
	if filter, err = regexp.Compile(*pattern); err != nil {
		return nil, toolchain, fmt.Errorf("-run: %w", err)
	}
	toolchain = harness.Toolchain{Stock: *onStock}
	if *check {
		toolchain = toolchain.With("-check")
	}
	if *lowPause {
		toolchain = toolchain.With("-lowpause")
	}
	toolchain.Release, err = harness.ParseRelease(*release)
	return chosen, toolchain, err
}

func runJobs(judge *judge, part part, jobs []job) *tally {
	queue := make(chan job, len(jobs))
	for _, job := range jobs {
		queue <- job
	}
	close(queue)
	sum := &tally{part: part, jobs: len(jobs), started: time.Now()}
	var wg sync.WaitGroup
	for range *workers {
		wg.Go(func() {
			for job := range queue {
				sum.add(job.name, judge.run(job))
			}
		})
	}
	wg.Wait()
	return sum
}

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		if err := writeFile(filepath.Join(dir, name), text); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}
