// What keeps the collector busy: a cache of CACHE_MB megabytes, full of pointers, and as many parked goroutines as PARKED says.
// The benchmarks add this file to the example server too.

package main

import (
	"os"
	"strconv"
)

type entry struct {
	key        string
	prev, next *entry
	tags       []string
	value      *[6]int
}

var cache map[string]*entry

func setting(name string) int {
	n, _ := strconv.Atoi(os.Getenv(name))
	return n
}

func init() {
	const entryBytes, listLength = 190, 1000
	n := setting("CACHE_MB") << 20 / entryBytes
	cache = make(map[string]*entry, n)
	var last *entry
	for i := range n {
		key := strconv.Itoa(i + 1e9)
		e := &entry{key: key, tags: []string{key}, value: new([6]int)}
		if i%listLength != 0 {
			e.prev, last.next = last, e
		}
		cache[key], last = e, e
	}
	never := make(chan *entry)
	for range setting("PARKED") {
		go func() { <-never }()
	}
}
