//go:build mote

// How much a crash shows: GOTRACEBACK and debug.SetTraceback.

package runtime

import _ "unsafe" // for go:linkname

// A detail is a set of things to show. The environment, the program and the sort of crash each add to it.
type detail uint8

const (
	showStacks    detail = 1 << iota // without this, the message stands alone
	showOthers                       // goroutines besides the one that crashed
	showRuntime                      // the runtime's goroutines and calls, and the compiler's wrappers
	showAddresses                    // of each g and frame, for programs that read the report
	dumpCore                         // end by SIGABRT

	showEverything = showStacks | showOthers | showRuntime | showAddresses
)

func parseDetail(level string) detail {
	switch level {
	case "none":
		return 0
	case "single", "":
		return showStacks
	case "all", "1":
		return showStacks | showOthers
	case "crash":
		return showEverything | dumpCore
	}
	if n, _ := parseCount(level); n > 1 || level == "system" {
		return showEverything
	}
	return showOthers // level 0, which shows once SetTraceback adds the stacks
}

var programDetail detail

//go:linkname setTraceback runtime/debug.SetTraceback
func setTraceback(level string) { programDetail = parseDetail(level) }

// requestedDetail returns what the program and its environment ask for together.
// A privileged program does not let its less privileged parent ask.
func requestedDetail() detail {
	if secureMode {
		return programDetail
	}
	return programDetail | parseDetail(gogetenv("GOTRACEBACK"))
}
