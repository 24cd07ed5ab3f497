//go:build mote

// The print built-in.
//
// The compiler turns print into one call for each operand, between printlock and printunlock.
// Nothing here allocates, so the runtime can print in any state.

package runtime

import (
	"internal/abi"
	"unsafe"

	"github.com/mote/mote/runtime/lang/digits"
)

// The compiler knows these two types by name.
type (
	hex    uint64 // prints in hexadecimal
	quoted string // prints as a Go string literal in ASCII
)

// bytes views s as a slice, which must not be written to.
func bytes(s string) []byte { return sliceAt[byte](stringData(s), len(s)) }

//go:noinline
func printstring(s string) { gwrite(bytes(s)) }

func printsp() { printstring(" ") }
func printnl() { printstring("\n") }

func printbool(v bool) {
	text := "false"
	if v {
		text = "true"
	}
	printstring(text)
}

// printNumber prints a prefix and at least width digits, in one write.
func printNumber(prefix string, v, base uint64, width int) {
	var b digits.Buffer
	b.Text(prefix)
	b.Uint(v, base, width)
	gwrite(b.Bytes())
}

func printint(v int64) {
	sign := ""
	if v < 0 {
		sign, v = "-", -v // The smallest int64 stays as it is, which is right once read as unsigned.
	}
	printNumber(sign, uint64(v), 10, 1)
}

func printuint(v uint64)            { printNumber("", v, 10, 1) }
func printhex(v uint64)             { printNumber("0x", v, 16, 1) }
func printuintptr(p uintptr)        { printhex(uint64(p)) }
func printpointer(p unsafe.Pointer) { printhex(uint64(uintptr(p))) }

func printfloat32(v float32)       { printFloats(unsafe.Pointer(&v), abi.Float32) }
func printfloat64(v float64)       { printFloats(unsafe.Pointer(&v), abi.Float64) }
func printcomplex64(v complex64)   { printFloats(unsafe.Pointer(&v), abi.Complex64) }
func printcomplex128(v complex128) { printFloats(unsafe.Pointer(&v), abi.Complex128) }

// printFloats prints the float or complex number at p.
func printFloats(p unsafe.Pointer, kind abi.Kind) {
	format, size := digits.Binary64(), uintptr(8)
	if kind == abi.Float32 || kind == abi.Complex64 {
		format, size = digits.Binary32(), 4
	}
	var b digits.Buffer
	if kind >= abi.Complex64 {
		b.Byte('(')
	}
	b.Float(loadUnsigned(p, size), format, false)
	if kind >= abi.Complex64 {
		b.Float(loadUnsigned(add(p, size), size), format, true)
		b.Text("i)")
	}
	gwrite(b.Bytes())
}

// loadUnsigned reads an integer of 1 to 8 bytes.
//
//go:noinline
func loadUnsigned(p unsafe.Pointer, size uintptr) (v uint64) {
	for ; size > 0; size-- {
		v = v<<8 | uint64(*(*byte)(add(p, size-1)))
	}
	return v
}

func printslice(s slice) { print("[", s.len, "/", s.cap, "]", s.array) }
func printeface(e eface) { print("(", e._type, ",", e.data, ")") }
func printiface(i iface) { print("(", i.tab, ",", i.data, ")") }

func printquoted(s string) {
	printstring(`"`)
	for i, r := range s {
		switch {
		case r == '\n':
			printstring(`\n`)
		case r == '\r':
			printstring(`\r`)
		case r == '\t':
			printstring(`\t`)
		case r == '"' || r == '\\':
			print(`\`, s[i:i+1])
		case ' ' <= r && r <= '~':
			printstring(s[i : i+1])
		case r < ' ' || r == runeError && !hasPrefix(s[i:], string(runeError)):
			printNumber(`\x`, uint64(s[i]), 16, 2)
		case r <= 0xffff:
			printNumber(`\u`, uint64(r), 16, 4)
		default:
			printNumber(`\U`, uint64(r), 16, 8)
		}
	}
	printstring(`"`)
}
