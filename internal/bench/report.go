package bench

// The three forms of the report. In each, subjects[0] is the floor.

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

const barWidth = 24

func writeTable(w io.Writer, subjects []*subject) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for m := range metrics {
		writeBlock(table, metric(m), subjects)
	}
	table.Flush()
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(w, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	if rounds := len(subjects[0].samples[wallTime]); rounds > 0 {
		_, err := fmt.Fprintf(w, "Timed %d launches of each, interleaved. The floor is an executable that only exits.\n", rounds)
		return err
	}
	return nil
}

func writeBlock(table io.Writer, m metric, subjects []*subject) {
	sums := make([]summary, len(subjects))
	largest, measured := 0.0, false
	for i, s := range subjects {
		sums[i] = s.summarize(m, subjects[0])
		largest = max(largest, sums[i].Median)
		measured = measured || i > 0 && sums[i].Samples > 0
	}
	if !measured {
		return
	}
	format := metrics[m].format
	fmt.Fprintf(table, "%s\tmedian\tmiddle half\tto floor\tto stock\t\n", metrics[m].title)
	for i, sum := range sums {
		if sum.Samples == 0 {
			continue
		}
		spread := ""
		if low, high := format(sum.Q1), format(sum.Q3); low != high {
			spread = low + " – " + high
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\t%s\n", printable(subjects[i].label()), format(sum.Median), spread,
			formatRatio(sum.ToFloor), formatRatio(sum.ToStock), bar(sum.Median, largest))
	}
	fmt.Fprint(table, "\t\t\t\t\t\n") // an empty row, so that the columns run on through it
}

func formatRatio(ratio float64) string {
	if ratio == 0 {
		return ""
	}
	return threeDigits(ratio) + "×"
}

// bar draws value to the nearest eighth of a cell, but never less than one.
func bar(value, largest float64) string {
	if value <= 0 {
		return ""
	}
	eighths := max(1, int(math.Round(value/largest*barWidth*8)))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// printable keeps a file's name from breaking the table or steering the terminal.
func printable(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

func writeJSON(w io.Writer, subjects []*subject) error {
	type program struct {
		Name    string             `json:"name"`
		Kind    kind               `json:"kind"`
		Error   string             `json:"error,omitempty"`
		Metrics map[string]summary `json:"metrics,omitempty"`
	}
	var programs []program
	for _, s := range subjects {
		p := program{Name: s.name, Kind: s.kind, Metrics: map[string]summary{}}
		if s.err != nil {
			p.Error = s.err.Error()
		}
		for m, info := range metrics {
			if sum := s.summarize(metric(m), subjects[0]); sum.Samples > 0 {
				p.Metrics[info.key] = sum
			}
		}
		programs = append(programs, p)
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(map[string]any{"programs": programs})
}

// writeBenchstat gives every sample, so that benchstat can do its own statistics.
func writeBenchstat(w io.Writer, subjects []*subject) error {
	var text strings.Builder
	fmt.Fprintf(&text, "goos: linux\ngoarch: amd64\nUnit %s assume=exact\n", metrics[fileSize].unit)
	for _, s := range subjects {
		for i := 0; ; i++ {
			var values strings.Builder
			for m, info := range metrics {
				if i < len(s.samples[m]) {
					fmt.Fprintf(&values, "\t%.0f %s", s.samples[m][i], info.unit)
				}
			}
			if values.Len() == 0 {
				break
			}
			fmt.Fprintf(&text, "BenchmarkLaunch/program=%s/kind=%s\t1%s\n", benchmarkWord(s.name), s.kind, &values)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// benchmarkWord replaces what would end a part of a benchmark's name.
func benchmarkWord(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '/' || unicode.IsSpace(r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, strings.TrimPrefix(name, "./"))
}
