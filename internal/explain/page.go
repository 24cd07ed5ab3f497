package explain

// The story as a page. html/template escapes every value, and the page's policy forbids scripts and requests besides.

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"strings"
	"unicode/utf8"
)

//go:embed page.html
var pageSource string

type chapter struct {
	Title string
	Parts []part
}

// A part is one note, or else a run of system calls.
type part struct {
	note
	Syscalls []note
}

func renderPage(args []string, notes []note) ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{
		"draw":   draw,
		"pieces": func(text string) []string { return strings.Split(text, "`") },
		"odd":    func(i int) bool { return i%2 == 1 },
	}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, map[string]any{"Name": args[0], "Command": commandLine(args), "Chapters": chapters(notes)})
	return out.Bytes(), err
}

func commandLine(args []string) string {
	line := args[0]
	for _, arg := range args[1:] {
		line += fmt.Sprintf(" %q", arg)
	}
	return line
}

// chapters groups notes, of which the first is a chapter's title.
func chapters(notes []note) (list []chapter) {
	for _, n := range notes {
		if n.Chapter != "" {
			list = append(list, chapter{Title: n.Chapter})
			continue
		}
		parts := &list[len(list)-1].Parts
		switch last := len(*parts) - 1; {
		case n.Syscall == "":
			*parts = append(*parts, part{note: n})
		case last >= 0 && (*parts)[last].Syscalls != nil:
			(*parts)[last].Syscalls = append((*parts)[last].Syscalls, n)
		default:
			*parts = append(*parts, part{Syscalls: []note{n}})
		}
	}
	return list
}

// Measures of a drawing, in pixels. Its font is monospaced.
const (
	charWidth, rowHeight = 7.3, 22.0
	padding, boxGap      = 8.0, 18.0
	columnGap            = 80.0
	loopReach            = 50.0
	longestValue         = 44 // characters
)

// A drawing is a figure with a place for everything.
type drawing struct {
	Width, Height float64
	Rows          []drawnRow
	Arrows        []string // SVG paths
}

type drawnRow struct {
	Class               string
	X, Y, Width, Height float64
	Texts               []drawnText

	addr, target uint64
}

type drawnText struct {
	Class, Text string
	X, Y        float64
}

func draw(f figure) (d drawing) {
	x := 1.0
	for _, column := range f {
		widths, width := measure(column)
		y := 1.0
		for _, b := range column {
			d.addRow(drawnRow{Class: "title", X: x, Y: y, Width: width, addr: b.Addr}, []string{b.Title}, widths)
			for i, texts := range b.rows() {
				y += rowHeight
				row := drawnRow{Class: "cell", X: x, Y: y, Width: width, addr: b.Cells[i].Addr, target: b.Cells[i].Target}
				if b.Cells[i].Heading {
					row.Class = "heading"
				}
				d.addRow(row, texts, widths)
			}
			d.Height = max(d.Height, y+rowHeight+1)
			y += rowHeight + boxGap
		}
		d.Width, x = x+width+1, x+width+columnGap
	}
	for _, from := range d.Rows {
		for _, to := range d.Rows {
			switch {
			case from.target == 0 || from.target != to.addr:
			case from.X != to.X:
				d.Arrows = append(d.Arrows, arrow(from, to))
			case from.Y != to.Y:
				d.Arrows = append(d.Arrows, loop(from, to))
				d.Width = max(d.Width, from.X+from.Width+loopReach)
			}
		}
	}
	return d
}

// measure returns the widths of a column's addresses, labels and values, and of the whole.
func measure(column []box) (widths [3]float64, total float64) {
	textWidth := func(text string) float64 { return charWidth * float64(utf8.RuneCountInString(shorten(text))) }
	for _, b := range column {
		total = max(total, textWidth(b.Title)+2*padding)
		for _, row := range b.rows() {
			for i, text := range row {
				if text != "" {
					widths[i] = max(widths[i], textWidth(text)+2*padding)
				}
			}
		}
	}
	return widths, max(total, widths[0]+widths[1]+widths[2])
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > longestValue {
		return string(runes[:longestValue-1]) + "…"
	}
	return text
}

func (d *drawing) addRow(row drawnRow, texts []string, widths [3]float64) {
	const baseline = 15
	x := row.X + padding
	for i, text := range texts {
		row.Texts = append(row.Texts, drawnText{[]string{"address", "label", "value"}[i], shorten(text), x, row.Y + baseline})
		x += widths[i]
	}
	row.Height = rowHeight
	d.Rows = append(d.Rows, row)
}

// arrow joins the sides of two rows that face each other.
func arrow(from, to drawnRow) string {
	x1, x2 := from.X+from.Width, to.X
	if to.X < from.X {
		x1, x2 = from.X, to.X+to.Width
	}
	y1, y2, middle := from.Y+rowHeight/2, to.Y+rowHeight/2, (x1+x2)/2
	return fmt.Sprintf("M%.0f %.0f C%.0f %.0f %.0f %.0f %.0f %.0f", x1, y1, middle, y1, middle, y2, x2, y2)
}

// loop joins two rows of one column, around its right side.
func loop(from, to drawnRow) string {
	x, y1, y2 := from.X+from.Width, from.Y+rowHeight/2, to.Y+rowHeight/2
	return fmt.Sprintf("M%.0f %.0f C%.0f %.0f %.0f %.0f %.0f %.0f", x, y1, x+loopReach, y1, x+loopReach, y2, x, y2)
}
