//go:build mote && (go1.27 || goexperiment.goroutineleakprofile)

package pprof

import (
	"errors"
	"io"
)

// The stock writer has no way to learn from the runtime that it cannot look for leaks.
func init() {
	goroutineLeakProfile.write = func(w io.Writer, debug int) error {
		const reason = "the goroutine leak profile is not supported by the mote runtime"
		if debug > 0 { // net/http/pprof drops the error, and an empty page would read as no leaks
			io.WriteString(w, reason+"\n")
		}
		return errors.New(reason)
	}
}
