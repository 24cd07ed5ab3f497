package explain

// The story for a terminal. Each note is written as it happens, so the program's own output falls into place.

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode/utf8"
)

const textWidth, syscallWidth = 100, 68

func writeText(w io.Writer, n note) error {
	var text strings.Builder
	switch {
	case n.Chapter != "":
		fmt.Fprintf(&text, "\n== %s ==\n", n.Chapter)
	case n.Syscall != "":
		fmt.Fprintf(&text, "    syscall %-*s %s\n", syscallWidth, n.Syscall, bracketed(n.Position))
	default:
		words := strings.Fields(strings.ReplaceAll(n.Text, "`", ""))
		if n.Position != "" {
			words = append(words, bracketed(n.Position))
		}
		wrap(&text, words)
		writeRows(&text, n.Table)
		for _, column := range n.Figure {
			for _, b := range column {
				fmt.Fprintf(&text, "\n    %s:", b.Title)
				writeRows(&text, b.rows())
			}
		}
		if n.Table != nil || n.Figure != nil {
			text.WriteString("\n")
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func bracketed(position string) string {
	if position == "" {
		return ""
	}
	return "[" + position + "]"
}

func wrap(text *strings.Builder, words []string) {
	text.WriteString("-")
	width := 1
	for _, word := range words {
		length := 1 + utf8.RuneCountInString(word)
		if width += length; width > textWidth {
			text.WriteString("\n ")
			width = 1 + length
		}
		text.WriteString(" " + word)
	}
	text.WriteString("\n")
}

func (b box) rows() (rows table) {
	for _, c := range b.Cells {
		addr := ""
		if c.Addr != 0 {
			addr = hex(c.Addr)
		}
		rows = append(rows, []string{addr, c.Label, c.Value})
	}
	return rows
}

func writeRows(text *strings.Builder, rows table) {
	if len(rows) == 0 {
		return
	}
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\v"))
	}
	columns.Flush()
	text.WriteString("\n")
	for line := range strings.Lines(aligned.String()) {
		text.WriteString("      " + strings.TrimRight(line, " \n") + "\n")
	}
}
