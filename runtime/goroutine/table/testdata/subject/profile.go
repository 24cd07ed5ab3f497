//go:build profile

package main

import (
	"os"
	"runtime/pprof"
)

func init() { pprof.StartCPUProfile(os.Stdout) }
