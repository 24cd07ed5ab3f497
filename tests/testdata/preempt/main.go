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
	checksStack(0)
	if before != uintptr(unsafe.Pointer(&local)) {
		syscall.Exit(3)
	}
}

// checksStack is recursive, so no tool can bound its use of the stack and spare it the check.
//
//go:noinline
func checksStack(depth int) {
	if depth > 0 {
		checksStack(depth - 1)
	}
}
