//go:build mote

// Pinning. Objects in the heap never move, so to pin one is only to keep it alive.

package runtime

import (
	"internal/abi"
	"unsafe"
)

// A Pinner keeps objects in place until Unpin.
type Pinner struct{ pins *pins }

// pins is an object apart so that it can have a finalizer, which reports a Pinner dropped without Unpin.
type pins struct{ objects []unsafe.Pointer }

// Pin pins the object that pointer points into.
func (p *Pinner) Pin(pointer any) {
	e := efaceOf(&pointer)
	if e._type == nil {
		panic(errorString("runtime.Pinner: argument is nil"))
	}
	if kind := e._type.Kind(); kind != abi.Pointer && kind != abi.UnsafePointer {
		panic(errorString(joinText("runtime.Pinner: argument is not a pointer: ", typeString(e._type))))
	}
	if p.pins == nil {
		p.pins = new(pins)
		SetFinalizer(p.pins, (*pins).checkReleased)
	}
	if objectBase(uintptr(e.data)) != 0 {
		p.pins.objects = append(p.pins.objects, e.data)
	}
}

// Unpin releases every object that p has pinned.
func (p *Pinner) Unpin() {
	if p.pins != nil {
		clear(p.pins.objects)
		p.pins.objects = p.pins.objects[:0]
	}
}

func (p *pins) checkReleased() {
	if len(p.objects) != 0 {
		panic(errorString("runtime.Pinner: found leaking pinned pointer; forgot to call Unpin()?"))
	}
}
