package main

import (
	"regexp"
	"strings"
	"testing"
)

func figures(values ...float64) (out []figure) {
	for _, value := range values {
		out = append(out, figure{value: value})
	}
	return out
}

func TestMedians(t *testing.T) {
	got := medians([]sample{{figures: figures(9, 1)}, {figures: figures(1, 2)}, {figures: figures(2, 8)}, {figures: figures(4, 2)}})
	if got[0].value != 3 || got[1].value != 2 {
		t.Error(got)
	}
}

func TestSummary(t *testing.T) {
	var out strings.Builder
	report := table{out: &out}
	report.add(row{"alloc/a", figures(10, 10, 9), figures(80, 10, 2)})
	report.add(row{"goroutine/b", figures(20, 10, 200), figures(10, 10, 100)})
	report.summarise()
	want := regexp.MustCompile(`geomean alloc\+goroutine \(2\) +\| +0.50 \| +1.00 \| +3.00\ntoo slow: goroutine/b .*\ntoo large: goroutine/b .*\n$`)
	if !want.MatchString(out.String()) {
		t.Error(out.String())
	}
}
