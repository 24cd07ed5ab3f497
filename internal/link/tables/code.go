// Finding the instructions that the runtime will ask about.
//
// The compiler's tables describe every byte of code, but a frame is only ever seen at a
// call, at a fault or under a signal. Storing just the first two is most of the saving.

package tables

import (
	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/x86"
)

// Stops are the offsets in a function at which its tables must be exact, in ascending order.
type stops struct {
	calls     []int // the last byte of each call
	positions []int // the first byte of each call, of each access that can fault, and of each loop's jump

	changes, spare []int // memory to work in
}

// find decodes a function. If it cannot be sure of the result, every offset is a stop.
func (s *stops) find(f *funcs.Func) {
	s.calls, s.positions = s.calls[:0], s.positions[:0]
	if f.Assembly || !s.decode(f) {
		s.calls = s.calls[:0]
		for offset := range f.Code {
			s.calls = append(s.calls, offset)
		}
		s.everyPosition(f)
	}
}

// decode reports whether it understood all of a function's instructions.
func (s *stops) decode(f *funcs.Func) bool {
	var inst x86.Inst
	lines := f.Line
	for offset := 0; offset < len(f.Code); offset += inst.Len {
		// Lines change only between instructions, which shows whether we are still in step.
		for ; len(lines) > 0 && lines[0].End <= offset; lines = lines[1:] {
			if lines[0].End != offset {
				return false
			}
		}
		switch inst.Decode(f.Code[offset:]); {
		case inst.Len == 0:
			return false
		case inst.IsCall():
			s.calls, s.positions = append(s.calls, offset+inst.Len-1), append(s.positions, offset)
		case inst.CanFault(), inst.Disp < 0 && inst.IsJump() && int(-inst.Disp) <= offset+inst.Len: // a goroutine interrupted in a loop is to be shown inside it
			s.positions = append(s.positions, offset)
		}
	}
	return true
}

// everyPosition stops wherever the position changes.
func (s *stops) everyPosition(f *funcs.Func) {
	s.positions = s.positions[:0]
	for _, t := range []funcs.Table{f.Line, f.File, f.Inline} {
		s.changes = s.changes[:0]
		for _, run := range t {
			if run.End < len(f.Code) {
				s.changes = append(s.changes, run.End)
			}
		}
		s.add(s.changes)
	}
}

// add merges offsets, which are in ascending order, into the positions.
func (s *stops) add(offsets []int) {
	if len(offsets) == 0 {
		return
	}
	merged, old := s.spare[:0], s.positions
	for _, offset := range offsets {
		for ; len(old) > 0 && old[0] <= offset; old = old[1:] {
			merged = append(merged, old[0])
		}
		if len(merged) == 0 || merged[len(merged)-1] != offset {
			merged = append(merged, offset)
		}
	}
	s.positions, s.spare = append(merged, old...), s.positions
}
