//go:build mote

// Signals, as every program handles them.
//
// Go programs ignore most signals that would end a C program. Installing forty handlers for that would be
// most of boot, so boot blocks those signals with one call. handleAllSignals trades the mask for handlers before
// the program can tell: when it starts a thread, or makes any system call but the plainest (see intercept.go).
//
// From then on a thread blocks what the process inherited and the runtime can spare, or what the program has it block.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/system/linux"
)

const (
	faultSignals linux.Sigset = 1<<(linux.SIGBUS-1) | 1<<(linux.SIGFPE-1) | 1<<(linux.SIGSEGV-1)
	exitSignals  linux.Sigset = 1<<(linux.SIGHUP-1) | 1<<(linux.SIGINT-1) | 1<<(linux.SIGTERM-1)
	dumpSignals  linux.Sigset = faultSignals | 1<<(linux.SIGQUIT-1) | 1<<(linux.SIGILL-1) | 1<<(linux.SIGTRAP-1) |
		1<<(linux.SIGABRT-1) | 1<<(linux.SIGSTKFLT-1) | 1<<(linux.SIGSYS-1)

	// A parent, such as nohup, may have the program ignore these.
	ignorableSignals linux.Sigset = 1<<(linux.SIGHUP-1) | 1<<(linux.SIGINT-1)

	// These keep the kernel's behaviour unless the program asks for them.
	jobSignals linux.Sigset = 1<<(linux.SIGCONT-1) | 1<<(linux.SIGTSTP-1) | 1<<(linux.SIGTTIN-1) | 1<<(linux.SIGTTOU-1)

	// These always do. C libraries own 32 and 34.
	offLimits linux.Sigset = 1<<(linux.SIGKILL-1) | 1<<(linux.SIGSTOP-1) | 1<<(32-1) | 1<<(34-1)

	// A parent cannot block these for a Go program.
	neverInherited = exitSignals | dumpSignals | offLimits |
		1<<(linux.SIGCHLD-1) | 1<<(linux.SIGPROF-1) | 1<<(preemptSignal-1) | 1<<(allThreadsSignal-1)

	// quietSignals have no effect.
	quietSignals = linux.AllSignals &^ (exitSignals | dumpSignals | jobSignals | offLimits)
)

const signalStackSize = 32 << 10

var signals struct {
	handled   linux.Sigset // have our handler
	ignored   linux.Sigset // are reported by signal.Ignored
	inherited linux.Sigset // were blocked at start, and are in every new thread
	allSet    bool         // handleAllSignals has run

	excusedSIGSYS atomic.Int32
}

var (
	mainSignalG     g
	mainSignalStack [signalStackSize]byte
)

func sigtramp()
func sigreturn__sigaction()

func initSignals() {
	m0.gsignal, mainSignalG.m = &mainSignalG, &m0
	must("sigaltstack", linux.SetSignalStack(addressOf(&mainSignalStack), signalStackSize))

	blocked := sigprocmask(linux.SIG_BLOCK, quietSignals)
	signals.inherited = blocked &^ neverInherited
	for sig := linux.SIGHUP; sig <= linux.SIGSYS; sig++ {
		if (exitSignals | dumpSignals).Has(sig) && installHandler(sig) == linux.SIG_IGN && ignorableSignals.Has(sig) {
			setDisposition(sig, linux.SIG_IGN)
			signals.ignored |= sig.Set()
		}
	}
	if blocked != signals.inherited {
		sigprocmask(linux.SIG_SETMASK, signals.inherited|quietSignals)
	}
}

//go:nosplit
func sigprocmask(how uintptr, set linux.Sigset) linux.Sigset {
	old, result := linux.Mask(how, set)
	must("rt_sigprocmask", result)
	return old
}

func handleAllSignals() {
	if signals.allSet {
		return
	}
	signals.allSet = true
	for sig := linux.SIGHUP; sig <= linux.LastSignal; sig++ {
		if quietSignals.Has(sig) {
			installHandler(sig)
		}
	}
	sigprocmask(linux.SIG_SETMASK, signals.inherited) // any that we held back now arrive, and do nothing
}

