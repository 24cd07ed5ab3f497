// The instructions at which the runtime can find a frame, other than by a signal from outside.

package object

import "github.com/mote/mote/internal/link/x86"

// A Stop is a call, an access that can fault, or a loop's jump. It counts in the compiler's offsets.
type Stop uint32

const callSizes = 16 // no instruction is so long

// Offset returns where the instruction starts.
func (s Stop) Offset() int { return int(s / callSizes) }

// CallSize returns the length of a call, and 0 for any other instruction.
func (s Stop) CallSize() int { return int(s % callSizes) }

// AppendStop appends the instruction at an offset in a function, if it is a stop.
func AppendStop(stops []Stop, inst *x86.Inst, offset int) []Stop {
	switch {
	case inst.IsCall():
		return append(stops, Stop(offset*callSizes+inst.Len))
	case inst.CanFault(), inst.Disp < 0 && inst.IsJump() && int(-inst.Disp) <= offset+inst.Len: // a goroutine interrupted in a loop is to be shown inside it
		return append(stops, Stop(offset*callSizes))
	}
	return stops
}

// Stops returns those of a function that has been shortened.
func (s *Symbol) Stops() []Stop { return s.shortened.stops }
