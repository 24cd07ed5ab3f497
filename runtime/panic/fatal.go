//go:build mote

// Crashing: the message, the tracebacks that GOTRACEBACK asks for, and exit status 2.
//
// Programs read these reports, so the layout is stock Go's line for line. One thread writes the report,
// on its system stack, and what it reports on is the culprit: the g that was running when things went wrong.

package runtime

import (
	"internal/runtime/sys"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

var crash struct {
	started   flag
	uncopied  bool           // what is being printed goes to standard error alone
	fd        int            // plus one; also gets the report, if set by debug.SetCrashOutput
	panicking *g             // has a panic that nothing recovered
	bubble    *bubble        // whose deadlock that panic is
	signal    *linux.Context // where a fatal signal stopped the culprit
}

//go:linkname setCrashFD
func setCrashFD(fd uintptr) (old uintptr) {
	if crash.started.Load() {
		return fd // too late; the caller closes what it gets back
	}
	old, crash.fd = uintptr(crash.fd-1), int(fd+1)
	return old
}

// throw reports a fault in the runtime or a lack of resources. It shows everything, whatever GOTRACEBACK says.
//
//go:nosplit
//go:noinline
func throw(message string) { crashWith(message, showEverything) }

// fatal reports something that the program did and cannot recover from.
//
//go:nosplit
//go:noinline
func fatal(message string) { crashWith(message, 0) }

//go:nosplit
//go:noinline
func crashWith(message string, show detail) {
	culprit, pc, sp := getg(), sys.GetCallerPC(), sys.GetCallerSP()
	systemstack(func() {
		beginCrash(culprit, pc, sp)
		crash.uncopied = true // as on stock Go, the copy of a fatal error starts with its stacks
		if hasPanics && show == 0 && culprit._panic != nil {
			printInterruptedPanics(culprit._panic)
		}
		printstring("fatal error: ")
		printindented(message)
		printnl()
		keepSecrets()
		crash.uncopied = false
		endCrash(culprit, show)
	})
}

// keepSecrets ends a privileged program before a report can give away its addresses and registers.
func keepSecrets() {
	if secureMode {
		linux.Exit(2)
	}
}

// beginCrash lets one thread through. The others sleep until it has ended the process.
// The culprit's traceback will start at pc and sp, and so leave out the calls that make the report.
func beginCrash(culprit *g, pc, sp uintptr) {
	mp := acquirem()
	mp.capture = nil
	if mp.crashing {
		printstring("fatal error: crash while reporting a crash\n")
		linux.Exit(2)
	}
	mp.crashing = true
	if culprit.syscallsp == 0 {
		culprit.syscallpc, culprit.syscallsp = pc, sp // where startAtTop begins
	}
	for crash.started.swap(true) {
		linux.Pause()
	}
}

// endCrash prints all that follows the message, and ends the process.
func endCrash(culprit *g, show detail) {
	show |= requestedDetail()
	if culprit.faulted && crash.signal == nil {
		culprit.fault.print()
	}
	if show&showStacks != 0 {
		printStacks(culprit, show)
		if crash.signal != nil {
			printRegisters(crash.signal)
		}
		if table.Stripped() {
			printField("mote build id ", uintptr(table.BuildID()))
			printnl()
		}
	}
	if show&dumpCore != 0 {
		dieFromSignal(linux.SIGABRT)
	}
	linux.Exit(2)
}

// printStacks prints the culprit, then the goroutine that this thread was running, then the others.
func printStacks(culprit *g, show detail) {
	current := getg().m.curg
	if culprit != current {
		show |= showOthers // no one goroutine is to blame
		if crash.signal != nil {
			printNextGoroutine(culprit, show)
		} else if show&showRuntime != 0 {
			printstring("\nruntime stack:\n")
			printStack(culprit, show)
		}
	}
	if current != nil {
		printNextGoroutine(current, show)
	}
	if show&showOthers != 0 {
		crash.bubble = nil
	} else if crash.bubble == nil {
		return
	}
	if threads.started {
		freezeTheWorld()
	}
	printOtherGoroutines(current, crash.bubble, show)
}
