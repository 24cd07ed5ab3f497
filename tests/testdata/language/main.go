// The sequential language: cases that need no second thread.
package main

import "github.com/mote/mote/tests/internal/cases"

func main() { cases.Main() }

// hide returns v in a way that the optimiser cannot see through, so that the runtime does the work.
//
//go:noinline
func hide[T any](v T) T { return v }
