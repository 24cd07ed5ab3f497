//go:build mote

// Weak pointers. One is a pointer to a watch, whose address the collector does not follow, and clears
// when the object dies. An address has one watch, so that weak pointers to it compare equal.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

// A global never dies, so its weak pointer is just its address plus this, which no heap address has.
const immortal = 1 << 46

//go:linkname registerWeakPointer weak.runtime_registerWeakPointer
func registerWeakPointer(p unsafe.Pointer) unsafe.Pointer {
	if start, end := table.StaticData(); start <= uintptr(p) && uintptr(p) < end {
		return add(p, immortal)
	}
	if objectBase(uintptr(p)) == 0 {
		fatal("weak pointer to memory that is not Go's")
	}
	var w *watch
	s := lockShard(uintptr(p))
	if link := s.find(watchWeak, uintptr(p), 0); link != nil {
		w = *link
	} else {
		w = &watch{addr: uintptr(p)}
		s.add(watchWeak, w)
	}
	s.lock.unlock()
	KeepAlive(p)
	return unsafe.Pointer(w)
}

//go:linkname makeStrongFromWeak weak.runtime_makeStrongFromWeak
func makeStrongFromWeak(w unsafe.Pointer) unsafe.Pointer {
	if uintptr(w)&immortal != 0 {
		return unsafe.Add(w, -immortal)
	}
	if lowPause {
		return (*watch)(w).strengthen()
	}
	return *(*unsafe.Pointer)(unsafe.Pointer(&(*watch)(w).addr))
}
