//go:build mote

// Signals, as every program handles them.
//
// Go programs ignore most signals that would end a C program. Installing forty handlers for that would be
// most of boot, so boot blocks those signals with one call. handleAllSignals trades the mask for handlers
// when a thread, a child process or os/signal needs it.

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

	// These keep the kernel's behaviour unless the program asks for them. C libraries own 32 to 34.
	jobSignals linux.Sigset = 1<<(linux.SIGCONT-1) | 1<<(linux.SIGTSTP-1) | 1<<(linux.SIGTTIN-1) | 1<<(linux.SIGTTOU-1)
	offLimits  linux.Sigset = 1<<(linux.SIGKILL-1) | 1<<(linux.SIGSTOP-1) | 7<<(32-1)

	// quietSignals have no effect.
	quietSignals = linux.AllSignals &^ (exitSignals | dumpSignals | jobSignals | offLimits)
)

const signalStackSize = 32 << 10

var signals struct {
	handled   linux.Sigset // have our handler
	ignored   linux.Sigset // have SIG_IGN
	inherited linux.Sigset // were blocked at start, and will be in children
	allSet    bool         // handleAllSignals has run

	// Each is set by the part that needs it.
	notify       func(linux.Signal) bool // hands a signal to os/signal, if it wants it
	onProfile    func(*m, *linux.Siginfo, *linux.Context)
	onAllThreads func(*m)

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
	linux.SetSignalStack(addressOf(&mainSignalStack), signalStackSize)

	const essential = exitSignals | dumpSignals | offLimits
	blocked := linux.Mask(linux.SIG_BLOCK, quietSignals)
	if blocked&essential != 0 {
		linux.Mask(linux.SIG_UNBLOCK, essential)
	}
	signals.inherited = blocked &^ (essential | linux.SIGCHLD.Set() | linux.SIGPROF.Set() | preemptSignal.Set())

	for sig := linux.SIGHUP; sig <= linux.SIGSYS; sig++ {
		if (exitSignals | dumpSignals).Has(sig) && installHandler(sig) == linux.SIG_IGN && ignorableSignals.Has(sig) {
			setDisposition(sig, linux.SIG_IGN)
		}
	}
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
	linux.Mask(linux.SIG_UNBLOCK, quietSignals) // any that are pending now arrive, and do nothing
}

func installHandler(sig linux.Signal) (old uintptr) {
	return setDisposition(sig, abi.FuncPCABI0(sigtramp))
}

// setDisposition is called before there are threads, or under os/signal's lock, or on the way out.
func setDisposition(sig linux.Signal, handler uintptr) (old uintptr) {
	signals.handled &^= sig.Set()
	signals.ignored &^= sig.Set()
	if handler == linux.SIG_IGN {
		signals.ignored |= sig.Set()
	} else if handler != linux.SIG_DFL {
		signals.handled |= sig.Set()
	}
	return linux.SetAction(sig, &linux.Sigaction{
		Handler:  handler,
		Flags:    linux.SA_SIGINFO | linux.SA_ONSTACK | linux.SA_RESTART | linux.SA_RESTORER,
		Restorer: abi.FuncPCABI0(sigreturn__sigaction),
		Mask:     linux.AllSignals,
	})
}

// sighandler runs on the signal stack with all signals blocked. It may have interrupted anything,
// so it takes no lock unless it is to crash.
func sighandler(sig linux.Signal, info *linux.Siginfo, ctx *linux.Context) {
	mp := getg().m
	if sig == preemptSignal && (threads.started || threads.alone) && answerPreemptSignal(mp, info, ctx) {
		return // the runtime sent it, so it is not for os/signal
	}
	notifiable := info.FromProcess() || !dumpSignals.Has(sig) || sig == linux.SIGQUIT // a fault is not
	switch {
	case sig == linux.SIGPROF && signals.onProfile != nil:
		signals.onProfile(mp, info, ctx)
	case sig == allThreadsSignal:
		signals.onAllThreads(mp)
	case sig == linux.SIGSYS && signals.excusedSIGSYS.Load() != 0: // dropped
	case faultSignals.Has(sig) && !info.FromProcess() && mp.canPanic(ctx):
		mp.fault = fault{sig: sig, code: uintptr(info.Code), addr: info.Addr, pc: ctx.PC}
		plantPanic(ctx)
	case notifiable && signals.notify != nil && signals.notify(sig): // delivered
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
	linux.Mask(linux.SIG_UNBLOCK, sig.Set())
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
