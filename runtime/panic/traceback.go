//go:build mote

// Tracebacks, in Go's format but for the values of arguments, which the tables do not describe.
//
// Printing one needs no heap and no lock but print's. Every program links this, and a call of printstring
// is less code than a print statement.

package runtime

import (
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

// A long traceback shows this many calls from each end.
const tracebackEnds = 50

func printGoroutine(gp *g, level tracebackLevel) {
	print("goroutine ", gp.goid, " [", gp.stateName())
	locked := ""
	if gp.lockedm != nil && (mainStarted || gp.lockedm.lockedExt != 0) { // not for the lock that initialisers run under
		locked = ", locked to thread"
	}
	if gp.bubble != nil {
		printBubbleState(gp, locked)
	} else {
		printstring(locked)
	}
	printstring("]:\n")
	if !threads.started || !excuseRunning(gp) {
		total := printCalls(gp, level, 0, tracebackEnds)
		if total > 2*tracebackEnds {
			print("...", total-2*tracebackEnds, " frames elided...\n")
		}
		if total > tracebackEnds {
			printCalls(gp, level, max(tracebackEnds, total-tracebackEnds), total)
		}
	}
	if gp.gopc != 0 {
		printCreator(gp)
	}
}

//go:noinline
func printBubbleState(gp *g, locked string) {
	if gp.status() == _Gwaiting && gp.waitreason.durable() {
		printstring(" (durable)")
	}
	print(locked, ", synctest bubble ", gp.bubble.id)
}

// excuseRunning reports whether another thread may be changing gp's stack, and prints that if so.
//
//go:noinline
func excuseRunning(gp *g) bool {
	mp := gp.m
	if mp == nil || mp == getg().m || gp.syscallsp != 0 {
		return false
	}
	if pp := mp.p; pp == nil || !pp.active.Load() {
		return false
	}
	printstring("\tgoroutine running on other thread; stack unavailable\n")
	return true
}

func printOtherGoroutines(current *g, level tracebackLevel) {
	eachGoroutine(func(gp *g) {
		if gp != current && (!gp.system || level >= tracebackSystem) {
			printnl()
			printGoroutine(gp, level)
		}
	})
}

// printCalls prints the calls numbered from first up to end, and returns how many there are in all.
func printCalls(gp *g, level tracebackLevel, first, end int) (count int) {
	var f frame
	var source table.Site
	var sourcePC uintptr
	f.startAtTop(gp)
	if gp == getg().m.curg && gp.m.fault.stoppedAt == f.pc {
		f.callee = table.Sigpanic // a fatal signal stopped it there, so pc is no return address
	}
	f.eachVisibleCall(func(pc uintptr, kind table.Kind) bool {
		if pc != sourcePC { // a stack that overflowed has millions of frames, mostly alike
			source, sourcePC = f.site.fn.SiteAt(pc), pc
		}
		if level < tracebackSystem && source.Hidden() {
			// Of the runtime's calls only a panic shows, and not the one whose message heads the report.
			if kind != table.Gopanic || gp._panic == nil || count == 0 && gp == getg().m.curg && getg().m.crashing {
				return true
			}
		}
		if count++; count <= first || count > end {
			return true
		}
		if kind == table.Gopanic && !table.Stripped() {
			printstring("panic")
		} else {
			printText(source.Name())
		}
		if source.Inlined() || f.site.fn.ArgsSize() != 0 || table.Stripped() {
			printstring("(...)\n")
		} else {
			printstring("()\n")
		}
		printPosition(source, pc, f.pc-f.site.fn.Entry())
		return true
	})
	return count
}

//go:noinline
func printCreator(gp *g) {
	if fn := table.Find(gp.gopc); fn.Valid() {
		source := fn.SiteAt(gp.gopc - 1)
		printstring("created by ")
		printText(source.Name())
		if gp.parentGoid != 0 {
			print(" in goroutine ", gp.parentGoid)
		}
		printnl()
		printPosition(source, gp.gopc-1, gp.gopc-fn.Entry())
	}
}

func printPosition(source table.Site, pc, offset uintptr) {
	file, line := source.Position()
	printstring("\t")
	printText(file)
	print(":", line)
	if table.Stripped() {
		print(" pc=", hex(pc))
	} else if !source.Inlined() && offset != 0 {
		print(" +", hex(offset))
	}
	printnl()
}

func printText(text table.Text) {
	printlock()
	text.Each(printstring)
	printunlock()
}

// Stack writes the caller's traceback to buf, then if all is set those of the other goroutines.
// It returns the number of bytes written.
//
//go:noinline
func Stack(buf []byte, all bool) int {
	gp, rest := getg(), buf
	pc, depth := sys.GetCallerPC(), gp.stack.hi-sys.GetCallerSP()
	write := func() {
		const level = tracebackAll // GOTRACEBACK is only for crashes
		mp := getg().m
		mp.capture = (*[]byte)(noescape(unsafe.Pointer(&rest)))
		gp.syscallpc, gp.syscallsp = pc, gp.stack.hi-depth // where startAtTop will begin
		printGoroutine(gp, level)
		gp.syscallsp = 0
		if all {
			printOtherGoroutines(gp, level)
		}
		mp.capture = nil
	}
	if all {
		stopTheWorld(write)
	} else {
		systemstack(func() { write() }) // the compiler accepts only a literal or a declared function here
	}
	return len(buf) - len(rest)
}
