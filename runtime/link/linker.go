//go:build mote

// What the runtime has for the sake of the linker and of debuggers. internal/link/known lists all the names that the linker knows.

package runtime

// Delve finds the type of the value in an interface through these fields. The runtime reads none of
// them, so only a -debug build has the variable, and the linker fills it in.
type moduledata struct {
	text, etext   uintptr
	types, etypes uintptr
	typemap       map[int32]*_type
	next          *moduledata
}

var firstmoduledata moduledata

// leftOut is what a call of code that is not linked comes to. It is called by a stub, whose name in the traceback says what that was.
//
//go:nosplit
func leftOut() { throw("call of unlinked code") }
