// The sections of a function's record that describe its frame.
// Each has its reader in package table, and docs/format.md gives the layouts.

package tables

import (
	"bytes"
	"math/bits"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/runtime/goroutine/table"
)

// frameSize returns the furthest that a function moves SP.
func frameSize(f *funcs.Func) (size int) {
	for _, run := range f.SPDelta {
		size = max(size, run.Value)
	}
	return size
}

// frameSection describes SP at every instruction, with the compiler's prologue and
// epilogue as one operation each.
func (w *bitWriter) frameSection(f *funcs.Func) {
	if frameSize(f) == 0 {
		return
	}
	frame := frameSize(f) &^ 7
	w.number(frame/8, table.FrameWords)
	end := 0 // 0 is implied after the last operation
	for _, run := range f.SPDelta {
		if run.Value > 0 {
			end = min(run.End, len(f.Code))
		}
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
		case run.Value == frame && holds(run.End, 1, 0):
			op, covered = table.OpReturn, 1
		case run.Value == frame:
			op = table.OpBody
		}
		w.number(op, table.FrameOp)
		w.number(length, order)
		offset += length + covered
	}
}

// A point is a value that a list of runs must give at an offset.
type point struct{ offset, value int }

// runs writes the shortest runs that pass through the points, which are in ascending
// order. Their ends need only fall between points, so they count in the largest unit that allows. It overwrites the points.
func (w *bitWriter) runs(points []point, order table.Order) {
	lasts := points[:0] // the last point of each run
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
func (d *describer) boundsSection(w *bitWriter) {
	d.points = d.points[:0]
	codes := d.f.Bounds.Cursor()
	for _, offset := range d.stops.calls {
		if code := codes.At(offset); code >= 0 {
			d.points = append(d.points, point{offset, code})
		}
	}
	w.runs(d.points, table.BoundsCode)
}

// mapSection holds the distinct stack maps of the entry and the calls, cut down to the
// words that one of them marks, and says which belongs to each call.
func (d *describer) mapSection(w *bitWriter) {
	f, calls := &d.f, d.stops.calls
	if f.DeferReturn != 0 { // a frame resumes there, and that map keeps it alive during a panic
		calls = sortedSet(append([]int{f.DeferReturn}, calls...))
	}
	d.points, d.usedMaps = d.points[:0], append(d.usedMaps[:0], 0)
	indexes := f.MapIndex.Cursor()
	for _, offset := range calls {
		index := max(indexes.At(offset), 0)
		d.points, d.usedMaps = append(d.points, point{offset, index}), append(d.usedMaps, index)
	}
	localWords := f.Locals.At(0).Words
	firstLocal, argWords := markedWords(f, sortedSet(d.usedMaps))
	if firstLocal == localWords && argWords == 0 {
		return
	}

	d.maps.reset()
	d.distinctMaps = d.distinctMaps[:0]
	count := 0
	number := func(index int) int {
		d.oneMap.reset()
		d.oneMap.mask(f.Locals.At(index), firstLocal, localWords)
		d.oneMap.mask(f.Args.At(index), 0, argWords)
		size := len(d.oneMap.bytes)
		for n := range count {
			if bytes.Equal(d.distinctMaps[n*size:][:size], d.oneMap.bytes) {
				return n
			}
		}
		d.distinctMaps, count = append(d.distinctMaps, d.oneMap.bytes...), count+1
		d.maps.append(d.oneMap)
		return count - 1
	}
	index, n := 0, number(0)
	for i, p := range d.points {
		if p.value != index {
			index, n = p.value, number(p.value)
		}
		d.points[i].value = n
	}
	w.number(localWords-firstLocal, table.MapWords)
	w.number(argWords, table.MapWords)
	w.number(count, table.MapCount)
	w.append(d.maps)
	w.runs(d.points, table.MapIndex)
}

// markedWords returns the first word of the locals, and the end of the arguments, that any of the maps marks.
func markedWords(f *funcs.Func, indexes []int) (firstLocal, argWords int) {
	firstLocal = f.Locals.At(0).Words
	for _, index := range indexes {
		for i, b := range f.Locals.At(index).Bits {
			if b != 0 {
				firstLocal = min(firstLocal, 8*i+bits.TrailingZeros8(b))
				break
			}
		}
		for i, b := range f.Args.At(index).Bits {
			if b != 0 {
				argWords = max(argWords, 8*i+bits.Len8(b))
			}
		}
	}
	return firstLocal, argWords
}

func (w *bitWriter) mask(m funcs.Mask, from, to int) { w.bits(m.Bits, from, to-from) }

func (w *bitWriter) objectSection(f *funcs.Func) {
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
}

func (w *bitWriter) deferSection(f *funcs.Func) {
	if f.DeferReturn != 0 {
		w.number(f.DeferReturn, table.DeferOffset)
		if f.DeferBits != 0 {
			w.number(f.DeferBits, table.DeferOffset)
			w.number(f.DeferSlots, table.DeferOffset)
		}
	}
}
