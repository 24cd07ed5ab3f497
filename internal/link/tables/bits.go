// The writing side of the bit streams that package table reads.

package tables

import (
	"encoding/binary"
	"math/bits"

	"github.com/mote/mote/runtime/goroutine/table"
)

// A bitWriter appends fields to bytes, from the low bit up.
type bitWriter struct {
	bytes []byte
	len   int // in bits
}

// maxField is the most bits that put takes: with those of a part-filled byte, they must fit in a word.
const maxField = 56

// put writes the low n bits of a field.
func (w *bitWriter) put(field uint64, n int) {
	field &= 1<<n - 1
	if used := w.len % 8; used != 0 {
		last := len(w.bytes) - 1
		field, w.bytes = field<<used|uint64(w.bytes[last]), w.bytes[:last]
	}
	w.len += n
	w.bytes = binary.LittleEndian.AppendUint64(w.bytes, field)[:(w.len+7)/8]
}

// reset empties the writer, and keeps its memory.
func (w *bitWriter) reset() { w.bytes, w.len = w.bytes[:0], 0 }

func (w *bitWriter) flag(set bool) {
	if set {
		w.put(1, 1)
	} else {
		w.put(0, 1)
	}
}

// number writes the Exp-Golomb code of n, which is not negative.
func (w *bitWriter) number(n int, order table.Order) {
	biased := uint64(n) + 1<<order
	width := bits.Len64(biased) - 1
	zeros := width - int(order)
	if zeros+1+width <= maxField {
		w.put((biased<<1|1)<<zeros, zeros+1+width)
	} else {
		w.put(1<<zeros, zeros+1)
		w.put(biased, width)
	}
}

func (w *bitWriter) signed(n int, order table.Order) { w.number(n<<1^n>>63, order) }

// bits writes n bits of an array, from a given one on. Those beyond its end are zero.
func (w *bitWriter) bits(array []byte, from, n int) {
	for ; n > 0; from, n = from+maxField, n-maxField {
		var word [8]byte
		copy(word[:], array[min(from/8, len(array)):])
		w.put(binary.LittleEndian.Uint64(word[:])>>(from%8), min(n, maxField))
	}
}

func (w *bitWriter) append(other bitWriter) { w.bits(other.bytes, 0, other.len) }

// section writes a flag and, unless the contents are empty, their length and the contents. Then it empties them.
func (w *bitWriter) section(contents *bitWriter) {
	if w.flag(contents.len > 0); contents.len > 0 {
		w.number(contents.len, table.SectionSize)
		w.append(*contents)
	}
	contents.reset()
}
