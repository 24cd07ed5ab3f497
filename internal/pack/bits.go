// The writing side of the bit streams that package table reads.

package pack

import (
	"math/bits"

	"github.com/mote/mote/runtime/goroutine/table"
)

// A bitWriter appends fields to bytes, from the low bit up.
type bitWriter struct {
	bytes []byte
	len   int // in bits
}

// put writes the low n bits of a field.
func (w *bitWriter) put(field uint64, n int) {
	for n > 0 {
		used := w.len % 8
		if used == 0 {
			w.bytes = append(w.bytes, 0)
		}
		step := min(n, 8-used)
		w.bytes[len(w.bytes)-1] |= byte(field&(1<<step-1)) << used
		field >>= step
		n -= step
		w.len += step
	}
}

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
	w.put(0, width-int(order))
	w.put(1, 1)
	w.put(biased, width)
}

func (w *bitWriter) signed(n int, order table.Order) { w.number(n<<1^n>>63, order) }

func (w *bitWriter) append(other bitWriter) {
	for i, b := range other.bytes {
		w.put(uint64(b), min(8, other.len-8*i))
	}
}
