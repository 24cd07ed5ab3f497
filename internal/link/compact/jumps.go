// Jumps within a function, whose distances change as the code between shrinks.

package compact

import "github.com/mote/mote/internal/link/x86"

type jump struct {
	start, end, target int // as compiled
	op                 x86.Opcode
}

// The opcodes of the jumps on a condition, which is added to them.
const (
	shortBranch, longBranch x86.Opcode = 0x70, 0x180
	conditions                         = 15
)

const shortSize = 2

func (j *jump) isShort() bool { return j.op == x86.ShortJump || j.op&^conditions == shortBranch }

// noteJump reports whether the jump is of a kind that we can encode.
func (w *rewriter) noteJump(at int, in *x86.Inst) bool {
	j := jump{at, at + in.Len, at + in.Len + int(in.Disp), in.Op}
	w.jumps = append(w.jumps, j)
	plain := j.isShort() && in.Len == shortSize || j.op == x86.Jump && in.Len == x86.CallSize || j.op&^conditions == longBranch && in.Len == x86.CallSize+1
	return plain && 0 <= j.target && j.target < len(w.old)
}

func (w *rewriter) distance(j *jump) int { return w.gaps.Moved(j.target) - w.gaps.Moved(j.end) }

// relax shortens the jumps that can be. Each brings others nearer to their targets, and none ever further.
func (w *rewriter) relax() {
	for again := true; again; {
		again = false
		w.gaps.Count()
		for i := range w.jumps {
			j := &w.jumps[i]
			if j.isShort() {
				continue
			}
			if distance := w.distance(j); distance == int(int8(distance)) {
				if again = true; j.op == x86.Jump {
					j.op = x86.ShortJump
				} else {
					j.op = shortBranch | j.op&conditions
				}
				w.gaps.Remove(j.start, j.end-shortSize)
			}
		}
	}
}

// placeJumps returns the finished code.
func (w *rewriter) placeJumps() []byte {
	w.relax()
	code, rest := make([]byte, 0, w.gaps.Moved(len(w.old))), w.code
	for i := range w.jumps {
		j := &w.jumps[i]
		before := w.gaps.Moved(j.start) - len(code)
		code, rest = append(code, rest[:before]...), rest[before:]
		if j.isShort() {
			code = append(code, byte(j.op), byte(w.distance(j)))
		} else {
			code = le.AppendUint32(append(code, w.old[j.start:j.end-4]...), uint32(w.distance(j)))
		}
	}
	return append(code, rest...)
}
