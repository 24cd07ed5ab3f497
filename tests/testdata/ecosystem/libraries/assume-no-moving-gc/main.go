// Importing this module links to heapObjectsCanMove, and panics unless an address may be kept as an integer.
package main

import (
	"fmt"
	"runtime"
	"unsafe"

	_ "go4.org/unsafe/assume-no-moving-gc"
)

var kept = make([]*[3]int, 1000)

func main() {
	addresses := make([]uintptr, len(kept))
	for i := range 10 * len(kept) {
		kept[i/10] = new([3]int)
		addresses[i/10] = uintptr(unsafe.Pointer(kept[i/10]))
	}
	runtime.GC()
	moved := 0
	for i, p := range kept {
		if addresses[i] != uintptr(unsafe.Pointer(p)) {
			moved++
		}
	}
	fmt.Println(moved, "moved")
}
