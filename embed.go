// Package mote hands the mote command the sources that it carries, so that it
// works from any directory. The runtime itself is in rt0, asm and runtime.
package mote

import "embed"

// Tree holds the runtime, the lean os, and the command's own packages and requirements,
// whose hash tells one version of the linker from another.
//
//go:embed rt0 asm runtime os internal go.mod
var Tree embed.FS
