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

// printField and printCount print a label and a number, in hexadecimal and in decimal.

//go:noinline
func printField(label string, value uintptr) {
	printstring(label)
	printuintptr(value)
}

//go:noinline
func printCount(label string, count uint64) {
	printstring(label)
	printuint(count)
}

func printGoroutine(gp *g, show detail) {
	printHeader(gp, show)
	if !threads.started || !excuseRunning(gp) {
		printStack(gp, show)
	}
	if gp.gopc != 0 {
		printCreator(gp)
	}
}

//go:noinline
func printNextGoroutine(gp *g, show detail) {
	printnl()
	printGoroutine(gp, show)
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

// printOtherGoroutines prints all but current or, given a bubble, those in it.
func printOtherGoroutines(current *g, within *bubble, show detail) {
	eachGoroutine(func(gp *g) {
		if gp != current && (within == nil || gp.bubble == within) && (!gp.system || show&showRuntime != 0) {
			printNextGoroutine(gp, show)
		}
	})
}

func printStack(gp *g, show detail) {
	total := printCalls(gp, show, 0, tracebackEnds)
	if total == 0 { // readers expect a call, and a goroutine that has yet to start has only a wrapper
		show |= showRuntime
		total = printCalls(gp, show, 0, tracebackEnds)
	}
	if total > 2*tracebackEnds {
		printCount("...", uint64(total-2*tracebackEnds))
		printstring(" frames elided...\n")
	}
	if total > tracebackEnds {
		printCalls(gp, show, max(tracebackEnds, total-tracebackEnds), total)
	}
}

// printCalls prints the calls numbered from first up to end, and returns how many there are in all.
func printCalls(gp *g, show detail, first, end int) (count int) {
	f := frame{withWrappers: show&showRuntime != 0}
	f.startAtTop(gp)
	if crash.signal != nil && crash.signal.SP == f.sp {
		f.callee = table.Sigpanic // the signal stopped it there, so pc is no return address
	}
	f.eachVisibleCall(func(pc uintptr, kind table.Kind) bool {
		source := f.site.sourceAt(pc)
		// Of the runtime's calls only a panic shows, and not at the top, where its message stands for it.
		if show&showRuntime == 0 && source.Hidden() && (kind != table.Gopanic || count == 0) {
			return true
		}
		if count == 0 && kind == table.Wrapper && source.Hidden() { // the routine that calls morestack for a function
			return true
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
		if show&showAddresses != 0 && !source.Inlined() && !table.Stripped() {
			printField(" fp=", f.fp)
			printField(" sp=", f.sp)
			printField(" pc=", f.pc)
		}
		printnl()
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
			printCount(" in goroutine ", gp.parentGoid)
		}
		printnl()
		printPosition(source, gp.gopc-1, gp.gopc-fn.Entry())
		printnl()
	}
}

func printPosition(source table.Site, pc, offset uintptr) {
	file, line := source.Position()
	printstring("\t")
	printText(file)
	printCount(":", uint64(line))
	if table.Stripped() {
		printField(" pc=", pc)
	} else if !source.Inlined() && offset != 0 {
		printField(" +", offset)
	}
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
		const show = showStacks // GOTRACEBACK is only for crashes
		mp := getg().m
		mp.capture = (*[]byte)(noescape(unsafe.Pointer(&rest)))
		gp.syscallpc, gp.syscallsp = pc, gp.stack.hi-depth // where startAtTop will begin
		printGoroutine(gp, show)
		gp.syscallsp = 0
		if all {
			printOtherGoroutines(gp, nil, show)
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
