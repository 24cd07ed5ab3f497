//go:build mote

// Functions and call stacks, for loggers such as phuslu/log.
//
// They read a function's name straight from stock Go's tables. Ours are packed, so findfunc makes up
// tables that hold the one function, and of that only its name.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

//go:linkname FuncForPC

// callers differs from Callers in not counting itself.
//
//go:linkname callers
//go:noinline
func callers(skip int, pcs []uintptr) int { return Callers(skip+2, pcs) }

// A loneFunc is both a function's record and its module, as far as modules know them.
type loneFunc struct {
	record [6]uintptr // zero, so the name is at offset 0
	module struct {
		_     unsafe.Pointer
		names []byte // each ends with a zero
	}
	entry uintptr
}

type funcInfo struct {
	record *loneFunc
	module unsafe.Pointer
}

//go:linkname findfunc
func findfunc(pc uintptr) funcInfo {
	fn := table.Find(pc)
	if !fn.Valid() {
		return funcInfo{}
	}
	lone := new(loneFunc)
	lone.entry, lone.module.names = fn.Entry(), append([]byte(funcNameAt(pc)), 0)
	return funcInfo{lone, unsafe.Pointer(&lone.module)}
}

//go:linkname funcInfoEntry runtime.funcInfo.entry
func funcInfoEntry(f funcInfo) uintptr { return f.record.entry }

//go:linkname funcline1
func funcline1(_ funcInfo, pc uintptr, _ bool) (file string, line int32) {
	file, n := (*Func)(nil).FileLine(pc)
	return file, int32(n)
}
