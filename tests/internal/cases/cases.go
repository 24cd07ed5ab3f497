// Package cases lets one binary hold many small test programs, because linking costs more than running.
//
// "BINARY NAME" runs one case. With no arguments the binary lists its cases, one a line, for the differential suite.
// A case prints only what every correct runtime prints, whatever the schedule, the optimiser and Scale do.
package cases

import (
	"fmt"
	"os"
)

// A Case is one program.
type Case struct {
	Name     string
	Env      []string // settings that the suite adds to the environment
	Crashes  bool     // it does not exit with status 0
	Headline bool     // its tracebacks vary between runs, so only the text before them is compared
	Hidden   bool     // it is not compared: other cases or tests start it
	Run      func()
}

var all []Case

// Add registers c. It has a result so that a declaration can call it.
func (c Case) Add() bool {
	all = append(all, c)
	return true
}

// Add registers a case that exits with status 0.
func Add(name string, run func()) bool { return Case{Name: name, Run: run}.Add() }

// Crash registers a case that ends in any other way.
func Crash(name string, run func()) bool { return Case{Name: name, Crashes: true, Run: run}.Add() }

// Fatal is Crash for a case whose tracebacks vary between runs.
func Fatal(name string, run func()) bool {
	return Case{Name: name, Crashes: true, Headline: true, Run: run}.Add()
}

// Hidden registers a program that is only run by name.
func Hidden(name string, run func()) bool { return Case{Name: name, Hidden: true, Run: run}.Add() }

// Main runs the case that the first argument names.
func Main() {
	if len(os.Args) < 2 {
		list()
		return
	}
	for _, c := range all {
		if c.Name == os.Args[1] {
			c.Run()
			return
		}
	}
	Check(false, "there is no case %q; run without arguments for a list", os.Args[1])
}

func list() {
	for _, c := range all {
		if c.Hidden {
			continue
		}
		fmt.Print(c.Name)
		if c.Crashes {
			fmt.Print(" crashes")
		}
		if c.Headline {
			fmt.Print(" headline")
		}
		for _, setting := range c.Env {
			fmt.Print(" ", setting)
		}
		fmt.Println()
	}
}

// FailureStatus is the exit status after a failed Check, which no crash shares.
const FailureStatus = 99

// Check ends the program unless ok. Its message may hold figures that vary, since a correct run never prints it.
func Check(ok bool, format string, args ...any) {
	if !ok {
		fmt.Fprintf(os.Stderr, "check failed: "+format+"\n", args...)
		os.Exit(FailureStatus)
	}
}

// Do ends the program if err is not nil.
func Do(err error) {
	if err != nil {
		Check(false, "%v", err)
	}
}

// Must returns v, or ends the program if err is not nil.
func Must[T any](v T, err error) T {
	Do(err)
	return v
}

// Try calls f and prints what it panics with.
func Try(label string, f func()) {
	defer func() {
		value := recover()
		_, fromRuntime := value.(interface{ RuntimeError() })
		fmt.Printf("%s: %v (runtime.Error: %t)\n", label, value, fromRuntime)
	}()
	f()
}

// Scale returns a count of repetitions: n, or far fewer in the slow checking mode.
func Scale(n int) int {
	if Checking {
		return max(n/100, min(n, 10))
	}
	return n
}
