//go:build mote

// Calls whose signature is known only at run time.
//
// A function's frame has a fixed size, so there is a family of trampolines with frames growing by factors
// of four, and each call takes the smallest that holds its arguments. A trampoline's frame has no pointer
// map. The arguments in it are described by the callee's, and the results leave it before the next point
// at which the stack can move or be scanned.

package runtime

import (
	"internal/abi"
	"unsafe"
)

// reflectcall calls the closure fn with the registers in regs and the size bytes at args on the stack,
// where frameSize bytes must be free for them and for the callee's spills. It puts the result registers
// back in regs, and the stack from resultsOffset onwards back in args.
//
//go:linkname reflectcall
//go:noescape
func reflectcall(argsType *_type, fn, args unsafe.Pointer, size, resultsOffset, frameSize uint32, regs *abi.RegArgs)

// These declarations give the trampolines their argument pointer maps.

func call64(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call256(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call1024(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call4096(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call16384(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call65536(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call262144(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call1048576(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call4194304(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call16777216(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call67108864(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call268435456(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)
func call1073741824(_ *_type, fn, args unsafe.Pointer, size, resultsOffset, _ uint32, regs *abi.RegArgs)

func callTooLarge() { panic(plainError("arg size to reflect.call more than 1GB")) }

// spillArgs stores the argument registers in the abi.RegArgs at R12, and unspillArgs loads them.
// Package reflect's assembly calls them too.
//
//go:linkname spillArgs
func spillArgs()

//go:linkname unspillArgs
func unspillArgs()

// The parts of abi.RegArgs, for assembly.
const (
	regArgsInts        = unsafe.Offsetof(abi.RegArgs{}.Ints)
	regArgsFloats      = unsafe.Offsetof(abi.RegArgs{}.Floats)
	regArgsPtrs        = unsafe.Offsetof(abi.RegArgs{}.Ptrs)
	regArgsReturnIsPtr = unsafe.Offsetof(abi.RegArgs{}.ReturnIsPtr)
)
