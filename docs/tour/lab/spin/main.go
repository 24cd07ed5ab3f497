// Spin has two goroutines share one P, though neither ever makes a call or blocks.
package main

import (
	"runtime"
	"sync/atomic"
)

var turn atomic.Int32

func main() {
	runtime.GOMAXPROCS(1)
	go play(1)
	play(0)
	println("both made progress")
}

// play waits for its turn in a loop, which only a signal can interrupt.
func play(side int32) {
	for range 4 {
		for turn.Load() != side {
		}
		turn.Store(1 - side)
	}
}
