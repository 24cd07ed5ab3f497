//go:build mote && !motecheck

// See mode_check.go.

package runtime

const checking = false
