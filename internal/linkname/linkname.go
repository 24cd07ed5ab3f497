// Package linkname refuses programs that link to parts of the stock runtime that mote does not have.
//
// Left to the linker, a missing function is a bare "not defined", and a missing variable is no error at all:
// the module's own declaration stands in for it, and is zero.
package linkname

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The reasons for a refusal, each with a way round.
const (
	callsC       = "mote has no calls between Go and C; use a pure Go alternative, or go build"
	addsCode     = "mote has no list of modules to which code made at run time could be added; if this is sonic, use encoding/json (gin needs sonic only with -tags=sonic), or go build"
	readsSpans   = "mote's heap has no spans and no table of variables; if this is sonic, use encoding/json, or go build"
	readsInlines = "mote has its own tables of inlined calls; runtime.CallersFrames gives the same facts, and newer versions of phuslu/log do without these names"
	callsVDSO    = "its callers switch stacks through fields that mote's threads lack; use time.Now or unix.ClockGettime, or go build"
	divertsPrint = "mote's runtime prints only to standard error; redirect that, or use debug.SetCrashOutput"
	internal     = "mote's runtime has nothing that serves the same; see whether the module has a newer version or a build tag such as purego or safe, or use go build"
)

// refused has the reason for each name, in package runtime. It must list every variable that stock Go lets modules
// link to and we lack. A function needs an entry only for a better reason than internal.
var refused = map[string]string{
	"cgocall": callsC, "cgocallback": callsC, "set_crosscall2": callsC, "_cgo_setenv": callsC, "_cgo_unsetenv": callsC,
	"cgoAlwaysFalse": callsC, "extraMInUse": callsC,

	"lastmoduledatap": addsCode, "moduledataverify1": addsCode,
	"findObject": readsSpans, "checkptrBase": readsSpans,
	"newInlineUnwinder": readsInlines, "(*inlineUnwinder).srcFunc": readsInlines, "srcFunc.name": readsInlines,
	"vdsoClockgettimeSym": callsVDSO,
	"overrideWrite":       divertsPrint,
	"netpollWaiters":      internal,
	"sigpanic":            internal, // ours has the name, but finds the fault elsewhere
}

// Refused returns the symbols that Note objects to even if they are defined.
func Refused() (symbols []string) {
	for name := range refused {
		symbols = append(symbols, "runtime."+name)
	}
	slices.Sort(symbols)
	return symbols
}

// A Check gathers the references that a program's live code and data make from outside the runtime.
type Check struct {
	symbols map[refusal][]string
}

type refusal struct{ pkg, reason string }

// Note records that a package refers to a symbol. undefined says that it wants a function which no package defines.
func (c *Check) Note(pkg, symbol string, undefined bool) {
	name, inRuntime := strings.CutPrefix(symbol, "runtime.")
	if !inRuntime {
		return
	}
	reason, listed := refused[name]
	if !listed {
		if !undefined {
			return
		}
		reason = internal
	}
	if c.symbols == nil {
		c.symbols = map[refusal][]string{}
	}
	if key := (refusal{pkg, reason}); !slices.Contains(c.symbols[key], symbol) {
		c.symbols[key] = append(c.symbols[key], symbol)
	}
}

// Err returns nil, or an error with a line for each package and reason. The caller puts "mote: " before the first.
func (c *Check) Err() error {
	if len(c.symbols) == 0 {
		return nil
	}
	var lines []string
	for key, symbols := range c.symbols {
		slices.Sort(symbols)
		lines = append(lines, fmt.Sprintf("package %s links to %s: %s", key.pkg, strings.Join(symbols, ", "), key.reason))
	}
	slices.Sort(lines)
	return errors.New(strings.Join(lines, "\nmote: "))
}