func installHandler(sig linux.Signal) (old uintptr) {
	return setDisposition(sig, abi.FuncPCABI0(sigtramp))
}

// setDisposition is called before there are threads, or under os/signal's lock, or on the way out.
func setDisposition(sig linux.Signal, handler uintptr) (old uintptr) {
	signals.handled &^= sig.Set()
	if handler != linux.SIG_IGN && handler != linux.SIG_DFL {
		signals.handled |= sig.Set()
	}
	old, result := linux.SetAction(sig, &linux.Sigaction{
		Handler:  handler,
		Flags:    linux.SA_SIGINFO | linux.SA_ONSTACK | linux.SA_RESTART | linux.SA_RESTORER,
		Restorer: abi.FuncPCABI0(sigreturn__sigaction),
		Mask:     linux.AllSignals,
	})
	if sig <= linux.SIGSYS || result != -linux.EINVAL { // emulators keep some real-time signals for themselves
		must("rt_sigaction", result)
	}
	return old
}

// sighandler runs on the signal stack with all signals blocked. It may have interrupted anything,
// so it takes no lock unless it is to crash.
func sighandler(sig linux.Signal, info *linux.Siginfo, ctx *linux.Context) {
	mp := getg().m
	notifiable := info.FromProcess() || !dumpSignals.Has(sig) || sig == linux.SIGQUIT // a fault is not
	switch {
	case hasAllThreadsCalls && (sig == allThreadsSignal || sig == preemptSignal) && repeatSyscall(mp, sig):
	case hasThreads && sig == preemptSignal && answerPreemptSignal(mp, info, ctx): // ours, so not for os/signal
	case sig == linux.SIGPROF: // os/signal never gets it
		if hasCPUProfile {
			takeCPUSample(mp, info, ctx)
		}
	case sig == allThreadsSignal:
	case sig == linux.SIGSYS && signals.excusedSIGSYS.Load() != 0: // dropped
	case faultSignals.Has(sig) && !info.FromProcess() && mp.canPanic(ctx):
		mp.fault = fault{sig: sig, code: uintptr(info.Code), addr: info.Addr, pc: ctx.PC}
		plantPanic(ctx)
	case notifiable && wantedSignals.Load() != 0 && notifySignal(sig): // delivered
	case info.FromProcess() && signals.ignored.Has(sig): // dropped
	case exitSignals.Has(sig):
		dieFromSignal(sig)
	case dumpSignals.Has(sig):
		crashFromSignal(sig, info, ctx)
	}
}

// plantCall makes the interrupted code appear to have called the function at target.
func plantCall(ctx *linux.Context, target uintptr) {
	ctx.SP -= ptrSize
	*wordAt(ctx.SP) = ctx.PC
	ctx.PC = target
}

// dieFromSignal ends the process so that its parent sees the signal as the cause.
func dieFromSignal(sig linux.Signal) {
	setDisposition(sig, linux.SIG_DFL)
	sigprocmask(linux.SIG_UNBLOCK, sig.Set())
	linux.SignalThread(linux.Gettid(), sig)
	linux.Exit(128 + int(sig)) // the kernel spares process 1, so say it as a shell would
}

// os_sigpipe is called after a write to standard output or error found the pipe closed.
//
//go:linkname os_sigpipe os.sigpipe
func os_sigpipe() {
	if !signals.ignored.Has(linux.SIGPIPE) && !linux.Sigset(wantedSignals.Load()).Has(linux.SIGPIPE) {
		dieFromSignal(linux.SIGPIPE)
	}
}

// Package os tries system calls that a seccomp filter may answer with SIGSYS.
//
//go:linkname os_ignoreSIGSYS os.ignoreSIGSYS
func os_ignoreSIGSYS() { signals.excusedSIGSYS.Add(1) }

//go:linkname os_restoreSIGSYS os.restoreSIGSYS
func os_restoreSIGSYS() { signals.excusedSIGSYS.Add(-1) }
