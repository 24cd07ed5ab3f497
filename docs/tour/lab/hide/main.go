// Hide moves objects from the heap to its stack while a collection marks.
package main

import (
	"os"
	"runtime"
	"unsafe"
)

type ball [4]int

var (
	shelves [2000]**ball
	garbage []byte
)

func main() {
	for i := range shelves {
		b := new(ball)
		shelves[i] = &b
	}
	runtime.GC()

	var held [len(shelves)]*ball
	for i, shelf := range &shelves {
		held[i] = *shelf
		if len(os.Args) > 1 {
			*(*uintptr)(unsafe.Pointer(shelf)) = 0 // an integer's store has no barrier
		} else {
			*shelf = nil
		}
		garbage = make([]byte, 1000)
	}
	runtime.GC()
	runtime.KeepAlive(&held)
	runtime.KeepAlive(garbage)
	println("no ball was lost")
}
