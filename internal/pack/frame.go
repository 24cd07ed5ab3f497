// The sections of a function's record that describe its frame.
// Each has its reader in package table, and docs/format.md gives the layouts.

package pack

import (
	"math/bits"

	"github.com/mote/mote/internal/linked"
	"github.com/mote/mote/runtime/goroutine/table"
)

// frameSize returns the furthest that a function moves SP.
func frameSize(f *linked.Func) (size int) {
	for _, run := range f.SPDelta {
		size = max(size, run.Value)
	}
	return size
}

// frameSection describes SP at every instruction, with the compiler's prologue and
// epilogue as one operation each.
func frameSection(f *linked.Func) (w bitWriter) {
	if frameSize(f) == 0 {
		return w
	}
	frame := frameSize(f) &^ 7
	w.number(frame/8, table.FrameWords)
	end := len(f.Code)
	for end > 0 && f.SPDelta.At(end-1) <= 0 { // 0 is implied after the last operation
		end--
	}
	sub := int(table.SubSize(uintptr(frame)))
	holds := func(offset, length, value int) bool {
		for i := range length {
			if f.SPDelta.At(offset+i) != value {
				return false
			}
		}
		return true
	}
	offset := 0
	for _, run := range f.SPDelta {
		length := min(run.End, end) - offset
		if length <= 0 {
			continue
		}
		op, order, covered := table.OpExplicit+run.Value, table.FrameRun, 0
		switch {
		case run.Value == 0 && holds(run.End, sub, 8):
			op, order, covered = table.OpPrologue, table.PrologueSize, sub
		case run.Value == 0 && frame == 8: // a frame of only BP may be popped sooner
		case run.Value == frame && holds(run.End, 1, 8) && holds(run.End+1, 1, 0):
			op, covered = table.OpReturn, 2
		case run.Value == 8 && frame == 8 && holds(run.End, 1, 0):
			op, length, covered = table.OpReturn, length-1, 2
		case run.Value == frame:
			op = table.OpBody
		}
		w.number(op, table.FrameOp)
		w.number(length, order)
		offset += length + covered
	}
	return w
}

// A point is a value that a list of runs must give at an offset.
type point struct{ offset, value int }

// runs writes the shortest runs that pass through the points, which are in ascending
// order. Their ends need only fall between points, so they count in the largest unit that allows.
func (w *bitWriter) runs(points []point, order table.Order) {
	var lasts []point // the last point of each run
	shift := 7
	for i, p := range points {
		if i+1 == len(points) {
			if p.value != 0 {
				lasts = append(lasts, p)
			}
		} else if next := points[i+1]; next.value != p.value {
			lasts = append(lasts, p)
			shift = min(shift, bits.Len(uint(p.offset^next.offset))-1)
		}
	}
	if len(lasts) == 0 {
		return
	}
	w.number(shift, table.StepShift)
	start := 0
	for _, p := range lasts {
		w.number(p.offset>>shift-start, table.StepRun)
		w.number(p.value, order)
		start = p.offset>>shift + 1
	}
}

// boundsSection describes the failed check at each call of panicBounds.
func boundsSection(f *linked.Func, calls []int) (w bitWriter) {
	var points []point
	for _, offset := range calls {
		if code := f.Bounds.At(offset); code >= 0 {
			points = append(points, point{offset, code})
		}
	}
	w.runs(points, table.BoundsCode)
	return w
}

// mapSection holds the distinct stack maps of the entry and the calls, cut down to the
// words that one of them marks, and says which belongs to each call.
func mapSection(f *linked.Func, calls []int) (w bitWriter) {
	used := []int{0} // the compiler's indexes
	var points []point
	for _, offset := range withDeferReturn(f, calls) {
		index := max(f.MapIndex.At(offset), 0)
		used = append(used, index)
		points = append(points, point{offset, index})
	}
	localWords := f.Locals.At(0).Words
	firstLocal, argWords := markedWords(f, used)
	if firstLocal == localWords && argWords == 0 {
		return w
	}

	var maps bitWriter
	numbers := map[string]int{}
	number := func(index int) int {
		var m bitWriter
		m.mask(f.Locals.At(index), firstLocal, localWords)
		m.mask(f.Args.At(index), 0, argWords)
		n, seen := numbers[string(m.bytes)]
		if !seen {
			n = len(numbers)
			numbers[string(m.bytes)] = n
			maps.append(m)
		}
		return n
	}
	number(0)
	for i := range points {
		points[i].value = number(points[i].value)
	}
	w.number(localWords-firstLocal, table.MapWords)
	w.number(argWords, table.MapWords)
	w.number(len(numbers), table.MapCount)
	w.append(maps)
	w.runs(points, table.MapIndex)
	return w
}

// withDeferReturn adds the place where a frame resumes, whose map keeps it alive during a panic.
func withDeferReturn(f *linked.Func, calls []int) []int {
	if f.DeferReturn == 0 {
		return calls
	}
	return sortedSet(append([]int{f.DeferReturn}, calls...))
}

// markedWords returns the first word of the locals, and the end of the arguments, that any of the maps marks.
func markedWords(f *linked.Func, indexes []int) (firstLocal, argWords int) {
	firstLocal = f.Locals.At(0).Words
	for _, index := range sortedSet(indexes) {
		locals, args := f.Locals.At(index), f.Args.At(index)
		for word := 0; word < firstLocal; word++ {
			if locals.Has(word) {
				firstLocal = word
			}
		}
		for word := argWords; word < args.Words; word++ {
			if args.Has(word) {
				argWords = word + 1
			}
		}
	}
	return firstLocal, argWords
}

func (w *bitWriter) mask(m linked.Mask, from, to int) {
	for word := from; word < to; word++ {
		w.flag(m.Has(word))
	}
}

func objectSection(f *linked.Func) (w bitWriter) {
	end := 0
	for _, o := range f.Objects {
		w.signed((o.Offset-end)/8, table.ObjectOffset)
		w.number(o.Size/8, table.ObjectSize)
		w.number(o.Pointers.Words, table.MapWords)
		if o.Pointers.Words > table.MaxInlineMask {
			w.put(o.MaskAddr, 32)
		} else {
			w.mask(o.Pointers, 0, o.Pointers.Words)
		}
		end = o.Offset + o.Size
	}
	return w
}

func deferSection(f *linked.Func) (w bitWriter) {
	if f.DeferReturn != 0 {
		w.number(f.DeferReturn, table.DeferOffset)
		if f.DeferBits != 0 {
			w.number(f.DeferBits, table.DeferOffset)
			w.number(f.DeferSlots, table.DeferOffset)
		}
	}
	return w
}
