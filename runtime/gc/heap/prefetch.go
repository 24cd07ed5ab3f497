//go:build !mote

package heap

// Outside the runtime's GOROOT the compiler's prefetch intrinsic is out of reach.
func prefetch(uintptr) {}
