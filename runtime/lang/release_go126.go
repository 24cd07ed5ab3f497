//go:build mote && !go1.27

// Small matters in which Go 1.26 differs from later releases.

package runtime

const panicNilMessage = "panic called with nil argument"

// setNewerCPUFlags has nothing to add to cpuFeatures.
func setNewerCPUFlags(leaf7ECX uint32) {}

// checkRemovedGodebug does nothing: this release ignores settings that no longer exist.
func checkRemovedGodebug() {}
