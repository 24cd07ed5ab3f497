// In a large executable, initialisers that allocate this much have the heap go on in huge pages, after a gap.
package main

import "runtime"

type link struct {
	next  *link
	value int
}

var chain *link

// ballast is three megabytes of constant.
const (
	line    = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	lines8  = line + line + line + line + line + line + line + line
	page    = lines8 + lines8 + lines8 + lines8 + lines8 + lines8 + lines8 + lines8
	pages8  = page + page + page + page + page + page + page + page
	pages64 = pages8 + pages8 + pages8 + pages8 + pages8 + pages8 + pages8 + pages8
	third   = pages64 + pages64 + pages64 + pages64
	ballast = third + third + third
)

func init() {
	for i := range 300_000 {
		chain = &link{chain, i}
	}
}

func main() {
	runtime.GC()
	total := 0
	for l := chain; l != nil; l = l.next {
		total += l.value
	}
	println(total, ballast[total%len(ballast)])
}
