//go:build mote

package heap

import "internal/runtime/sys"

func prefetch(addr uintptr) { sys.Prefetch(addr) }
