// The report: a row for each workload as it finishes, then geometric means and the rows that miss their bounds.

package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

type row struct {
	name        string
	mote, stock []figure
}

func medians(samples []sample) []figure {
	figures := slices.Clone(samples[0].figures)
	for i := range figures {
		var values []float64
		for _, s := range samples {
			values = append(values, s.figures[i].value)
		}
		slices.Sort(values)
		figures[i].value = (values[len(values)/2] + values[(len(values)-1)/2]) / 2
	}
	return figures
}

func (r row) ratio(i int) float64 { return r.mote[i].value / r.stock[i].value }

// No workload may take over 1.1 times stock's time, or over both 1.25 times its memory and 8 MB more.
func (r row) tooSlow() bool { return r.ratio(wall) > 1.1 }
func (r row) tooLarge() bool {
	return r.ratio(peak) > 1.25 && r.mote[peak].value > r.stock[peak].value+8
}

// A load of ten times the size may take twice ten times as long, since it no longer fits in the caches.
func (r row) growsTooFast(smaller row) bool {
	name, scaled := strings.CutSuffix(r.name, "/10x")
	return scaled && smaller.name == name+"/1x" && r.mote[wall].value > 20*smaller.mote[wall].value
}

type table struct {
	out  io.Writer
	rows []row
}

const nameWidth = 34

func (t *table) add(r row) {
	if len(t.rows) == 0 {
		fmt.Fprintf(t.out, "\n%-*s", nameWidth, "")
		for _, f := range r.mote[:standardFigures] {
			fmt.Fprintf(t.out, " | %8s %7s %5s", f.unit, "stock", "ratio")
		}
		fmt.Fprintln(t.out)
	}
	t.rows = append(t.rows, r)
	fmt.Fprintf(t.out, "%-*s", nameWidth, r.name)
	for i := range standardFigures {
		fmt.Fprintf(t.out, " | %8.1f %7.1f %5.2f", r.mote[i].value, r.stock[i].value, r.ratio(i))
	}
	fmt.Fprintln(t.out)
	for i := standardFigures; i < len(r.mote); i++ {
		fmt.Fprintf(t.out, "    %.2f (stock %.2f, ratio %.2f) %s\n", r.mote[i].value, r.stock[i].value, r.ratio(i), r.mote[i].unit)
	}
}

func (t *table) where(keep func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return !keep(r) })
}

func geometricMean(rows []row, figure int) float64 {
	sum := 0.0
	for _, r := range rows {
		sum += math.Log(r.ratio(figure))
	}
	return math.Exp(sum / float64(len(rows)))
}

func (t *table) summarise() {
	fmt.Fprintln(t.out)
	for _, classes := range []string{"alloc", "goroutine", "alloc+goroutine", "language", "system", "program", "load"} {
		rows := t.where(func(r row) bool { return slices.Contains(strings.Split(classes, "+"), class(r.name)) })
		if len(rows) == 0 {
			continue
		}
		fmt.Fprintf(t.out, "%-*s", nameWidth, fmt.Sprintf("geomean %s (%d)", classes, len(rows)))
		for i := range standardFigures {
			fmt.Fprintf(t.out, " | %22.2f", geometricMean(rows, i))
		}
		fmt.Fprintln(t.out)
	}
	for i, r := range t.rows {
		if i > 0 && r.growsTooFast(t.rows[i-1]) {
			fmt.Fprintf(t.out, "too steep: %s takes %.0f times as long as at a tenth of the size\n", r.name, r.mote[wall].value/t.rows[i-1].mote[wall].value)
		}
	}
	for _, r := range t.where(row.tooSlow) {
		fmt.Fprintf(t.out, "too slow: %s takes %.2f times stock's time\n", r.name, r.ratio(wall))
	}
	for _, r := range t.where(row.tooLarge) {
		fmt.Fprintf(t.out, "too large: %s takes %.2f times stock's memory\n", r.name, r.ratio(peak))
	}
}
