package tables

import (
	"math/rand/v2"
	"testing"
)

func TestWriterAgreesWithAListOfBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	bit := func(array []byte, i int) bool { return i/8 < len(array) && array[i/8]>>(i%8)&1 != 0 }
	var w bitWriter
	for range 500 {
		var want []bool
		w.reset()
		for range random.IntN(20) {
			array := le.AppendUint64(le.AppendUint64(nil, random.Uint64()), random.Uint64())
			from, n := 0, random.IntN(maxField+1)
			if random.IntN(2) == 0 {
				w.put(le.Uint64(array), n)
			} else {
				from, n = random.IntN(100), random.IntN(150)
				w.bits(array, from, n)
			}
			for i := range n {
				want = append(want, bit(array, from+i))
			}
		}
		if w.len != len(want) || len(w.bytes) != (len(want)+7)/8 {
			t.Fatalf("%d bits in %d bytes, want %d", w.len, len(w.bytes), len(want))
		}
		for i := range 8 * len(w.bytes) {
			if bit(w.bytes, i) != (i < len(want) && want[i]) {
				t.Fatalf("bit %d of %d is wrong", i, len(want))
			}
		}
	}
}
