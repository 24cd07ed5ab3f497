// The table of pointers in global variables.
//
// It is a list of runs, each a bitmap and a number of copies. Long stretches without
// pointers fall between runs, and large arrays become many copies of a short bitmap.

package tables

import (
	"reflect"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/runtime/goroutine/table"
)

const (
	maxRootGap    = 24  // words without a pointer that cost no more than starting a run
	minRootRepeat = 256 // words in a repeated bitmap, so that the collector gets work in fair pieces
	largeWords    = 2 * minRootRepeat
)

// A rootWriter is given pointers in ascending order. It names each by its address, counted in words.
type rootWriter struct {
	bitWriter
	runs int
	end  int // of the last run written

	start  int // of the run that is still open
	bitmap bitWriter
}

// encodeRoots takes the variables in order of address, and also returns the number of runs.
func encodeRoots(variables []*object.Symbol) (encoded []byte, runs int) {
	var w rootWriter
	for _, v := range variables {
		if v.Kind == object.Pointers {
			w.variable(v)
		}
	}
	w.closeRun(1)
	return w.bytes, w.runs
}

func (w *rootWriter) variable(v *object.Symbol) {
	defer v.Def.File.Blame()
	if t := v.Def.Type(); t.Exists() && t.Size() <= v.Size {
		w.value(t, int(v.Addr/8), true)
	}
}

// value adds the pointers of a value that starts at a word.
func (w *rootWriter) value(t object.Descriptor, word int, mayRepeat bool) {
	large := t.MaskOnDemand() || t.PointerWords() >= largeWords
	switch {
	case t.PointerWords() == 0:
	case large && t.Kind() == reflect.Array:
		w.array(t.Elem(), t.Len(), word, mayRepeat)
	case large && t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			w.value(field.Type, word+field.Offset/8, mayRepeat)
		}
	default:
		mask := funcs.Mask{Words: t.PointerWords(), Bits: t.TargetAt(object.TypeMask).Data()}
		for i := range mask.Words {
			if mask.Has(i) {
				w.pointer(word+i, mayRepeat)
			}
		}
	}
}

func (w *rootWriter) array(elem object.Descriptor, length, word int, mayRepeat bool) {
	stride, done := elem.Size()/8, 0
	perCopy := (minRootRepeat + stride - 1) / stride
	// A few copies of a long bitmap are better left to the shorter repeats within it.
	if copies := length / perCopy; mayRepeat && copies > 1 && stride <= maxRootGap*length {
		w.closeRun(1)
		w.start = word
		for i := range perCopy {
			w.value(elem, word+i*stride, false)
		}
		w.bitmap.bits(nil, 0, perCopy*stride-w.bitmap.len)
		w.closeRun(copies)
		done = copies * perCopy
	}
	for i := done; i < length; i++ {
		w.value(elem, word+i*stride, mayRepeat)
	}
}

// pointer adds one to the open run or, if it is free to, starts a run where that is shorter.
func (w *rootWriter) pointer(word int, mayStartRun bool) {
	if mayStartRun && (w.bitmap.len == 0 || word-(w.start+w.bitmap.len) >= maxRootGap) {
		w.closeRun(1)
		w.start = word
	}
	w.bitmap.bits(nil, 0, word-w.start-w.bitmap.len)
	w.bitmap.flag(true)
}

func (w *rootWriter) closeRun(copies int) {
	if words := w.bitmap.len; words > 0 {
		w.number(w.start-w.end, table.RootWords)
		w.number(copies-1, table.RootRepeats)
		w.number(words, table.RootWords)
		w.append(w.bitmap)
		w.bitmap.reset()
		w.end, w.runs = w.start+copies*words, w.runs+1
	}
}
