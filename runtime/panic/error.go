//go:build mote

// Run-time errors: their types, their messages, and the functions that compiled code calls to raise them.
//
// Almost any program can index out of range or follow nil, so nothing here may link the heap. An error
// is either constant data or stays in the frame that raises it, which outlives the panic; recover copies
// it out. Messages are put together in memory from textSpace.
//
// Error reporters skip a fixed number of frames, or look for a name. So the calls between the program and
// gopanic are the ones that stock Go has. Those that must show are not inlined, as the tables omit what is.

package runtime

import (
	"internal/abi"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/lang/digits"
)

// Error is the type of the values with which the runtime panics.
type Error interface {
	error

	// RuntimeError does nothing. It tells these errors from others.
	RuntimeError()
}

// onStack returns v in such a way that the compiler leaves v's data in the caller's frame.
// The result is only fit to be passed to panic by that caller.
//
//go:noinline
func onStack(v any) any { return *(*any)(noescape(unsafe.Pointer(&v))) }

// textSpace returns n bytes for a string. A program without a heap asks only on its way to crash.
func textSpace(n int) unsafe.Pointer {
	if heapInUse {
		return allocateBytes(uintptr(n))
	}
	return persistentalloc(uintptr(n))
}

// joinText concatenates strings without linking the heap.
func joinText(parts ...string) string {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	text := textSpace(size)
	copyStrings(text, parts)
	return stringAt(text, size)
}

// bufferText views what b holds as a string, for joinText to copy.
func bufferText(b *digits.Buffer) string {
	text := b.Bytes()
	return *(*string)(unsafe.Pointer(&text))
}

// A plainError is a run-time error whose message has no prefix.
type plainError string

func (e plainError) Error() string { return string(e) }
func (plainError) RuntimeError()   {}

// An errorString is a run-time error whose message starts with "runtime error: ".
type errorString string

//go:noinline
func (e errorString) Error() string { return joinText("runtime error: ", string(e)) }
func (errorString) RuntimeError()   {}

// An errorAddressString is a memory fault, as debug.SetPanicOnFault describes it.
type errorAddressString struct {
	msg  string
	addr uintptr
}

func (e errorAddressString) Error() string { return errorString(e.msg).Error() }
func (errorAddressString) RuntimeError()   {}

// Addr returns the address that could not be accessed.
func (e errorAddressString) Addr() uintptr { return e.addr }

// A PanicNilError is what recover returns after panic(nil), unless GODEBUG has panicnil=1.
type PanicNilError struct {
	_ [0]*PanicNilError // so that no other struct converts to this one
}

func (*PanicNilError) Error() string { return panicNilMessage }
func (*PanicNilError) RuntimeError() {}

// A TypeAssertionError says why a type assertion failed.
type TypeAssertionError struct {
	_interface    *_type // the static type of the operand, if known
	concrete      *_type // its dynamic type, or nil
	asserted      *_type
	missingMethod string // set if asserted is an interface
}

func (*TypeAssertionError) RuntimeError() {}

func (e *TypeAssertionError) Error() string {
	const prefix = "interface conversion: "
	operand, have, want, hint := "interface", "nil", typeString(e.asserted), ""
	if e._interface != nil {
		operand = typeString(e._interface)
	}
	if e.concrete != nil {
		have = typeString(e.concrete)
	}
	if e.missingMethod != "" {
		return joinText(prefix, have, " is not ", want, ": missing method ", e.missingMethod)
	}
	if have == want {
		hint = " (types from different packages)"
		if typePackage(e.concrete) == typePackage(e.asserted) {
			hint = " (types from different scopes)"
		}
	}
	return joinText(prefix, operand, " is ", have, ", not ", want, hint)
}

//go:noinline
func panicdottypeE(have, want, operand *_type) {
	panic(onStack(&TypeAssertionError{operand, have, want, ""}))
}

func panicdottypeI(have *itab, want, operand *_type) {
	panicdottypeE(dynamicType(have), want, operand)
}

func panicnildottype(want *_type) { panic(onStack(&TypeAssertionError{asserted: want})) }

// A boundsError is a failed index, slice expression or conversion to an array: x was not within 0..y.
type boundsError struct {
	x      int64
	y      int
	signed bool // whether x had a signed type
	code   abi.BoundsErrorCode
}

func (boundsError) RuntimeError() {}

func (e boundsError) Error() string {
	var b digits.Buffer
	if e.code != abi.BoundsIndex && e.code != abi.BoundsConvert {
		b.Text("slice bounds out of range ")
	}
	switch e.code {
	case abi.BoundsIndex:
		e.pastLimit(&b, "index out of range [", " with length ")
	case abi.BoundsSliceAlen:
		e.pastLimit(&b, "[:", " with length ")
	case abi.BoundsSliceAcap:
		e.pastLimit(&b, "[:", " with capacity ")
	case abi.BoundsSlice3Alen:
		e.pastLimit(&b, "[::", " with length ")
	case abi.BoundsSlice3Acap:
		e.pastLimit(&b, "[::", " with capacity ")
	case abi.BoundsSliceB:
		e.outOfOrder(&b, "[", "]")
	case abi.BoundsSlice3B:
		e.outOfOrder(&b, "[:", "]")
	case abi.BoundsSlice3C:
		e.outOfOrder(&b, "[", ":]")
	case abi.BoundsConvert:
		b.Text("cannot convert slice with length ")
		b.Int(int64(e.y))
		b.Text(" to array or pointer to array with length ")
		b.Int(e.x)
	}
	return errorString(bufferText(&b)).Error()
}

