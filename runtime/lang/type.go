//go:build mote

// Type descriptors, and the 32-bit offsets by which they refer to names, other types and code.
//
// A positive offset was written by the linker and counts from the start of the types or of the text.
// Offset -1 marks a method that the linker removed. Lower ones stand for things that package reflect
// made while the program ran.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

type _type = abi.Type

const (
	removedOffset   = -1
	firstMadeOffset = -2
)

// madeOffsets lists what the offsets from firstMadeOffset downwards stand for, and keeps it all alive.
var madeOffsets struct {
	lock    mutex
	targets []unsafe.Pointer
	array   unsafe.Pointer // of targets, for readers, who take no lock
}

//go:linkname reflect_addReflectOff reflect.addReflectOff
func reflect_addReflectOff(target unsafe.Pointer) int32 {
	// What the linker made has an offset already. StructOf asks for those of embedded methods at every call.
	addr := uintptr(target)
	if _, end := table.StaticData(); table.TextStart() <= addr && addr < end {
		return int32(addr - table.TextStart())
	}

	made := &madeOffsets
	made.lock.lock()
	offset := firstMadeOffset - int32(len(made.targets))
	made.targets = append(made.targets, target)
	storePointer(&made.array, unsafe.Pointer(unsafe.SliceData(made.targets)))
	made.lock.unlock()
	return offset
}

func madeTarget(offset int32) unsafe.Pointer {
	array := atomic.Loadp(unsafe.Pointer(&madeOffsets.array))
	return *(*unsafe.Pointer)(add(array, ptrSize*uintptr(firstMadeOffset-offset)))
}

// typesStart is what the offsets of names and types count from, as do those of code.
func typesStart() unsafe.Pointer { return pointerAt(table.TextStart()) }

// dataAtOffset returns a name or a type, or nil if there is none.
func dataAtOffset(offset int32) unsafe.Pointer {
	switch {
	case offset > 0:
		return add(typesStart(), uintptr(offset))
	case offset <= firstMadeOffset:
		return madeTarget(offset)
	}
	return nil
}

func codeAtOffset(offset abi.TextOff) unsafe.Pointer {
	switch {
	case offset == removedOffset:
		return pointerAt(abi.FuncPCABIInternal(leftOut))
	case offset <= firstMadeOffset:
		return madeTarget(int32(offset))
	}
	return add(typesStart(), uintptr(offset))
}

func nameAtOffset(offset abi.NameOff) abi.Name {
	return abi.Name{Bytes: (*byte)(dataAtOffset(int32(offset)))}
}

// textAtOffset returns the text of a name.
//
//go:noinline
func textAtOffset(offset abi.NameOff) string {
	// As abi.Name's own method, without its checks: a byte of flags, the length as a varint, the text.
	p, length := dataAtOffset(int32(offset)), 0
	if p == nil {
		return ""
	}
	for shift := 0; ; shift += 7 {
		p = add(p, 1)
		b := *(*byte)(p)
		length |= int(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return stringAt(add(p, 1), length)
		}
	}
}

// typeString returns the type as it is written in Go, with package names rather than paths.
//
//go:noinline
func typeString(t *_type) string {
	s := textAtOffset(t.Str)
	if t.TFlag&abi.TFlagExtraStar != 0 && len(s) > 0 {
		return s[1:] // T and *T share one string.
	}
	return s
}

// typePackage returns the path of the package that defines t, or that owns its unexported members.
func typePackage(t *_type) string {
	if u := t.Uncommon(); u != nil {
		return textAtOffset(u.PkgPath)
	}
	if s := t.StructType(); s != nil {
		return s.PkgPath.Name()
	}
	if i := t.InterfaceType(); i != nil {
		return i.PkgPath.Name()
	}
	return ""
}

// namePackage returns the path of the package to which an unexported method name belongs.
// The name records it only if it is not that of the enclosing type.
func namePackage(name abi.Name, enclosing abi.Name) string {
	const hasPackage = 1 << 2
	if *name.Bytes&hasPackage != 0 {
		// The offset follows the flags and the text with its length. Methods have no tags.
		lengthSize, length := name.ReadVarint(1)
		enclosing = nameAtOffset(*(*abi.NameOff)(unsafe.Pointer(name.Data(1 + lengthSize + length))))
	}
	return enclosing.Name()
}
