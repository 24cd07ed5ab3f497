// Preempt makes one call, at which a tracer stages a preemption. It fails if its stack moves.
package main

import (
	"syscall"
	"unsafe"
)

func main() {
	started := make(chan bool)
	go close(started) // preemption comes with threads
	<-started
	var local int
	before := uintptr(unsafe.Pointer(&local))
	checksStack()
	if before != uintptr(unsafe.Pointer(&local)) {
		syscall.Exit(3)
	}
}

//go:noinline
func checksStack() { leaf() }

//go:noinline
func leaf() {}
