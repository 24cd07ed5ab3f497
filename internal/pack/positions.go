// Source positions and inlining: from the linker's three tables to one list of rows.
// runtime/goroutine/table/site.go explains rows and scopes.

package pack

import (
	"cmp"
	"slices"

	"github.com/mote/mote/internal/linked"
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
	inline *linked.Inline
	file   string
}

type row struct {
	offset int
	scope  scope
	line   int
}

// positions are a function's rows. The first is the implied one.
type positions struct {
	fn    *linked.Func
	strip bool
	rows  []row
}

// findPositions makes the fewest rows that are exact at the entry, at the offsets given,
// and at the call of everything that is inlined at those.
//
// What is inlined in a hidden function counts as the line that called it: tracebacks
// would not show those frames, which make up a third of a small program's tables.
func findPositions(f *linked.Func, offsets []int, strip bool) positions {
	isCall := map[int]bool{}
	offsets = append([]int{0}, offsets...)
	hidden := IsHidden(f.Name)
	if table.Flags(funcAttributes(f))&table.NoPreempt == 0 {
		offsets = append(offsets, runtimeEdges(f)...)
	}
	for i := 0; i < len(offsets) && !hidden; i++ {
		if inline := f.InlineAt(offsets[i]); inline != nil && !isCall[inline.Call] {
			isCall[inline.Call] = true
			offsets = append(offsets, inline.Call)
		}
	}

	p := positions{fn: f, strip: strip}
	p.rows = []row{{scope: scope{file: f.FileAt(0)}, line: f.StartLine}}
	for _, offset := range sortedSet(offsets) {
		at := offset
		if hidden {
			at = f.Outermost(offset)
		}
		next := row{offset, scope{f.InlineAt(at), f.FileAt(at)}, max(f.Line.At(at), 0)}
		last := p.rows[len(p.rows)-1]
		// Even when stripped, the row of an inlined call starts on that call's line:
		// a crash prints the row's address for symbolize to look up.
		needsLine := !strip || isCall[offset]
		if next.scope.inline != last.scope.inline || needsLine && (next.scope != last.scope || next.line != last.line) {
			p.rows = append(p.rows, next)
		}
	}
	return p
}

// runtimeEdges returns where inlined runtime code starts and ends, as a signal must not suspend it.
func runtimeEdges(f *linked.Func) (offsets []int) {
	inside := false
	for _, offset := range f.InlineChanges() {
		inline := f.InlineAt(offset)
		if now := inline != nil && IsHidden(inline.Name); now != inside {
			offsets, inside = append(offsets, offset), now
		}
	}
	return offsets
}

func sortedSet(numbers []int) []int {
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// source describes the function that a scope belongs to.
func (p positions) source(s scope) source {
	from := p.fn.Source
	if s.inline != nil {
		from = s.inline.Source
	}
	if p.strip {
		return source{attributes: sourceAttributes(from)}
	}
	return source{sourceAttributes(from), from.Name, s.file, from.StartLine}
}

func (p positions) own() scope { return p.rows[0].scope }

// scopes returns the scopes besides the function's own, in the order that rows define them.
func (p positions) scopes() (list []scope, numbers map[scope]int) {
	numbers = map[scope]int{p.own(): 0}
	for _, r := range p.rows {
		if _, seen := numbers[r.scope]; !seen {
			list = append(list, r.scope)
			numbers[r.scope] = len(list)
		}
	}
	return list, numbers
}

// rowAt returns the index of the row that covers an offset.
func (p positions) rowAt(offset int) int {
	after, _ := slices.BinarySearchFunc(p.rows, offset+1, func(r row, offset int) int { return cmp.Compare(r.offset, offset) })
	return after - 1
}

// section encodes the rows, given where each source's record is.
func (p positions) section(sourceOffsets map[source]int) (w bitWriter) {
	_, numbers := p.scopes()
	defined, ownLine := 0, p.fn.StartLine
	for i := 1; i < len(p.rows); i++ {
		r := p.rows[i]
		w.number(r.offset-p.rows[i-1].offset, table.RowAdvance)
		number := numbers[r.scope]
		switch {
		case number == 0:
			w.number(table.ScopeOwn, table.RowScope)
		case number <= defined:
			w.number(table.ScopeRecent+defined-number, table.RowScope)
		default:
			defined++
			w.number(table.ScopeNew, table.RowScope)
			w.number(sourceOffsets[p.source(r.scope)], table.SourceOffset)
			distance := 0
			if r.scope.inline != nil {
				distance = p.rowAt(r.scope.inline.Call) - i
			}
			w.signed(distance, table.ParentRow)
		}
		switch {
		case p.strip:
		case number == 0:
			w.signed(r.line-ownLine, table.RowLine)
			ownLine = r.line
		default:
			w.signed(r.line-p.source(r.scope).startLine, table.RowLine)
		}
	}
	return w
}
