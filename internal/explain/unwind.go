package explain

// Unwinding the program's stacks from outside, with the frame sizes in its pclntab.

import (
	"fmt"
	"slices"

	"github.com/mote/mote/internal/debuginfo"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/ptrace"
)

// deepest bounds the time that it takes to unwind a runaway recursion.
const deepest = 5000

// A frame is a function with code of its own, and where its return address lies.
type frame struct{ pc, sp, returnSlot uint64 }

func (f frame) holds(addr uint64) bool { return f.sp <= addr && addr <= f.returnSlot }

// frames unwinds the stopped thread's current stack, innermost first.
func (n *narrator) frames() []frame {
	if n.stop.Kind == ptrace.EnterSyscall {
		return n.unwind(n.pc()-1, n.sp()) // it is past the instruction already
	}
	return n.unwind(n.pc(), n.sp())
}

// savedFrames unwinds the stack of a goroutine that is suspended at a call.
func (n *narrator) savedFrames(g uint64) []frame {
	saved := n.gobuf(g)
	return n.unwind(saved.pc-1, saved.sp)
}

func (n *narrator) unwind(pc, sp uint64) (frames []frame) {
	for len(frames) < deepest {
		f := n.program.FuncAt(pc)
		if f == nil {
			break
		}
		slot := sp + uint64(max(0, f.SPDelta.At(int(pc-f.Entry))))
		frames = append(frames, frame{pc, sp, slot})
		if f.TopFrame || f.SPWrite {
			break
		}
		if pc, sp = n.word(slot), slot+wordSize; f.Name != known.Sigpanic && f.Name != known.AsyncPreempt {
			pc-- // an address within the call; those two return to the interrupted instruction itself
		}
	}
	return frames
}

// owner is the function that a frame belongs to, whatever is inlined at its pc.
func (n *narrator) owner(f frame) debuginfo.Call {
	calls := n.program.CallsAt(f.pc)
	return calls[len(calls)-1]
}

// calls lists what the source shows in the frames, inlined calls too, innermost first.
func (n *narrator) calls(frames []frame) (calls []debuginfo.Call) {
	for _, f := range frames {
		calls = append(calls, n.program.CallsAt(f.pc)...)
	}
	return calls
}

// client is the innermost call that is not the runtime's, or else the outermost.
func (n *narrator) client(frames []frame) (call debuginfo.Call) {
	for _, call = range n.calls(frames) {
		if !call.InRuntime() {
			break
		}
	}
	return call
}

// drawFrames draws a stack with its outermost frame on top. Of a deep one it keeps the two ends and the frames that
// matter. cellsOf gives the cells of one frame.
func drawFrames(frames []frame, matters func(frame) bool, cellsOf func(frame) []cell) (cells []cell) {
	const innermost, outermost = 4, 3
	if len(frames) == deepest {
		cells = append(cells, cell{Label: "… older frames"})
	}
	omitted := 0
	for i, f := range slices.Backward(frames) {
		if i >= innermost && i < len(frames)-outermost && len(frames) > innermost+outermost+1 && !matters(f) {
			omitted++
			continue
		}
		if omitted > 0 {
			cells, omitted = append(cells, cell{Label: "… " + count(omitted, "more frame")}), 0
		}
		cells = append(cells, cellsOf(f)...)
	}
	return cells
}

func count[N int | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
