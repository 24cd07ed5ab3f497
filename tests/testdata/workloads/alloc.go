// Allocation-heavy workloads.

package main

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/mote/mote/tests/internal/cases"
)

// allocateSlices keeps the latest few slices alive, as real programs do.
func allocateSlices[T any](length, count int) (sum int) {
	recent := make([][]T, 16)
	for i := range count {
		recent[i%len(recent)] = make([]T, length+i&1)
		sum += len(recent[i%len(recent)])
	}
	return sum
}

var (
	_ = add("alloc/bytes", 15, 200, 10_000_000, allocateSlices[byte])
	_ = add("alloc/pointers", 3, 60, 5_000_000, allocateSlices[*int])
	_ = add("alloc/buffers", 4000, 1<<20, 3<<30, func(size, bytes int) int { return allocateSlices[byte](size, bytes/size) })
)

type tree struct{ left, right *tree }

func grow(nodes int) *tree {
	if nodes == 0 {
		return nil
	}
	return &tree{grow(nodes / 2), grow((nodes - 1) / 2)}
}

func (t *tree) count() int {
	if t == nil {
		return 0
	}
	return 1 + t.left.count() + t.right.count()
}

var _ = add("alloc/trees", 1<<10-1, 1<<20-1, 20_000_000, func(size, operations int) int {
	longLived := grow(size)
	return repeat(size, operations, func() int { return grow(size).count() }) + longLived.count()
})

type record struct {
	ID    int
	Name  string
	Tags  []string
	Score float64
	Next  *record
}

// Each operation replaces one of size live records.
var _ = add("alloc/churn", 1000, 1_000_000, 4_000_000, func(size, operations int) (sum int) {
	live := make([]*record, size)
	for i := range live {
		live[i] = &record{ID: i}
	}
	for i := range operations {
		slot := &live[scatter(i, size)]
		sum += (*slot).ID
		*slot = &record{ID: i, Next: &record{}}
	}
	return sum
})

var (
	numbers []int
	names   []string
)

var _ = add("alloc/append", 20, 1_000_000, 10_000_000, func(size, operations int) int {
	return repeat(size, operations, func() int {
		numbers, names = nil, nil
		for i := range size {
			numbers, names = append(numbers, i), append(names, "name")
		}
		return len(numbers) + len(names)
	})
})

var _ = add("alloc/strings", 10, 100_000, 5_000_000, func(size, operations int) int {
	return repeat(size, operations, func() int {
		var text strings.Builder
		for i := range size {
			text.WriteString("item" + strconv.Itoa(i*1000) + " ")
		}
		return len(strings.Join(strings.Fields(text.String()), ","))
	})
})

var _ = add("alloc/json", 5, 20_000, 150_000, func(size, operations int) int {
	records := make([]record, size)
	for i := range records {
		records[i] = record{i, "name " + strconv.Itoa(i), []string{"red", "green"}, float64(i) / 7, &record{ID: -i}}
	}
	return repeat(size, operations, func() int {
		var decoded []any
		text := cases.Must(json.Marshal(records))
		cases.Do(json.Unmarshal(text, &decoded))
		return len(text) + len(decoded)
	})
})
