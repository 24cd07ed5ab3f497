// Package compact rewrites compiled functions with shorter instructions that do the same.
//
// The compiler cannot know that every address will fit in 32 bits, nor that functions are not aligned, nor which
// calls keep the frame pointer. The linker does:
//
//	LEAQ sym(PC), AX        MOVL $sym, AX
//	MOVQ 200(SP), AX        MOVQ -8(BP), AX
//	ADDQ $208, SP; POPQ BP  LEAVE
//	padding before a jump   nothing
//	a long jump             a short one, if its target has come near enough
//
// Instructions keep their order and never grow. So the result is the old code with some bytes gone, and
// object.Gaps is all that is needed to correct the compiler's tables and DWARF.
package compact

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/internal/link/x86"
)

var le = binary.LittleEndian

// Functions rewrites those of the live symbols that the compiler made. Assembly may count on its own bytes, and stays.
func Functions(live []*object.Symbol) {
	parallel.Batches(live, func(symbols []*object.Symbol) (nothing struct{}) {
		w := rewriters.Get().(*rewriter)
		defer rewriters.Put(w)
		for _, s := range symbols {
			// A profile has the compiler align hot loops, and then their function too.
			if s.Kind == object.Code && s.Def.File != nil && !s.Def.File.IsAssembly() && s.Align <= 1 {
				w.rewrite(s)
			}
		}
		return nothing
	})
}

// A rewriter holds the function at hand, and memory that serves one function after another.
type rewriter struct {
	old     []byte
	spDelta funcs.Table
	marks   []int // the offsets that stand for inlined calls, in order; each has to keep an instruction

	code      []byte // the result, but for the jumps within the function
	jumps     []jump
	addresses []*object.Reloc // that turn from relative to absolute
	gaps      object.Gaps
	stops     []object.Stop // noted in passing, to spare the tables from decoding it all again
}

var rewriters = sync.Pool{New: func() any { return new(rewriter) }}

// rewrite leaves a function as it is if it has an instruction that we do not know.
func (w *rewriter) rewrite(function *object.Symbol) {
	defer function.Def.File.Blame()
	if w.spDelta = funcs.SPDelta(w.spDelta, function); len(w.spDelta) == 0 {
		return
	}
	w.marks = funcs.AppendInlineCalls(w.marks[:0], function.Def)
	slices.Sort(w.marks)
	start, end, call := 0, len(function.Data), trailerCall(function.Relocs())
	if function.Unchecked && call != nil {
		start, end = findBody(function.Data)
	}
	w.old, w.code, w.jumps, w.addresses, w.gaps = function.Data, w.code[:0], w.jumps[:0], w.addresses[:0], nil
	w.stops = w.stops[:0]
	w.gaps.Reset(len(w.old))
	w.gaps.Remove(0, start)
	w.gaps.Remove(end, len(w.old))
	sharesTrailer := call != nil && !strings.HasPrefix(call.Target.Name, known.Morestack)
	if !w.shorten(start, end, function.Relocs(), sharesTrailer) {
		return
	}
	for _, r := range w.addresses {
		r.Kind = object.Address
	}
	if start != 0 {
		*call = object.Reloc{At: call.At}
	}
	function.Shorten(w.placeJumps(), w.gaps, slices.Clone(w.stops))
}

// shorten goes through the instructions once.
func (w *rewriter) shorten(from, to int, relocs []object.Reloc, sharesTrailer bool) bool {
	old := w.old
	trustsBP := !slices.ContainsFunc(relocs, mayClobberBP)

	var in x86.Inst
	var hasBP bool      // the prologue has set it
	returnAddress := -1 // of the last call, as an offset in w.code
	frame := w.spDelta
	for at := from; at < to; at += in.Len {
		if in.Decode(old[at:]); in.Len == 0 {
			return false
		}
		end := at + in.Len
		w.stops = object.AppendStop(w.stops, &in, at)
		for len(frame) > 1 && frame[0].End <= at {
			frame = frame[1:]
		}
		var reloc *object.Reloc
		for ; len(relocs) > 0 && int(relocs[0].At) < end; relocs = relocs[1:] {
			if relocs[0].Width != 0 {
				reloc = &relocs[0]
			}
		}

		switch onStack, depth := in.Memory && in.Base == x86.SP, frame[0].Value; {
		case in.IsNOP():
			// One at the entry gives that the function's own position. And the unwinder looks up the
			// size of the frame at a return address, even if the call never returns.
			w.dropNOP(at, end, at == 0 || len(w.code) == returnAddress && end >= frame[0].End)
		case onStack && hasBP && depth == 0 && sharesTrailer:
			w.gaps.Remove(at, end)
		case onStack && hasBP && depth != 0 && trustsBP:
			w.addressFromBP(at, &in, depth)
		case hasBP && trustsBP && isEpilogue(&in, old[end:]):
			w.replace(at, end, byte(x86.Leave))
			w.gaps.Remove(end, end+1)
			in.Len++
		case in.Op == x86.LEA && in.Base == x86.PC && in.Wide && isPlainAddress(reloc):
			w.replace(at, end, x86.AppendClear(make([]byte, 0, 8), in.Reg)...)
			w.addresses = append(w.addresses, reloc)
		case reloc == nil && in.IsJump():
			if !w.noteJump(at, &in) {
				return false
			}
		case reloc == nil && in.Op == x86.Call, reloc == nil && in.Memory && in.Base == x86.PC && in.Disp != 0:
			return false // it counts on a distance within the function
		default:
			w.code = append(w.code, old[at:end]...)
			if in.IsCall() {
				returnAddress = len(w.code)
			} else if in.PushesBP() && depth == 0 {
				hasBP = strings.HasPrefix(string(old[end:min(end+len(setBP), len(old))]), setBP)
			}
		}
	}
	return true
}

// replace puts a shorter instruction in the place of another. The gap is at its start, so that a relocation at its end stays there.
func (w *rewriter) replace(start, end int, instruction ...byte) {
	w.code = append(w.code, instruction...)
	w.gaps.Remove(start, end-len(instruction))
}

// dropNOP keeps a byte for each mark, and the first if it is asked to.
func (w *rewriter) dropNOP(start, end int, keepFirst bool) {
	for at := start; at < end; at++ {
		for len(w.marks) > 0 && w.marks[0] < at {
			w.marks = w.marks[1:]
		}
		if len(w.marks) > 0 && w.marks[0] == at || keepFirst && at == start {
			w.code = append(w.code, byte(x86.NOP))
		} else {
			w.gaps.Remove(at, at+1)
		}
	}
}

// isPlainAddress excludes one that lies outside its symbol, as in &array[i-1000000], which may be below zero.
func isPlainAddress(r *object.Reloc) bool {
	return r != nil && r.Kind == object.Relative && r.Target != nil && 0 <= r.Addend && r.Addend <= int64(r.Target.Size)
}
