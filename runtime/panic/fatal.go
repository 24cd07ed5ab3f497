//go:build mote

// Crashing: the message, the tracebacks that GOTRACEBACK asks for, and exit status 2.

package runtime

import (
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

var crash struct {
	started    flag
	describing *g  // is calling a panic value's Error or String method
	fd         int // plus one; also gets the report, if set by debug.SetCrashOutput
	level      tracebackLevel
}

type tracebackLevel uint8

const (
	tracebackNone   tracebackLevel = iota
	tracebackSingle                // the crashing goroutine
	tracebackAll                   // every goroutine of the program
	tracebackSystem                // the runtime's goroutines and frames too
	tracebackCrash                 // and end with SIGABRT, for a core dump
)

func parseTracebackLevel(s string) tracebackLevel {
	switch s {
	case "none", "0":
		return tracebackNone
	case "single", "":
		return tracebackSingle
	case "system", "2":
		return tracebackSystem
	case "crash":
		return tracebackCrash
	}
	return tracebackAll
}

func currentTracebackLevel() tracebackLevel {
	if secureMode {
		return tracebackNone
	}
	return max(crash.level, parseTracebackLevel(gogetenv("GOTRACEBACK")))
}

//go:linkname setTraceback runtime/debug.SetTraceback
func setTraceback(level string) { crash.level = parseTracebackLevel(level) }

//go:linkname setCrashFD
func setCrashFD(fd uintptr) (old uintptr) {
	if crash.started.Load() {
		return fd // too late; the caller closes what it gets back
	}
	old, crash.fd = uintptr(crash.fd-1), int(fd+1)
	return old
}

// throw reports a fault in the runtime itself, so it shows the runtime's frames.
//
//go:nosplit
//go:noinline
func throw(message string) { crashWith(message, true) }

// fatal reports something that the program did and cannot recover from.
//
//go:nosplit
//go:noinline
func fatal(message string) { crashWith(message, false) }

//go:nosplit
//go:noinline
func crashWith(message string, internal bool) {
	// If a goroutine of the program is to blame, the others are beside the point.
	everyGoroutine := internal || getg() != getg().m.curg
	systemstack(func() {
		beginCrash()
		printstring("fatal error: ")
		printindented(message)
		printnl()
		if internal && currentTracebackLevel() != tracebackNone {
			crash.level = max(crash.level, tracebackSystem)
		}
		endCrash(everyGoroutine)
	})
}

// beginCrash lets one thread through. The others sleep until it has ended the process.
func beginCrash() {
	mp := acquirem()
	mp.capture = nil
	if mp.crashing {
		printstring("fatal error: crash while reporting a crash\n")
		linux.Exit(2)
	}
	mp.crashing = true
	for crash.started.swap(true) {
		linux.Pause()
	}
}

// endCrash prints the tracebacks and ends the process.
func endCrash(everyGoroutine bool) {
	level, current := currentTracebackLevel(), getg().m.curg
	if current != nil && current.faulted {
		current.m.fault.print()
	}
	if level != tracebackNone {
		if current != nil {
			printnl()
			printGoroutine(current, level)
		}
		if everyGoroutine || level >= tracebackAll {
			if threads.started {
				freezeTheWorld()
			}
			printOtherGoroutines(current, level)
		}
		if table.Stripped() {
			print("mote build id ", hex(table.BuildID()), "\n")
		}
	}
	if level == tracebackCrash {
		dieFromSignal(linux.SIGABRT)
	}
	linux.Exit(2)
}
