//go:build mote && !motetrace

package runtime

// See mode_trace.go.
const tracing = false
