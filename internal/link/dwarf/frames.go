// Call frame information: how a debugger finds a function's return address from any of its instructions.

package dwarf

import (
	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/object"
)

// The operations that we use. They define the frame's base, which is SP as it was before the call.
const (
	frameAdvance4, frameBase, frameBaseOffset = 0x04, 0x0c, 0x0e
	frameAdvance, frameSavedAt                = 0x40, 0x80 // plus six bits: a distance, a register

	registerSP, registerPC = 7, 16
)

func frames(code []*object.Symbol) []byte {
	var s section
	entry := func(contents func()) {
		s.sized(func() {
			contents()
			s.add(make([]byte, -len(s.bytes)&(addressSize-1))...) // which do nothing
		})
	}
	entry(func() { // what holds at the entry of every function
		const common, version, minusEight = -1, 3, 0x78
		s.uint32(common)
		s.add(version, 0, 1, minusEight, registerPC) // no extensions; code counts in bytes, and the frame in words downwards
		s.add(frameBase, registerSP, addressSize, frameSavedAt+registerPC, 1)
	})
	var f funcs.Func
	for _, function := range code {
		f.Load(function)
		entry(func() {
			s.uint32(0) // the offset of the common entry
			s.address(f.Entry)
			s.address(uint64(len(f.Code)))
			s.frameSizes(f.SPDelta)
		})
	}
	return s.bytes
}

func (s *section) frameSizes(sizes funcs.Table) {
	start := 0
	for i, run := range sizes {
		s.add(frameBaseOffset)
		s.number(run.Value + addressSize)
		switch length := run.End - start; {
		case i == len(sizes)-1:
		case length < frameAdvance:
			s.add(frameAdvance + byte(length))
		default:
			s.add(frameAdvance4)
			s.uint32(length)
		}
		start = run.End
	}
}
