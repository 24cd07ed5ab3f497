package timerheap

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

var nodes [2000]Node // global, as a heap hides its nodes from Go's collector

func TestHeapAgreesWithModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var h Heap
	defer h.Free()
	model := map[*Node]int64{}
	for range 50_000 {
		n := &nodes[random.IntN(len(nodes))]
		if random.IntN(3) == 0 {
			h.Remove(n)
			delete(model, n)
		} else {
			model[n] = random.Int64N(5000)
			h.Set(n, model[n])
		}
		if _, queued := model[n]; n.Queued() != queued || h.Len() != len(model) {
			t.Fatalf("Queued = %v and Len = %d, want %v and %d", n.Queued(), h.Len(), queued, len(model))
		}
	}
	for _, want := range slices.Sorted(maps.Values(model)) {
		n, when := h.At(0)
		if when != want || model[n] != want {
			t.Fatalf("earliest is %d, for a node set to %d; want %d", when, model[n], want)
		}
		h.Remove(n)
	}
}
