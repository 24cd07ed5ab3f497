package bench

// What is measured, and how samples are summed up.

import (
	"fmt"
	"slices"
)

type metric int

const (
	wallTime metric = iota
	cpuTime
	peakMemory
	pageFaults
	systemCalls
	threads
	fileSize
)

var metrics = [...]struct {
	title  string // in the table
	key    string // in JSON
	unit   string // for benchstat
	format func(float64) string
}{
	wallTime:    {"Wall time", "wall_ns", "ns/op", formatTime},
	cpuTime:     {"CPU time", "cpu_ns", "cpu-ns/op", formatTime},
	peakMemory:  {"Peak resident memory", "peak_rss_bytes", "peak-RSS-bytes", formatBytes},
	pageFaults:  {"Page faults", "page_faults", "faults/op", formatCount},
	systemCalls: {"System calls", "system_calls", "syscalls/op", formatCount},
	threads:     {"Threads", "threads", "threads/op", formatCount},
	fileSize:    {"File size", "file_bytes", "file-bytes", formatBytes},
}

func (s *subject) add(m metric, value int64) { s.samples[m] = append(s.samples[m], float64(value)) }

// A summary uses quartiles, because launch times have a long tail that is the machine's doing.
type summary struct {
	Samples int     `json:"samples"`
	Min     float64 `json:"min"`
	Q1      float64 `json:"q1"`
	Median  float64 `json:"median"`
	Q3      float64 `json:"q3"`
	Max     float64 `json:"max"`
	// Ratios of medians. They are 0 where there is nothing to compare with.
	ToFloor float64 `json:"to_floor,omitempty"`
	ToStock float64 `json:"to_stock,omitempty"`
}

func summarize(samples []float64) summary {
	sorted := slices.Sorted(slices.Values(samples))
	if len(sorted) == 0 {
		return summary{}
	}
	return summary{
		Samples: len(sorted), Min: sorted[0], Max: sorted[len(sorted)-1],
		Q1: quantile(sorted, 0.25), Median: quantile(sorted, 0.5), Q3: quantile(sorted, 0.75),
	}
}

// summarize returns a summary with no Samples for a metric that was not measured.
func (s *subject) summarize(m metric, floor *subject) summary {
	sum := summarize(s.samples[m])
	ratioTo := func(base *subject) float64 {
		if base != nil && base != s {
			if median := base.summarize(m, nil).Median; median > 0 {
				return sum.Median / median
			}
		}
		return 0
	}
	sum.ToFloor, sum.ToStock = ratioTo(floor), ratioTo(s.stock)
	return sum
}

// quantile interpolates between the two nearest samples.
func quantile(sorted []float64, q float64) float64 {
	position := q * float64(len(sorted)-1)
	below := int(position)
	above := min(below+1, len(sorted)-1)
	return sorted[below] + (position-float64(below))*(sorted[above]-sorted[below])
}

func formatTime(ns float64) string { return scaled(ns, 1000, "ns", "µs", "ms", "s") }
func formatBytes(n float64) string { return scaled(n, 1024, "B", "KiB", "MiB", "GiB") }
func formatCount(n float64) string { return fmt.Sprintf("%.0f", n) }

// scaled gives three digits in the first unit that is large enough.
func scaled(value, step float64, units ...string) string {
	if value < step {
		return formatCount(value) + " " + units[0]
	}
	for value >= step && len(units) > 1 {
		value, units = value/step, units[1:]
	}
	return threeDigits(value) + " " + units[0]
}

func threeDigits(value float64) string {
	switch {
	case value >= 99.95:
		return fmt.Sprintf("%.0f", value)
	case value >= 9.995:
		return fmt.Sprintf("%.1f", value)
	case value >= 0.1:
		return fmt.Sprintf("%.2f", value)
	}
	return fmt.Sprintf("%.3f", value)
}
