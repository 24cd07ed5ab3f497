// The table of pointers in global variables.
//
// It is a list of runs, each a bitmap and a number of copies. Long stretches without
// pointers fall between runs, and large arrays become many copies of a short bitmap.

package pack

import (
	"slices"

	"github.com/mote/mote/internal/linked"
	"github.com/mote/mote/runtime/goroutine/table"
)

const (
	maxRootGap    = 24  // words without a pointer that cost no more than starting a run
	minRootRepeat = 256 // words in a repeated bitmap, so that the collector gets work in fair pieces
	minLongCopies = 8
)

// encodeRoots encodes linked.Module's Pointers, and returns the number of runs.
func encodeRoots(pointers, periods []uint32) (encoded []byte, count int) {
	var w bitWriter
	for end := uint32(0); len(pointers) > 0; count++ {
		words, copies := longestRepeat(pointers, periods)
		if copies == 0 {
			words, copies = plainRun(pointers, periods), 1
		}
		start := pointers[0]
		w.number(int(start-end), table.RootWords)
		w.number(int(copies-1), table.RootRepeats)
		w.number(int(words), table.RootWords)
		for word, next := start, 0; word < start+words; word++ {
			marked := next < len(pointers) && pointers[next] == word
			if w.flag(marked); marked {
				next++
			}
		}
		end = start + words*copies
		pointers = pointers[countBelow(pointers, end):]
	}
	return w.bytes, count
}

func countBelow(pointers []uint32, word uint32) int {
	n, _ := slices.BinarySearch(pointers, word)
	return n
}

// plainRun returns the number of words up to the next long gap or repetition.
func plainRun(pointers, periods []uint32) uint32 {
	n := 1
	for ; n < len(pointers) && pointers[n]-pointers[n-1] <= maxRootGap; n++ {
		if _, copies := longestRepeat(pointers[n:], periods); copies > 0 {
			break
		}
	}
	return pointers[n-1] - pointers[0] + 1
}

// longestRepeat finds the bitmap that has the most copies in a row from the first pointer on.
// There are no copies if nothing repeats for long, or if the bitmap would be mostly gaps.
func longestRepeat(pointers, periods []uint32) (words, copies uint32) {
	for _, period := range periods {
		perPeriod := countBelow(pointers, pointers[0]+period)
		n := perPeriod
		for n < len(pointers) && pointers[n] == pointers[n-perPeriod]+period {
			n++
		}
		size := (minRootRepeat + period - 1) / period * period
		times := (pointers[n-1] - pointers[0] + 1) / size
		dense := uint64(size) <= maxRootGap*uint64(n)
		// A few copies of a long bitmap are better left to the shorter repeats within it.
		worthwhile := times >= minLongCopies || times > 1 && size < linked.LongRepeat
		if worthwhile && dense && size*times >= linked.LongRepeat && times > copies {
			words, copies = size, times
		}
	}
	return words, copies
}
