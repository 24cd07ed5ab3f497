package funcs

import (
	"math/rand/v2"
	"testing"
)

func TestTablesSurviveEncodingAndANewTail(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var table Table
		var values []int // at each offset
		for range 1 + random.IntN(12) {
			value := []int{-2, -1, 0, 1, random.IntN(1 << 20)}[random.IntN(5)]
			for range 1 + random.IntN(200) {
				values = append(values, value)
			}
			table = append(table, Run{len(values), value})
		}
		table.Decode(table.Append(nil))
		if oldSize := len(values); oldSize > 2 && random.IntN(2) == 0 {
			start, last := 1+random.IntN(oldSize-2), values[oldSize-1]
			size := start + 1 + random.IntN(oldSize-start-1)
			table.replaceTail(start, size, oldSize)
			for values = values[:start]; len(values) < size; {
				values = append(values, last)
			}
		}
		cursor := table.Cursor()
		for offset, want := range append(values, -1) {
			if table.At(offset) != want || cursor.At(offset) != want {
				t.Fatalf("%v at %d: want %d", table, offset, want)
			}
		}
	}
}
