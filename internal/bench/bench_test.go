package bench

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
)

func example() []*subject {
	timed := func(name string, k kind, samples ...float64) *subject {
		s := &subject{name: name, kind: k}
		s.samples[wallTime] = samples
		return s
	}
	stock := timed("a b", kindStock, 800e3, 1200e3)
	mote := timed("a b", kindMote, 500e3, 100e3, 200e3, 9e9, 250e3)
	mote.stock = stock
	return []*subject{timed("floor", kindFloor, 100e3), mote, stock, {name: "broken", kind: kindGiven, err: errors.New("exit status 1")}}
}

func TestSummary(t *testing.T) {
	subjects := example()
	want := summary{Samples: 5, Min: 100e3, Q1: 200e3, Median: 250e3, Q3: 500e3, Max: 9e9, ToFloor: 2.5, ToStock: 0.25}
	if got := subjects[1].summarize(wallTime, subjects[0]); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTable(t *testing.T) {
	const want = `Wall time      median   middle half       to floor  to stock
  floor        100 µs                                         ██▍
  a b (mote)   250 µs   200 µs – 500 µs   2.50×     0.25×     ██████
  a b (stock)  1.00 ms  900 µs – 1.10 ms  10.0×               ████████████████████████

`
	var got strings.Builder
	if err := writeTable(&got, example()); err != nil || !strings.HasPrefix(got.String(), want) {
		t.Errorf("got %v and\n%s", err, &got)
	}
}

func TestBenchstatHasEverySample(t *testing.T) {
	var got strings.Builder
	if err := writeBenchstat(&got, example()); err != nil {
		t.Fatal(err)
	}
	if text := got.String(); strings.Count(text, "\nBenchmark") != 8 || !strings.Contains(text, "\nBenchmarkLaunch/program=a_b/kind=stock\t1\t1200000 ns/op\n") {
		t.Error(text)
	}
}

func TestLateFailureVoidsSamples(t *testing.T) {
	steady, flaky := &subject{name: "steady"}, &subject{name: "flaky"}
	more := func(round int, _ time.Duration) bool { return round < 5 }
	interleave(context.Background(), []contender{{subject: steady}, {subject: flaky}}, more, func(c contender, round int) error {
		c.add(wallTime, 1)
		if c.subject == flaky && round == 2 {
			return errors.New("exit status 1")
		}
		return nil
	})
	if len(steady.samples[wallTime]) != 5 || len(flaky.samples[wallTime]) != 0 || flaky.err == nil {
		t.Errorf("got %+v and %+v", steady, flaky)
	}
}

func TestBadOptions(t *testing.T) {
	for _, line := range []string{"-runs 0", "-runs x", "-runs", "-time 5", "-timeout -1s", "-json -benchstat", "-json=perhaps", "-o x", "-n 5"} {
		words := strings.Fields(line)
		name, _, _ := strings.Cut(words[0], "=")
		if _, err := ParseOptions(words); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v, want an error that names the flag", line, err)
		}
	}
}
