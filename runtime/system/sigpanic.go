//go:build mote

// Turning a hardware fault into a panic.
//
// The handler cannot panic on the signal stack. It notes the fault in the M and plants a call of sigpanic, so the
// goroutine panics as if the faulting instruction had asked to.

package runtime

import (
	"internal/abi"
	"internal/runtime/sys"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

// A fault is the hardware exception that is turned into a panic.
type fault struct {
	sig            linux.Signal
	code, addr, pc uintptr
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

// sigpanic must take the fault from its thread before the goroutine can be moved to another.
//
//go:nosplit
func sigpanic() {
	gp := getg()
	gp.fault, gp.faulted = gp.m.fault, true
	switch message := gp.fault.message(); {
	case message == "" && gp.paniconfault:
		panicmemAddr(gp.fault.addr)
	case message == "" || !hasPanics:
		crashFromFault(message)
	case gp.fault.sig == linux.SIGFPE:
		panicfloat(message)
	default:
		panicmem()
	}
}

// crashFromFault ends a program that used a wild address, or that defers nothing and so could not recover.
//
//go:noinline
func crashFromFault(message string) {
	gp := getg()
	if message == "" {
		printField("unexpected fault address ", gp.fault.addr)
		printnl()
		throw("fault")
	}
	pc, sp := sys.GetCallerPC(), sys.GetCallerSP()
	systemstack(func() {
		beginCrash(gp, pc, sp)
		crash.panicking = gp
		printstring("panic: runtime error: ")
		printstring(message)
		printnl()
		endCrash(gp, 0)
	})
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
func panicmem() { panic(errorString(badAddressMessage)) }

//go:noinline
func panicfloat(message string) { panic(onStack(errorString(message))) }

//go:noinline
func panicmemAddr(addr uintptr) { panic(onStack(errorAddressString{badAddressMessage, addr})) }

func (f *fault) print() {
	printstring("[signal ")
	printstring(signalName(f.sig))
	printField(" code=", f.code)
	printField(" addr=", f.addr)
	printField(" pc=", f.pc)
	printstring("]\n")
}

//go:linkname setPanicOnFault runtime/debug.setPanicOnFault
//go:noinline
func setPanicOnFault(enabled bool) (old bool) {
	gp := getg()
	old, gp.paniconfault = gp.paniconfault, enabled
	return old
}
