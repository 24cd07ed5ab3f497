//go:build mote && motetrace

package runtime

// A tracing build (mote run -trace, mote bench -phases) records events; see trace.go.
const tracing = true
