// The workloads: those of testdata/workloads, and whole programs on real input.

package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

const (
	workloadsPackage = "./tests/testdata/workloads"
	limit            = 5 * time.Minute
)

func divisor() int {
	if *quick {
		return 4
	}
	return 1
}

func workloads(stock harness.Toolchain) (all []workload, err error) {
	goroot, err := stock.GoEnv("GOROOT")
	if err != nil {
		return nil, err
	}
	lister, err := stock.Build(workloadsPackage)
	if err != nil {
		return nil, err
	}
	names, err := exec.Command(lister).Output()
	if err != nil {
		return nil, err
	}
	for name := range strings.FieldsSeq(string(names)) {
		all = append(all, workload{name: name, run: func(t harness.Toolchain) (sample, error) {
			binary, err := t.Build(workloadsPackage)
			if err != nil {
				return sample{}, err
			}
			cmd := exec.Command(binary, name, fmt.Sprint(divisor()))
			cmd.Env = append(t.Environ(), "GOROOT="+goroot)
			return timeCommand(cmd)
		}})
	}

	noInput := func() (string, error) { return "", nil }
	packages := sync.OnceValues(func() (string, error) { return stock.Output(harness.Root(), "list", "-json", "std") })
	all = append(all,
		wholeProgram("gofmt/small", harness.Gofmt, noInput, filepath.Join(goroot, "src/net/http/server.go")),
		wholeProgram("gofmt/large", harness.Gofmt, noInput, filepath.Join(goroot, "src/net"), filepath.Join(goroot, "src/crypto")),
		wholeProgram("gojq/small", harness.Gojq, packages, "{ImportPath, files: (.GoFiles | length)}"),
		wholeProgram("gojq/large", harness.Gojq, packages, "--slurp", "[range(8) as $i | tostream | tojson] | group_by(length) | map(length)"),
		workload{name: "study/httpserver", once: true, run: plainLoad.run},
	)
	all = append(all, latencyStudies()...)
	slices.SortStableFunc(all, func(a, b workload) int { return strings.Compare(class(a.name), class(b.name)) })
	return all, nil
}

func class(name string) string {
	class, _, _ := strings.Cut(name, "/")
	return class
}

func wholeProgram(name, pkg string, input func() (string, error), args ...string) workload {
	return workload{name: "program/" + name, run: func(t harness.Toolchain) (sample, error) {
		binary, err := t.BuildTool(pkg)
		if err != nil {
			return sample{}, err
		}
		text, err := input()
		if err != nil {
			return sample{}, err
		}
		cmd := exec.Command(binary, args...)
		cmd.Stdin = strings.NewReader(text)
		return timeCommand(cmd)
	}}
}

func timeCommand(cmd *exec.Cmd) (sample, error) {
	digest := sha256.New()
	cmd.Stdout = digest
	result := harness.Run(cmd, limit)
	if !result.OK() {
		return sample{}, fmt.Errorf("%s: %.2000v", cmd, result)
	}
	// This peak is never below our own. Programs that stay smaller than that report theirs.
	s := newSample(result, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
	s.output = fmt.Sprintf("%x", digest.Sum(nil))
	for line := range strings.Lines(result.Stderr) {
		number, unit, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch value, err := strconv.ParseFloat(number, 64); {
		case err != nil: // such as a line of GODEBUG=gctrace=1
			fmt.Fprint(os.Stderr, line)
		case unit == "peak":
			s.figures[peak].value = value
		default:
			s.figures = append(s.figures, figure{value, unit})
		}
	}
	return s, nil
}

// The figures that every sample starts with, and their number.
const (
	wall = iota
	cpu
	peak
	standardFigures
)

func newSample(result harness.Result, peakMegabytes float64) sample {
	return sample{figures: []figure{
		wall: {result.Wall.Seconds() * 1000, "wall ms"},
		cpu:  {result.CPU.Seconds() * 1000, "CPU ms"},
		peak: {peakMegabytes, "peak MB"},
	}}
}
