package vec

import "testing"

func TestElementsSurviveGrowth(t *testing.T) {
	type odd [3]int // its size divides no page
	var v Vec[odd]
	defer v.Free()
	for _, n := range []int{10, 100_000, 1000} {
		for i := range n {
			v.Push(odd{i, -i, n})
		}
		if v.Len() != n || *v.At(n / 2) != (odd{n / 2, -n / 2, n}) {
			t.Fatalf("Len = %d, middle = %v after %d pushes", v.Len(), *v.At(n / 2), n)
		}
		for i := n - 1; i > 0; i-- {
			if got := v.Pop(); got != (odd{i, -i, n}) {
				t.Fatalf("element %d is %v", i, got)
			}
		}
		if v.Reset(); !v.Empty() {
			t.Fatal("not empty after Reset")
		}
	}
}
