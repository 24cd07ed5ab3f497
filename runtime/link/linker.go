//go:build mote

// Types that the linker and debuggers look up by name. The runtime reads none of them: the packer turns
// what the linker writes into the tables of package table.

package runtime

import "unsafe"

// The linker fills firstmoduledata in, up to the size of this type. Delve wants these fields.
type moduledata struct {
	_           [22]uintptr
	text, etext uintptr
	_           [13]uintptr
	types       uintptr
	moduledataTail
	typemap map[int32]*_type
	next    *moduledata

	// The variables follow, and the packer drops what comes before them. This moves them far enough
	// into their page that a small program's constants, which start a page, can share one of the file with them.
	_ [512]byte
}

var firstmoduledata moduledata

// DWARF refers to the descriptors of these types, so the linker fails if a small program has dropped them.
// unreachableMethod, which is always linked, refers to this.
var dwarfTypes = [...]any{uintptr(0), unsafe.Pointer(nil)}
