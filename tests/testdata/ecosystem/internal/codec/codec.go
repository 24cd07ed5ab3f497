// Package codec takes values of many shapes through an encoder and back.
package codec

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"runtime"
	"sync"

	"ecosystem/internal/must"
)

type record struct {
	Name     string `json:"name"`
	Score    float64
	Bytes    []byte
	Grid     [2][]int16
	ByName   map[string]*record `json:",omitempty"`
	ByNumber map[uint32]string
	ByID     map[int64][]string
	Anything any
	Next     *record
}

func sample(depth int) *record {
	r := &record{
		Name: fmt.Sprint("é<", depth), Score: float64(depth) / 4, Bytes: []byte{1, byte(depth)}, Grid: [2][]int16{{1}, {2, -3}},
		ByNumber: map[uint32]string{1: "one", 2: "two"}, ByID: map[int64][]string{-1: {"a"}, 1 << 40: {"b", "c"}}, Anything: "text",
	}
	if depth > 0 {
		r.ByName, r.Next = map[string]*record{"left": sample(depth - 1), "right": sample(depth - 1)}, sample(0)
	}
	return r
}

// Exercise prints a digest of each encoding, and whether it decoded to the original after a collection.
func Exercise(marshal func(any) ([]byte, error), unmarshal func([]byte, any) error) {
	var wg sync.WaitGroup
	lines := make([]string, 10)
	for depth := range lines {
		wg.Go(func() {
			data, decoded := must.Get(marshal(sample(depth))), new(record)
			must.Do(unmarshal(data, decoded))
			runtime.GC()
			lines[depth] = fmt.Sprintf("%d %x %t", len(data), sha256.Sum256(data), reflect.DeepEqual(decoded, sample(depth)))
		})
	}
	wg.Wait()
	for _, line := range lines {
		fmt.Println(line)
	}
}
