package heap

import (
	"math"
	"testing"
)

// sample allocates objects of mixed sizes as the runtime does, with a restart now and then.
// It returns how many of each size there were, and how many of them were chosen.
func (m *model) sample(count int, nextGap func() uintptr) (made, chosen map[uintptr]float64) {
	made, chosen = map[uintptr]float64{}, map[uintptr]float64{}
	c, seen := &m.caches[0], map[uintptr]bool{}
	var s Sampler
	for i := range count {
		if i%1000 == 0 {
			s.Restart(&m.heap, c, nextGap())
		}
		size := []uintptr{8, 8, 8, 24, 24, 64, 640}[m.random.IntN(7)]
		class := SmallClass(size/wordSize, 0)
		if size > MaxSmall {
			class, _ = MediumClass(size, false)
		}
		slow := c.Runs[class].next == c.Runs[class].end
		object := m.place(c, nil, size, nil)
		if made[size]++; slow && s.Chooses(&m.heap, c, object, nextGap) {
			chosen[size]++
		}
		if seen[object] {
			m.Fatalf("%#x was handed out twice", object)
		}
		seen[object] = true
	}
	c.CatchUp()
	if got := c.Tally.Objects; got != uint64(count) {
		m.Fatalf("counted %d allocations, want %d", got, count)
	}
	return made, chosen
}

func TestSamplerChoosesEveryObjectIfGapsAreZero(t *testing.T) {
	made, chosen := newModel(t, 1).sample(5000, func() uintptr { return 0 })
	for size, count := range made {
		if chosen[size] != count {
			t.Errorf("size %d: chose %v of %v", size, chosen[size], count)
		}
	}
}

func TestSamplerChoosesInProportionToSize(t *testing.T) {
	const rate = 500
	m := newModel(t, 1)
	made, chosen := m.sample(200_000, func() uintptr { return uintptr(m.random.ExpFloat64() * rate) })
	for size, count := range made {
		if want := count * (1 - math.Exp(-float64(size)/rate)); math.Abs(chosen[size]-want) > 4*math.Sqrt(want) {
			t.Errorf("size %d: chose %v of %v, want about %.0f", size, chosen[size], count, want)
		}
	}
}
