//go:build mote

// Turning a hardware fault into a panic.
//
// The handler cannot panic on the signal stack. It notes the fault in the M and plants a call of sigpanic, so the
// goroutine panics as if the faulting instruction had asked to.

package runtime

import (
	"internal/abi"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

// A fault is the hardware exception that a thread last turned into a panic.
type fault struct {
	sig            linux.Signal
	code, addr, pc uintptr
	stoppedAt      uintptr // where a fatal signal found the goroutine
}

func sigpanic0()

// canPanic reports whether the fault is in a goroutine, and outside the runtime's locks.
func (mp *m) canPanic(ctx *linux.Context) bool {
	gp := mp.curg
	return gp != nil && gp.stack.contains(ctx.SP) && gp.status() == _Grunning && mp.locks == 0
}

func plantPanic(ctx *linux.Context) {
	if table.Find(ctx.PC).Valid() {
		plantCall(ctx, abi.FuncPCABI0(sigpanic0))
	} else { // a call to a bad address, whose return address is on the stack already
		ctx.PC = abi.FuncPCABI0(sigpanic0)
	}
}

// sigpanic must read the fault before it can be moved to another thread.
//
//go:nosplit
func sigpanic() { raiseFault(getg().m.fault) }

func raiseFault(f fault) {
	gp := getg()
	gp.m.fault, gp.faulted = f, true
	switch message := f.message(); {
	case message != "" && hasPanics:
		panicFault(message)
	case message != "": // nothing is deferred, so the panic could only crash
		systemstack(func() {
			beginCrash()
			print("panic: runtime error: ", message, "\n")
			endCrash(false)
		})
	case gp.paniconfault:
		panicmemAddr(f.addr)
	}
	print("unexpected fault address ", hex(f.addr), "\n")
	throw("fault")
}

// message returns the text of the run-time error, or "" for an address that is not near nil.
func (f *fault) message() string {
	const integerDivide, integerOverflow = 1, 2
	const lastAddressCode = 3 // with a higher code, the kernel gives no address
	switch {
	case f.sig == linux.SIGFPE && f.code == integerDivide:
		return divideMessage
	case f.sig == linux.SIGFPE && f.code == integerOverflow:
		return overflowMessage
	case f.sig == linux.SIGFPE:
		return "floating point error"
	case f.code <= lastAddressCode && f.addr < linux.PageSize:
		return badAddressMessage
	}
	return ""
}

//go:noinline
func panicFault(message string) { panic(onStack(errorString(message))) }

//go:noinline
func panicmemAddr(addr uintptr) { panic(onStack(errorAddressString{badAddressMessage, addr})) }

func (f *fault) print() {
	print("[signal ", signalName(f.sig), " code=", hex(f.code), " addr=", hex(f.addr), " pc=", hex(f.pc), "]\n")
}

//go:linkname setPanicOnFault runtime/debug.setPanicOnFault
//go:noinline
func setPanicOnFault(enabled bool) (old bool) {
	gp := getg()
	old, gp.paniconfault = gp.paniconfault, enabled
	return old
}
