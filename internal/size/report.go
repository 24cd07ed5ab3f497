// Package size is the command "mote size": it says where a binary's bytes go, and why a symbol is in it.
package size

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link"
)

// A Report divides a binary in three ways. Each list adds up to Total and has the largest first.
type Report struct {
	Program  string  `json:"program"`
	Total    int     `json:"total"`
	Stock    int     `json:"stock"`
	Sections []Entry `json:"sections"`
	Packages []Entry `json:"packages"`
	Symbols  []Entry `json:"symbols"`

	Reflection *Reflection `json:"reflection,omitempty"`
}

// Reflection is the cost of the calls of reflect's Method or MethodByName that keep all exported methods.
type Reflection struct {
	Bytes   int      `json:"bytes"`
	Callers []string `json:"callers"`
}

// An Entry is a section, a package or a symbol. A function's bytes include its record in the tables.
type Entry struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
}

func newReport(program string, linked *link.Report, stock int) *Report {
	r := &Report{Program: program, Stock: stock}
	sections, packages, symbols := map[string]int{}, map[string]int{}, map[string]int{}
	for _, use := range linked.Uses {
		n := use.Bytes
		r.Total += n
		sections[use.Section] += n
		packages[packageOf(use)] += n
		symbols[use.Symbol] += n
	}
	r.Sections, r.Packages, r.Symbols = largestFirst(sections), largestFirst(packages), largestFirst(symbols)
	if linked.Reflecting != nil {
		r.Reflection = &Reflection{linked.ReflectionBytes, linked.Reflecting}
	}
	return r
}

func largestFirst(sizes map[string]int) (entries []Entry) {
	for name, n := range sizes {
		entries = append(entries, Entry{name, n})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name)) })
	return entries
}

// packageOf returns the import path in a symbol's name, or else a description in parentheses.
func packageOf(use link.Use) string {
	name := use.Symbol
	switch {
	case strings.HasPrefix(name, "type:"), strings.HasPrefix(name, "go:itab."):
		return "(types)"
	case strings.HasPrefix(name, "go:string."):
		return "(strings)"
	case use.Section == "tables" && strings.HasPrefix(name, "("):
		return "(shared tables)"
	case !strings.HasPrefix(use.Section, ".") && use.Section != "tables":
		return "(" + use.Section + ")"
	case strings.HasPrefix(name, "("), strings.HasPrefix(name, "go:"), strings.HasPrefix(name, "$"):
		return "(other)"
	}
	// Dots in the last element of the path are escaped, but type arguments have paths of their own.
	name, _, _ = strings.Cut(name, "[")
	slash := strings.LastIndexByte(name, '/') + 1
	element, _, qualified := strings.Cut(name[slash:], ".")
	if !qualified {
		return "(local assembly)"
	}
	path := strings.TrimPrefix(name[:slash]+element, "vendor/")
	if unescaped, err := url.PathUnescape(path); err == nil {
		return unescaped
	}
	return path
}

// write prints the report with at most top packages and symbols, or all of them if top is 0.
func (r *Report) write(w io.Writer, top int) {
	fmt.Fprintf(w, "%s: %d bytes, %.1f%% of stock Go's %d\n", r.Program, r.Total, percent(r.Total, r.Stock), r.Stock)
	if cost := r.Reflection; cost != nil {
		fmt.Fprintf(w, "\n%d bytes (%.1f%%) are linked only because reflect may call any exported method. Method or MethodByName is called by:\n",
			cost.Bytes, percent(cost.Bytes, r.Total))
		for _, caller := range cost.Callers {
			fmt.Fprintf(w, "  %s\n", caller)
		}
	}
	r.writeList(w, "section", r.Sections)
	r.writeList(w, "package", shorten(r.Packages, top))
	r.writeList(w, "symbol", shorten(r.Symbols, top))
}

func (r *Report) writeList(w io.Writer, heading string, entries []Entry) {
	fmt.Fprintf(w, "\n%9s %6s  %s\n", "bytes", "share", heading)
	for _, e := range entries {
		fmt.Fprintf(w, "%9d %5.1f%%  %s\n", e.Bytes, percent(e.Bytes, r.Total), e.Name)
	}
}

// shorten sums up the entries after the first top.
func shorten(entries []Entry, top int) []Entry {
	if top == 0 || len(entries) <= top {
		return entries
	}
	rest := Entry{Name: fmt.Sprintf("(%d more)", len(entries)-top)}
	for _, e := range entries[top:] {
		rest.Bytes += e.Bytes
	}
	return append(entries[:top:top], rest)
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
