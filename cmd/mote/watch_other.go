//go:build unix && !(linux && amd64)

package main

// The commands that watch a program as it runs, on hosts where it does not.

import (
	"github.com/mote/mote/internal/build"
	"github.com/mote/mote/internal/goargs"
)

const elsewhere = "use it on a linux/amd64 machine"

func runBench([]string) error              { return build.CannotRun("bench", elsewhere) }
func runExplain([]string) error            { return build.CannotRun("explain", elsewhere) }
func runTraced(*goargs.Args, string) error { return build.CannotRun("run -trace", elsewhere) }
