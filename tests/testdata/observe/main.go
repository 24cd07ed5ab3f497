// What a program can learn about itself: profiles, metrics and build information.
package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/mote/mote/tests/internal/cases"
)

func main() { cases.Main() }

// outline names the calls in a stack, without those inside the runtime.
func outline(pcs []uintptr) string {
	var names []string
	for frames, more := runtime.CallersFrames(pcs), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			names = append(names, frame.Function)
		}
	}
	return strings.Join(names, " < ")
}

// fetch calls a profile's reader until the records fit.
func fetch[Record any](read func([]Record) (int, bool)) []Record {
	for n, _ := read(nil); ; {
		records, ok := make([]Record, n+10), false
		if n, ok = read(records); ok {
			return records[:n]
		}
	}
}

var _ = cases.Add("build-info", func() {
	info, ok := debug.ReadBuildInfo()
	fmt.Println(ok, info.Path, info.Main.Path, info.GoVersion == runtime.Version())
})
