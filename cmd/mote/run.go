//go:build unix

package main

import (
	"errors"
	"path/filepath"

	"github.com/mote/mote/internal/build"
	"github.com/mote/mote/internal/goargs"
)

const traceDetails = `With -trace FILE, mote stays beside the program and then writes a timeline of its
goroutines, threads and collections, as Chrome trace JSON that Perfetto opens.
`

func runProgram(words []string) error {
	args, err := goargs.Parse("run", words)
	if err != nil {
		return usageError{err}
	}
	if len(args.Flags.Only("trace")) == 0 {
		return goVerb("run", (*build.Build).Run)(words)
	}
	file := args.Flags.Get("trace")
	if file == "" || len(args.Packages) == 0 || filepath.Ext(file) == ".go" {
		return usageError{errors.New("-trace takes a file to write and then the package, as in mote run -trace trace.json ./app")}
	}
	args.Flags = args.Flags.Without("trace")
	return runTraced(args, file)
}
