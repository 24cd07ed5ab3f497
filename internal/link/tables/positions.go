// Source positions and inlining: from the compiler's three tables to one list of rows.
// runtime/goroutine/table/site.go explains rows and scopes.

package tables

import (
	"cmp"
	"slices"

	"github.com/mote/mote/runtime/goroutine/table"
)

// A source is what a record says about where a function comes from. Stripping leaves only the attributes.
type source struct {
	attributes uint8
	name, file string
	startLine  int
}

// A scope is an inlined call, or the function itself, within one file. Line directives,
// assembly macros and package initialisers make a function span several.
type scope struct {
	inline, file int // values of the function's tables; inline is -1 for the function itself
}

// A row is the position from an offset up to the next row. A function's first row is implied, and its scope is number 0.
type row struct {
	offset, line int32
	scope        int32 // numbered in the order in which rows first use them
}

// A scopeRecord is what the row that first uses a scope says about it.
type scopeRecord struct {
	source int32 // in the batch's list
	call   int32 // the offset of the inlined call, or -1
}

// findPositions makes the fewest rows that are exact at the entry, at the stops,
// and at the call of everything that is inlined at those.
//
// What is inlined in a hidden function counts as the line that called it: tracebacks
// would not show those frames, which make up a third of a small program's tables.
func (d *describer) findPositions(r *record) {
	f, hidden := &d.f, table.Flags(r.attributes)&table.Hidden != 0
	d.calls = append(d.calls[:0], 0)
	if table.Flags(r.attributes)&table.NoPreempt == 0 {
		d.calls = d.appendRuntimeEdges(d.calls)
	}
	d.stops.add(d.calls)
	if d.calls = d.calls[:0]; !hidden {
		d.findInlinedCalls(d.stops.positions)
		d.calls = sortedSet(d.calls)
		d.stops.add(d.calls)
	}

	last, lastLine := scope{-1, f.File.At(0)}, f.StartLine
	d.scopes, d.latestScopes = append(d.scopes[:0], last), append(d.latestScopes[:0], make([]int, 1+len(f.Inlines))...)
	rows, scopes := append(d.rows[:0], row{line: int32(lastLine)}), d.scopeRecords[:0]
	inlines, files, lines := f.Inline.Cursor(), f.File.Cursor(), f.Line.Cursor()
	for _, offset := range d.stops.positions {
		next, line := scope{inlines.At(offset), files.At(offset)}, lines.At(offset)
		if hidden && next.inline >= 0 {
			at := f.Outermost(offset)
			next, line = scope{-1, f.File.At(at)}, f.Line.At(at)
		}
		line = max(line, 0)
		// Even when stripped, the row of an inlined call starts on that call's line:
		// a crash prints the row's address for symbolize to look up.
		needsLine := !d.Strip
		if d.Strip {
			_, needsLine = slices.BinarySearch(d.calls, offset)
		}
		if next.inline == last.inline && (!needsLine || next == last && line == lastLine) {
			continue
		}
		number := d.numberOf(next)
		if number == len(d.scopes) {
			d.scopes, scopes = append(d.scopes, next), append(scopes, d.recordScope(next))
		}
		rows, last, lastLine = append(rows, row{int32(offset), int32(line), int32(number)}), next, line
	}
	d.rows, d.scopeRecords = rows, scopes
	r.rows, r.scopes = slices.Clone(rows), slices.Clone(scopes)
}

// numberOf returns the next free number for a new scope.
func (d *describer) numberOf(s scope) int {
	latest := &d.latestScopes[s.inline+1]
	if *latest == 0 && s.inline >= 0 {
		*latest = len(d.scopes)
	} else if d.scopes[*latest] != s { // the same call, in another file
		if *latest = slices.Index(d.scopes, s); *latest < 0 {
			*latest = len(d.scopes)
		}
	}
	return *latest
}

// findInlinedCalls lists the calls, at any depth, of what is inlined at the offsets.
func (d *describer) findInlinedCalls(offsets []int) {
	f := &d.f
	d.listed = append(d.listed[:0], make([]bool, len(f.Inlines))...)
	inlines := f.Inline.Cursor()
	for _, offset := range offsets {
		for i := inlines.At(offset); i >= 0 && !d.listed[i]; i = f.Inline.At(f.Inlines[i].Call) {
			d.listed[i], d.calls = true, append(d.calls, f.Inlines[i].Call)
		}
	}
}

// appendRuntimeEdges adds where inlined runtime code starts and ends, as a signal must not suspend it.
func (d *describer) appendRuntimeEdges(offsets []int) []int {
	start, inside := 0, false
	for _, run := range d.f.Inline {
		if now := run.Value >= 0 && IsHidden(d.f.Inlines[run.Value].Name); now != inside && start < len(d.f.Code) {
			offsets, inside = append(offsets, start), now
		}
		start = run.End
	}
	return offsets
}

func sortedSet(numbers []int) []int {
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// sourceOf describes the function that a scope belongs to.
func (d *describer) sourceOf(s scope) source {
	from := d.f.Source
	if s.inline >= 0 {
		from = d.f.Inlines[s.inline].Source
	}
	if d.Strip {
		return source{attributes: sourceAttributes(from)}
	}
	return source{sourceAttributes(from), from.Name, d.f.FileName(s.file), from.StartLine}
}

func (d *describer) recordScope(s scope) scopeRecord {
	record := scopeRecord{d.numbering.add(d.sourceOf(s), 1), -1}
	if s.inline >= 0 {
		record.call = int32(d.f.Inlines[s.inline].Call)
	}
	return record
}

// rowAt returns the index of the row that covers an offset.
func (r *record) rowAt(offset int32) int {
	after, _ := slices.BinarySearchFunc(r.rows, offset+1, func(r row, offset int32) int { return cmp.Compare(r.offset, offset) })
	return after - 1
}

// positionSection encodes a record's rows, once its batch knows where each source's record is.
func (w *bitWriter) positionSection(r *record, b *batch, strip bool) {
	defined, ownLine := int32(0), r.rows[0].line
	for i := 1; i < len(r.rows); i++ {
		row := r.rows[i]
		w.number(int(row.offset-r.rows[i-1].offset), table.RowAdvance)
		switch {
		case row.scope == 0:
			w.number(table.ScopeOwn, table.RowScope)
		case row.scope <= defined:
			w.number(table.ScopeRecent+int(defined-row.scope), table.RowScope)
		default:
			s, distance := r.scopes[defined], 0
			if defined++; s.call >= 0 {
				distance = r.rowAt(s.call) - i
			}
			w.number(table.ScopeNew, table.RowScope)
			w.number(b.sourceOffsets[s.source], table.SourceOffset)
			w.signed(distance, table.ParentRow)
		}
		switch {
		case strip:
		case row.scope == 0:
			w.signed(int(row.line-ownLine), table.RowLine)
			ownLine = row.line
		default:
			w.signed(int(row.line)-b.sources.items[r.scopes[row.scope-1].source].startLine, table.RowLine)
		}
	}
}
