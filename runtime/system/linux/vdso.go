// The vDSO is a small shared library that the kernel maps into every process, so that reading the
// clock takes no system call.

package linux

import "unsafe"

type programHeader struct {
	kind, _                  uint32
	offset, addr, _, _, _, _ uintptr
}

type dynamicEntry struct{ tag, value uintptr }

type symbol struct {
	name    uint32
	_       uint16
	section uint16
	addr, _ uintptr
}

const (
	elfProgramHeaders = 32 // offsets in the ELF header
	elfProgramCount   = 56

	ptLoad    = 1
	ptDynamic = 2
	dtHash    = 4
	dtStrtab  = 5
	dtSymtab  = 6
)

// At views an address, which the compiler will assume is not 0, as a pointer. The memory must not be on a goroutine's stack, or else the
// stack must not move while the address is an integer.
func At[T any](addr uintptr) *T { return (*T)(unsafe.Add(nil, addr)) }

// VDSOSymbol returns the address of a function in the vDSO mapped at image, or 0.
func VDSOSymbol(image uintptr, name string) uintptr {
	if image == 0 {
		return 0
	}
	var bias, dynamic uintptr
	for i := range uintptr(*At[uint16](image + elfProgramCount)) {
		header := At[programHeader](image + *At[uintptr](image + elfProgramHeaders) + i*unsafe.Sizeof(programHeader{}))
		switch header.kind {
		case ptLoad:
			bias = image + header.offset - header.addr
		case ptDynamic:
			dynamic = image + header.offset
		}
	}
	var tables [dtSymtab + 1]uintptr
	for ; dynamic != 0 && At[dynamicEntry](dynamic).tag != 0; dynamic += unsafe.Sizeof(dynamicEntry{}) {
		if entry := At[dynamicEntry](dynamic); entry.tag <= dtSymtab {
			tables[entry.tag] = bias + entry.value
		}
	}
	if tables[dtHash] == 0 {
		return 0
	}
	// The hash table's second word counts the symbols. There are about a dozen, so look at each.
	for i := range uintptr(*At[uint32](tables[dtHash] + 4)) {
		sym := At[symbol](tables[dtSymtab] + i*unsafe.Sizeof(symbol{}))
		if sym.section != 0 && isCString(tables[dtStrtab]+uintptr(sym.name), name) {
			return bias + sym.addr
		}
	}
	return 0
}

func isCString(addr uintptr, want string) bool {
	for i := range len(want) {
		if *At[byte](addr + uintptr(i)) != want[i] {
			return false
		}
	}
	return *At[byte](addr + uintptr(len(want))) == 0
}
