//go:build mote && go1.27

// The end of moduledata in Go 1.27.

package runtime

type moduledataTail struct {
	_      uintptr
	etypes uintptr
	_      [33]uintptr
}
