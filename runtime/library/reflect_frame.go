//go:build mote

// The frame of a function that reflect made. It is a stub in assembly, for which the compiler has no maps.

package runtime

import (
	"internal/abi"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

// eachReflectArg visits the arguments that are pointers. The stub keeps its
// closure at the bottom of its frame, and four words up a flag that says whether results are valid yet.
//
//go:noinline
func (f *frame) eachReflectArg(visit func(addr uintptr, mask uint64)) {
	type closure struct {
		fn    uintptr
		frame *struct {
			words uint32
			bits  uintptr
		}
		argBytes uintptr
	}
	c := *linux.At[*closure](f.sp)
	words := uintptr(c.frame.words)
	if !*linux.At[bool](f.sp + 4*ptrSize) {
		words = min(words, c.argBytes/ptrSize)
	}
	eachSpan(f.fp, mapOf(table.Bitmap{Addr: c.frame.bits, Words: words}), visit)
}

// regArgsPointers describes an abi.RegArgs: nine integers, fifteen floats, then nine pointers.
var regArgsPointers = [...]byte{0, 0, 0, 0xff, 0x01}

// visitReflectRegisters visits the stub's one stack object, in which it keeps the registers.
//
//go:noinline
func (f *frame) visitReflectRegisters(visit func(stackObject)) {
	const size = unsafe.Sizeof(abi.RegArgs{})
	visit(stackObject{f.varp() - size, size, mapOf(table.Bitmap{Addr: addressOf(&regArgsPointers), Words: size / ptrSize})})
}
