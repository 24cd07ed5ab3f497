package command

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const doesEverything = `package main

import "runtime"

func main() {
	results := make(chan int)
	go worker(results)
	println(<-results)
	runtime.GC()
	panic("the trace outlives me")
}

func worker(results chan<- int) { results <- depth(1000) }

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}
`

type traceEvent struct {
	Name, Ph string
	Ts, Dur  float64
	Pid, Tid int
	Args     map[string]any
}

func TestRunTrace(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.go": doesEverything, "a trace.json": strings.Repeat("older ", 100_000)}).with("GOMAXPROCS=1")
	result := p.try("run", "-trace", "a trace.json", ".")
	wantEqual(t, result.Status, "exit status 2")
	wantContains(t, result.Stderr, "1000\npanic: the trace outlives me")

	var trace struct{ TraceEvents []traceEvent }
	check(t, json.Unmarshal([]byte(p.read("a trace.json")), &trace))
	slices.SortStableFunc(trace.TraceEvents, func(a, b traceEvent) int { return cmp.Compare(a.Ts, b.Ts) })
	names, happened, busyUntil := map[int]string{}, map[string]string{}, map[int]float64{}
	for _, e := range trace.TraceEvents {
		if e.Name == "thread_name" {
			names[e.Tid] = e.Args["name"].(string)
			continue
		}
		happened[names[e.Tid]] += e.Name + "; "
		if e.Ph == "X" {
			if e.Ts < busyUntil[e.Tid]-0.0001 {
				t.Errorf("%s begins before the last span of %s has ended", e.Name, names[e.Tid])
			}
			busyUntil[e.Tid] = e.Ts + e.Dur
		}
	}
	wantContains(t, happened["stage"], "runtime boot; ", "main; ")
	wantContains(t, happened["collector"], "collection; ")
	wantContains(t, happened["thread"], "g1 runtime.main; g2 main.worker; ")
	wantContains(t, happened["g1 runtime.main"], "running; ", "blocked: chan receive; runnable; running; ")
	wantContains(t, happened["g2 main.worker"], "runnable; running; stack moves; ")

	p.refused("-trace takes a file", "run", "-trace", "main.go")
	p.refused("no such file", "run", "-trace", "missing/trace.json", ".")
	p.refused("no symbol runtime.traceLog", "size", "-why", "runtime.traceLog") // in a normal build
}

func TestBenchPhases(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.go": "package main\n\nfunc init() { println() }\nfunc init() { println() }\nfunc main() {}\n"})
	var report struct {
		Phases []struct {
			Name    string
			Samples int
		}
	}
	check(t, json.Unmarshal([]byte(p.try("bench", "-phases", "-runs=5", "-json").Stdout), &report))
	got := ""
	for _, phase := range report.Phases {
		got += fmt.Sprint(phase.Name, " ", phase.Samples, "; ")
	}
	wantEqual(t, got, "kernel 5; runtime boot 5; init main 5; main 5; exit 5; ")
	p.refused("-phases takes one main package", "bench", "-phases", "go.mod")
}