// pastLimit writes a message such as "[:5] with capacity 3".
func (e *boundsError) pastLimit(b *digits.Buffer, before, limit string) {
	b.Text(before)
	negative := e.writeX(b)
	if b.Byte(']'); !negative {
		b.Text(limit)
		b.Int(int64(e.y))
	}
}

// outOfOrder writes a message such as "[5:3]".
func (e *boundsError) outOfOrder(b *digits.Buffer, before, after string) {
	b.Text(before)
	negative := e.writeX(b)
	if b.Byte(':'); !negative {
		b.Int(int64(e.y))
	}
	b.Text(after)
}

// writeX reports whether x is negative. It is then wrong whatever y is, and the message leaves y out.
func (e *boundsError) writeX(b *digits.Buffer) (negative bool) {
	if e.signed && e.x < 0 {
		b.Int(e.x)
		return true
	}
	b.Uint(uint64(e.x), 10, 1)
	return false
}

// panicBounds is called by a failed bounds check, with the operands wherever they happened to be.
// It saves the registers and calls panicBounds64.
func panicBounds()

// panicBounds64 finds the operands through the compiler's note on the call that returns to pc.
func panicBounds64(pc uintptr, registers *[16]int64) {
	var scratch callSite
	code, signed, xInRegister, yInRegister, x, y := abi.BoundsDecode(siteAt(pc, &scratch, true).fn.Bounds(pc - 1))
	if xInRegister {
		x = int(registers[x&15])
	}
	if yInRegister {
		y = int(registers[y&15])
	}
	panic(onStack(boundsError{int64(x), y, signed, code}))
}

// panicwrap is called by the pointer form of a value method when the pointer is nil.
// The caller's name, "pkg.(*T).Method", is all there is to go by.
func panicwrap() {
	pkgDot, rest, _ := cut(funcNameAt(sys.GetCallerPC()), '(')
	_, rest, _ = cut(rest, '*')
	typ, dotMethod, _ := cut(rest, ')')
	panic(onStack(plainError(joinText("value method ", pkgDot, typ, dotMethod, " called using nil *", typ, " pointer"))))
}

// Package math/bits panics with these two.
//
//go:linkname divideError
//go:linkname overflowError
var (
	divideError   error = errorString(divideMessage)
	overflowError error = errorString(overflowMessage)
)

const (
	divideMessage     = "integer divide by zero"
	overflowMessage   = "integer overflow"
	badAddressMessage = "invalid memory address or nil pointer dereference"
)

func panicdivide()             { panic(errorString(divideMessage)) }
func panicoverflow()           { panic(errorString(overflowMessage)) }
func panicshift()              { panic(errorString("negative shift amount")) }
func panicunsafeslicelen()     { panicunsafeslicelen1() }
func panicunsafeslicenilptr()  { panicunsafeslicenilptr1() }
func panicunsafestringlen()    { panic(errorString("unsafe.String: len out of range")) }
func panicunsafestringnilptr() { panic(errorString("unsafe.String: ptr is nil and len is not zero")) }

//go:noinline
func panicmakeslicelen() { panic(errorString("makeslice: len out of range")) }

//go:noinline
func panicmakeslicecap() { panic(errorString("makeslice: cap out of range")) }

//go:noinline
func panicunsafeslicelen1() { panic(errorString("unsafe.Slice: len out of range")) }

//go:noinline
func panicunsafeslicenilptr1() { panic(errorString("unsafe.Slice: ptr is nil and len is not zero")) }

//go:noinline
func uncomparable(t *_type) errorString {
	return errorString(joinText("comparing uncomparable type ", typeString(t)))
}

//go:noinline
func unhashable(t *_type) errorString {
	return errorString(joinText("hash of unhashable type ", typeString(t)))
}

// panicrangestate is called when an iterator function breaks the rules of a range loop.
func panicrangestate(state abi.RF_State) {
	const continued = "range function continued iteration after "
	switch state {
	case abi.RF_DONE:
		panic(errorString(continued + "function for loop body returned false"))
	case abi.RF_PANIC:
		panic(errorString(continued + "loop body panic"))
	case abi.RF_EXHAUSTED:
		panic(errorString(continued + "whole loop exit"))
	case abi.RF_MISSING_PANIC:
		panic(errorString("range function recovered a loop body panic and did not resume panicking"))
	}
	throw("range loop over a function is in an unknown state")
}
