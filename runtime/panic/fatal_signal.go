//go:build mote

// The report of a signal that ends the program.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

func crashFromSignal(sig linux.Signal, info *linux.Siginfo, ctx *linux.Context) {
	mp := getg().m
	culprit := mp.curg
	if culprit == nil || !culprit.stack.contains(ctx.SP) {
		culprit = mp.g0
	}
	beginCrash(culprit, ctx.PC, ctx.SP)
	crash.signal = ctx
	printstring(signalName(sig))
	printnl()
	keepSecrets()

	printField("PC=", ctx.PC)
	printCount(" m=", mp.procid)
	printCount(" sigcode=", uint64(info.Code))
	switch sig {
	case linux.SIGSEGV, linux.SIGBUS:
		printField(" addr=", info.Addr)
	case linux.SIGILL, linux.SIGFPE:
		printInstruction(ctx.PC)
	}
	printnl()
	endCrash(culprit, showEverything)
}

// printInstruction prints enough bytes for the longest instruction, but none from the next page, which may not exist.
func printInstruction(pc uintptr) {
	const longest = 16
	printstring("\ninstruction bytes:")
	for end := min(pc+longest, alignUp(pc+1, linux.PageSize)); pc < end; pc++ {
		printField(" ", uintptr(*linux.At[byte](pc)))
	}
}

// printRegisters prints them in the order that readers of reports expect, which is not the kernel's.
func printRegisters(ctx *linux.Context) {
	const column = len("rflags ")
	names := "rax    rbx    rcx    rdx    rdi    rsi    rbp    rsp    r8     r9     r10    " +
		"r11    r12    r13    r14    r15    rip    rflags cs     fs     gs     "
	for _, offset := range &registerOffsets {
		value := *wordAt(addressOf(ctx) + uintptr(offset))
		if uintptr(offset) >= unsafe.Offsetof(ctx.CS) {
			value = uintptr(uint16(value))
		}
		if len(names) >= column { // always, but it spares every program the code for a failed bounds check
			printnl()
			printField(names[:column], value)
			names = names[column:]
		}
	}
	printnl()
}

var registerOffsets = [...]uint8{
	uint8(unsafe.Offsetof(noContext.AX)), uint8(unsafe.Offsetof(noContext.BX)), uint8(unsafe.Offsetof(noContext.CX)),
	uint8(unsafe.Offsetof(noContext.DX)), uint8(unsafe.Offsetof(noContext.DI)), uint8(unsafe.Offsetof(noContext.SI)),
	uint8(unsafe.Offsetof(noContext.BP)), uint8(unsafe.Offsetof(noContext.SP)), uint8(unsafe.Offsetof(noContext.R8)),
	uint8(unsafe.Offsetof(noContext.R9)), uint8(unsafe.Offsetof(noContext.R10)), uint8(unsafe.Offsetof(noContext.R11)),
	uint8(unsafe.Offsetof(noContext.R12)), uint8(unsafe.Offsetof(noContext.R13)), uint8(unsafe.Offsetof(noContext.R14)),
	uint8(unsafe.Offsetof(noContext.R15)), uint8(unsafe.Offsetof(noContext.PC)), uint8(unsafe.Offsetof(noContext.Flags)),
	uint8(unsafe.Offsetof(noContext.CS)), uint8(unsafe.Offsetof(noContext.FS)), uint8(unsafe.Offsetof(noContext.GS)),
}

var noContext *linux.Context // only for Offsetof

//go:noinline
func signalName(sig linux.Signal) string {
	switch sig {
	case linux.SIGQUIT:
		return "SIGQUIT: quit"
	case linux.SIGILL:
		return "SIGILL: illegal instruction"
	case linux.SIGTRAP:
		return "SIGTRAP: trace trap"
	case linux.SIGABRT:
		return "SIGABRT: abort"
	case linux.SIGSTKFLT:
		return "SIGSTKFLT: stack fault"
	case linux.SIGSYS:
		return "SIGSYS: bad system call"
	}
	return faultName(sig)
}

// faultName is for the signals that can become panics.
func faultName(sig linux.Signal) string {
	switch sig {
	case linux.SIGBUS:
		return "SIGBUS: bus error"
	case linux.SIGFPE:
		return "SIGFPE: floating-point exception"
	case linux.SIGSEGV:
		return "SIGSEGV: segmentation violation"
	}
	return "???"
}
