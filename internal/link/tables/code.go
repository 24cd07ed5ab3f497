// Finding the instructions that the runtime will ask about.
//
// The compiler's tables describe every byte of code, but a frame is only ever seen at a
// call, at a fault or under a signal. Storing just the first two is most of the saving.

package tables

import (
	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/x86"
)

// Stops are the offsets in a function at which its tables must be exact, in ascending order.
type stops struct {
	calls     []int // the last byte of each call
	positions []int // the first byte of each call, of each access that can fault, and of each loop's jump

	// Memory to work in.
	changes, spare []int
	decoded        []object.Stop
}

// find decodes a function, unless that was done when it was shortened. If it cannot be sure of the result, every offset is a stop.
func (s *stops) find(f *funcs.Func, function *object.Symbol) {
	s.calls, s.positions = s.calls[:0], s.positions[:0]
	switch {
	case function.Gaps() != nil:
		s.note(function.Stops(), function.Gaps())
	case !f.Assembly && s.decode(f):
		s.note(s.decoded, nil)
	default:
		for offset := range f.Code {
			s.calls = append(s.calls, offset)
		}
		s.everyPosition(f)
	}
}

func (s *stops) note(list []object.Stop, gaps object.Gaps) {
	for _, stop := range list {
		if s.positions = append(s.positions, gaps.Moved(stop.Offset())); stop.CallSize() != 0 {
			s.calls = append(s.calls, gaps.Moved(stop.Offset()+stop.CallSize()-1))
		}
	}
}

// decode reports whether it understood all of a function's instructions.
func (s *stops) decode(f *funcs.Func) bool {
	var inst x86.Inst
	lines := f.Line
	s.decoded = s.decoded[:0]
	for offset := 0; offset < len(f.Code); offset += inst.Len {
		// Lines change only between instructions, which shows whether we are still in step.
		for ; len(lines) > 0 && lines[0].End <= offset; lines = lines[1:] {
			if lines[0].End != offset {
				return false
			}
		}
		if inst.Decode(f.Code[offset:]); inst.Len == 0 {
			return false
		}
		s.decoded = object.AppendStop(s.decoded, &inst, offset)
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
