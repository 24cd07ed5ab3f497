// The differential suite: every case under testdata, built by mote and by stock Go, must do the same.
//
// Subtests are named MODE/TOPIC/CASE, and then procs=N in concurrent topics. Only what -run selects is built.

package tests

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mote/mote/tests/internal/cases"
	"github.com/mote/mote/tests/internal/harness"
)

// Each mode compiles the standard library again, so heavy imports are built in few of them.
var modes = []struct {
	name      string
	toolchain harness.Toolchain
	heavy     bool
	topics    []string // without -full only these, unless it is nil
}{
	{"go1.26", harness.Toolchain{Release: harness.Go126}, true, nil},
	{"go1.27", harness.Toolchain{Release: harness.Go127}, true, nil},
	{"noopt", harness.Mote.With("-gcflags=all=-N -l"), false, nil},
	{"check", harness.Mote.With("-check"), true, nil},
	{"lowpause-check", harness.Mote.With("-lowpause", "-check"), false, []string{"language", "memory", "sched"}},
	{"lowpause-1.26", harness.Toolchain{Release: harness.Go126}.With("-lowpause"), false, []string{}},
	{"lowpause-1.27", harness.Toolchain{Release: harness.Go127}.With("-lowpause"), false, []string{}},
}

type topic struct {
	name       string
	concurrent bool // run with GOMAXPROCS 1, 2 and 8
	heavy      bool
}

var topics = []topic{
	{name: "language"},
	{name: "memory", concurrent: true},
	{name: "sched", concurrent: true},
	{name: "system", concurrent: true},
	{name: "web", concurrent: true, heavy: true},
	{name: "observe", concurrent: true, heavy: true},
}

func TestDifferential(t *testing.T) {
	for _, mode := range modes {
		t.Run(mode.name, func(t *testing.T) {
			for _, topic := range topics {
				if topic.heavy && !*full && (!mode.heavy || mode.toolchain.Switches()) {
					continue
				}
				if !*full && mode.topics != nil && !slices.Contains(mode.topics, topic.name) {
					continue
				}
				t.Run(topic.name, func(t *testing.T) {
					t.Parallel()
					compareTopic(t, mode.toolchain, topic)
				})
			}
		})
	}
}

func compareTopic(t *testing.T, toolchain harness.Toolchain, topic topic) {
	pkg := "./tests/testdata/" + topic.name
	pair := binaryPair{
		stock:  build(t, toolchain.Reference(), pkg),
		mote:   build(t, toolchain, pkg),
		recipe: toolchain.Describe("build", "-o", topic.name, pkg),
		name:   topic.name,
	}
	for _, c := range listCases(t, pair.stock) {
		t.Run(c.Name, func(t *testing.T) {
			if !topic.concurrent {
				pair.compare(t, c)
				return
			}
			for _, procs := range []string{"1", "2", "8"} {
				variant := c
				variant.Env = append([]string{"GOMAXPROCS=" + procs}, c.Env...)
				t.Run("procs="+procs, func(t *testing.T) { pair.compare(t, variant) })
			}
		})
	}
}

func listCases(t *testing.T, binary string) []cases.Case {
	var list []cases.Case
	for line := range strings.Lines(run(command(t, binary)).Stdout) {
		words := strings.Fields(line)
		list = append(list, cases.Case{
			Name:     words[0],
			Crashes:  slices.Contains(words[1:], "crashes"),
			Headline: slices.Contains(words[1:], "headline"),
			Env:      slices.DeleteFunc(words[1:], func(word string) bool { return !strings.Contains(word, "=") }),
		})
	}
	if len(list) == 0 {
		t.Fatalf("%s lists no cases", binary)
	}
	return list
}

type binaryPair struct {
	stock, mote  string
	recipe, name string // how to build the second by hand, and its name then
}

// references holds stock's results. A case does the same under any GOMAXPROCS, so one run serves all.
var references sync.Map

func (p binaryPair) compare(t *testing.T, c cases.Case) {
	runCase := func(binary string) harness.Result {
		cmd := command(t, binary, c.Name)
		cmd.Env = append(cmd.Env, c.Env...)
		return run(cmd)
	}
	reference, _ := references.LoadOrStore(p.stock+" "+c.Name, sync.OnceValue(func() harness.Result { return runCase(p.stock) }))
	want := reference.(func() harness.Result)()
	if broken(c, want) {
		t.Fatalf("the case itself is wrong, for on stock Go it gives %.1500v", want)
	}
	got := runCase(p.mote)
	normalise := harness.Normalise
	if c.Headline {
		normalise = harness.Headline
	}
	if problems := differences(got, want, normalise); problems != "" {
		t.Errorf("%sto repeat: %s && env %s ./%s %s\nmote's stderr:\n%.4000s",
			problems, p.recipe, strings.Join(c.Env, " "), p.name, c.Name, got.Stderr)
	}
}

// broken keeps a case from passing because it fails on both sides, or says nothing.
func broken(c cases.Case, stock harness.Result) bool {
	return stock.OK() == c.Crashes || stock.Stdout+stock.Stderr == "" ||
		stock.Status == harness.TimedOut || stock.Status == fmt.Sprint("exit status ", cases.FailureStatus)
}

func differences(got, want harness.Result, normalise func(string) string) string {
	return harness.FirstDifference("status", got.Status, want.Status) +
		harness.FirstDifference("stdout", got.Stdout, want.Stdout) +
		harness.FirstDifference("stderr", normalise(got.Stderr), normalise(want.Stderr))
}
