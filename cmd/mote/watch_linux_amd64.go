package main

// The commands that watch a program as it runs, through this kernel and processor.

import (
	"github.com/mote/mote/internal/bench"
	"github.com/mote/mote/internal/build"
	"github.com/mote/mote/internal/explain"
	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/timeline"
)

func runBench(words []string) error {
	options, err := bench.ParseOptions(words)
	if err != nil {
		return usageError{err}
	}
	return options.Run()
}

func runExplain(words []string) error {
	options, err := explain.ParseOptions(words)
	if err != nil {
		return usageError{err}
	}
	return options.Run()
}

func runTraced(args *goargs.Args, file string) error {
	b, err := build.New("run", args)
	if err != nil {
		return err
	}
	return timeline.Run(b, file)
}
