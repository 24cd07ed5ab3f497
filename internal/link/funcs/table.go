// Tables that give a value for each offset in a function.

package funcs

import (
	"encoding/binary"
	"errors"

	"github.com/mote/mote/internal/link/object"
)

// A Table is a list of runs in ascending order.
type Table []Run

// A Run gives the value from the previous run's end up to its own.
type Run struct{ End, Value int }

// At returns the value at an offset, or -1 if there is none.
func (t Table) At(offset int) int {
	low, high := 0, len(t)
	for low < high {
		if middle := (low + high) / 2; t[middle].End <= offset {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low == len(t) {
		return -1
	}
	return t[low].Value
}

// A Cursor reads a Table at offsets that never go down.
type Cursor struct{ rest Table }

// Cursor starts at the function's entry.
func (t Table) Cursor() Cursor { return Cursor{t} }

// At is as for a Table.
func (c *Cursor) At(offset int) int {
	for ; len(c.rest) > 0; c.rest = c.rest[1:] {
		if offset < c.rest[0].End {
			return c.rest[0].Value
		}
	}
	return -1
}

// Decode replaces the runs. They are encoded as pairs of a zigzag change in value and a length, and no change ends them.
func (t *Table) Decode(encoded []byte) { *t = decodeTable(*t, encoded) }

func decodeTable(spare Table, encoded []byte) Table {
	runs, run := spare[:0], Run{Value: -1}
	for len(encoded) > 0 && (encoded[0] != 0 || len(runs) == 0) {
		change, rest := number(encoded)
		length, rest := number(rest)
		run = Run{run.End + length, int(int32(run.Value + (change>>1 ^ -(change & 1))))}
		runs, encoded = append(runs, run), rest
	}
	return runs
}

func number(encoded []byte) (n int, rest []byte) {
	if encoded[0] < 0x80 {
		return int(encoded[0]), encoded[1:]
	}
	long, width := binary.Uvarint(encoded)
	if width <= 0 || long >= 1<<32 {
		panic(errors.New("a number in a function's tables is malformed"))
	}
	return int(long), encoded[width:]
}

// Append encodes the table.
func (t Table) Append(encoded []byte) []byte {
	last := Run{Value: -1}
	for i, run := range t {
		if i+1 == len(t) || t[i+1].Value != run.Value { // two runs of one value would read as the end
			encoded = binary.AppendUvarint(binary.AppendVarint(encoded, int64(run.Value-last.Value)), uint64(run.End-last.End))
			last = run
		}
	}
	return append(encoded, 0)
}

// closed moves the runs up over the gaps in the code, in place. Those that are left empty go, and equal neighbours join.
func (t Table) closed(gaps object.Gaps) Table {
	if gaps == nil {
		return t
	}
	kept, end := t[:0], 0
	for _, run := range t {
		if run.End = gaps.Moved(run.End); run.End == end {
			continue
		} else if last := len(kept) - 1; last >= 0 && kept[last].Value == run.Value {
			kept = kept[:last]
		}
		kept, end = append(kept, run), run.End
	}
	return kept
}
