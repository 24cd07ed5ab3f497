//go:build mote && !go1.27

// Small matters in which Go 1.26 differs from later releases.

package runtime

const panicNilMessage = "panic called with nil argument"

// Offset zero means "no name", but this release's linker puts the shortest name there, which in a small
// program may be that of a method. A map's descriptor brings in the empty name, which is shorter still.
// dataAtOffset refers to this, so it is linked wherever such a name can be looked up.
var firstName any = map[struct{}]struct{}(nil)

// setNewerCPUFlags has nothing to add to cpuFeatures.
func setNewerCPUFlags(leaf7ECX uint32) {}

// checkRemovedGodebug does nothing: this release ignores settings that no longer exist.
func checkRemovedGodebug() {}
