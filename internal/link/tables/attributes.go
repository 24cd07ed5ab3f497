// A function's kind and flags.

package tables

import (
	"go/token"
	"strings"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/runtime/goroutine/table"
)

var kinds = map[string]table.Kind{
	known.Gopanic:         table.Gopanic,
	known.Sigpanic:        table.Sigpanic,
	known.Panicwrap:       table.Panicwrap,
	known.AsyncPreempt:    table.AsyncPreempt,
	known.MakeFuncStub:    table.ReflectStub,
	known.MethodValueCall: table.ReflectStub,
}

// IsNeverPreempted reports whether a function belongs to a package that a signal must not suspend.
func IsNeverPreempted(name string) bool {
	return known.NamedInRuntime(name) || strings.HasPrefix(name, "reflect.")
}

// IsHidden reports whether tracebacks normally leave a function out: it is the runtime's, and
// neither an exported function of package runtime nor an exported method of an exported type.
func IsHidden(name string) bool {
	local, inRuntime := strings.CutPrefix(name, "runtime.")
	if !inRuntime {
		return known.NamedInRuntime(name)
	}
	for part := range strings.SplitSeq(strings.TrimSuffix(local, "[...]"), ".") {
		if !token.IsExported(strings.TrimPrefix(part, "(*")) {
			return true
		}
	}
	return false
}

// sourceAttributes returns the attributes that matter even where a function is inlined.
func sourceAttributes(s funcs.Source) uint8 {
	kind := kinds[s.Name]
	if s.Wrapper && kind != table.ReflectStub {
		kind = table.Wrapper
	}
	if IsHidden(s.Name) {
		return uint8(kind) | uint8(table.Hidden)
	}
	return uint8(kind)
}

func funcAttributes(f *funcs.Func) uint8 {
	var flags table.Flags
	if f.TopFrame {
		flags |= table.TopFrame
	}
	if f.SPWrite {
		flags |= table.SPWrite
	}
	if known.NamedInRuntime(f.Name) {
		flags |= table.Internal
	}
	if f.Assembly || IsNeverPreempted(f.Name) || whollyUnsafe(f) {
		flags |= table.NoPreempt
	}
	return sourceAttributes(f.Source) | uint8(flags)
}

// whollyUnsafe reports whether the compiler forbids preemption throughout a function's body, as
// in nosplit and runtime code. Prologues have marks of their own, so it looks at the body's end.
// A write barrier may lie there too, but the table of those covers all that is unsafe in such a function.
func whollyUnsafe(f *funcs.Func) bool {
	frame, end := frameSize(f), 0
	for _, run := range f.SPDelta {
		if run.Value == frame {
			end = run.End
		}
	}
	return f.Unsafe.At(end-1) == unsafePoint && !f.HasBarriers
}
