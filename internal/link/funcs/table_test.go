package funcs

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mote/mote/internal/link/object"
)

func TestTablesSurviveEncodingAndGaps(t *testing.T) {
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
		var gaps object.Gaps
		gaps.Reset(len(values))
		for end := len(values); end > 0; end -= random.IntN(300) {
			start := max(end-random.IntN(100), 0)
			gaps.Remove(start, end)
			values, end = slices.Delete(values, start, end), start
		}
		gaps.Count()
		table = table.closed(gaps)
		cursor := table.Cursor()
		for offset, want := range append(values, -1) {
			if table.At(offset) != want || cursor.At(offset) != want {
				t.Fatalf("%v at %d: want %d", table, offset, want)
			}
		}
	}
}
