//go:build mote && !go1.27

// The end of moduledata in Go 1.26.

package runtime

type moduledataTail struct {
	etypes uintptr
	_      [33]uintptr
}
