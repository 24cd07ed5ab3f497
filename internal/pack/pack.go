// Package pack rewrites the linker's output into the binary that mote's runtime expects.
package pack

import "errors"

// Options select what a packed binary keeps.
type Options struct {
	Debug bool // keep symbols, DWARF and the linker's own tables
	Strip bool // leave names and lines out of the runtime's tables
}

// LinkFlags returns the flags that the linker needs, after any others, for File to pack its output.
func LinkFlags(opts Options) []string { return nil }

// File packs the linker's output in place.
func File(path string, opts Options) error { return errors.New("pack: not written yet") }
