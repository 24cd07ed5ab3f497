//go:build mote

// The report of a signal that ends the program.

package runtime

import "github.com/mote/mote/runtime/system/linux"

func crashFromSignal(sig linux.Signal, info *linux.Siginfo, ctx *linux.Context) {
	beginCrash()
	mp := getg().m
	print(signalName(sig), "\nPC=", hex(ctx.PC), " m=", mp.procid, " sigcode=", info.Code)
	if faultSignals.Has(sig) {
		print(" addr=", hex(info.Addr))
	}
	print("\n")
	if gp := mp.curg; gp != nil && gp.stack.contains(ctx.SP) {
		gp.sched.pc, gp.sched.sp, mp.fault.stoppedAt = ctx.PC, ctx.SP, ctx.PC
	} else if !info.FromProcess() && sig != linux.SIGQUIT && currentTracebackLevel() != tracebackNone {
		// The fault is in the runtime, on the system stack.
		getg().sched.pc, getg().sched.sp = ctx.PC, ctx.SP
		print("\nruntime stack:\n")
		printCalls(getg(), tracebackSystem, 0, tracebackEnds)
	}
	endCrash(true)
}

func signalName(sig linux.Signal) string {
	const names = string(rune(linux.SIGQUIT)) + "SIGQUIT: quit\n" +
		string(rune(linux.SIGILL)) + "SIGILL: illegal instruction\n" +
		string(rune(linux.SIGTRAP)) + "SIGTRAP: trace trap\n" +
		string(rune(linux.SIGABRT)) + "SIGABRT: abort\n" +
		string(rune(linux.SIGBUS)) + "SIGBUS: bus error\n" +
		string(rune(linux.SIGFPE)) + "SIGFPE: floating-point exception\n" +
		string(rune(linux.SIGSEGV)) + "SIGSEGV: segmentation violation\n" +
		string(rune(linux.SIGSTKFLT)) + "SIGSTKFLT: stack fault\n" +
		string(rune(linux.SIGSYS)) + "SIGSYS: bad system call\n"
	return lookupName(names, byte(sig))
}
