//go:build unix

package main

// The commands that are the go command's own, or share their name with one.

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/mote/mote/internal/build"
	"github.com/mote/mote/internal/cache"
	"github.com/mote/mote/internal/toolchain"
)

// delegated returns the command that hands its words to the go command, by way of run.
func delegated(name, summary, details string, run func(verb string, words []string) error) command {
	details += `Its arguments are those in "go help ` + name + `".` + "\n"
	return command{name, "[arguments]", summary, details, func(words []string) error { return run(name, words) }}
}

const generatorDetails = `The programs that it starts are built for this machine on the stock runtime.
They see the build tag mote in GOFLAGS, and CGO_ENABLED=0.
`

func env(verb string, words []string) error {
	if slices.Contains(words, "-w") || slices.Contains(words, "-u") {
		return build.Plain(verb, words)
	}
	return goVerb(verb, (*build.Build).Env)(words)
}

const cleanDetails = `Compiled packages are in Go's build cache, which mote clean -cache empties.
With flags or packages it is go clean, and leaves mote's cache alone.
`

func clean(words []string) error {
	if len(words) > 0 {
		return build.OnSources("clean", words)
	}
	c, err := cache.Default()
	if err != nil {
		return err
	}
	return c.Clean()
}

const versionDetails = `With files it is go version: -m prints the modules and settings that each was built from.
`

func version(words []string) error {
	if len(words) > 0 {
		return build.Plain("version", words)
	}
	own := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		own = info.Main.Version
	}
	_, err := fmt.Printf("mote version %s %s\n%s\n", own, build.Host, describeToolchain())
	return err
}

// describeToolchain does not fail, because asking for the version is how a user looks into a broken set-up.
func describeToolchain() string {
	stock, err := toolchain.Find()
	if err == nil {
		err = stock.Check()
	}
	if err != nil {
		return "cannot build: " + err.Error()
	}
	return "builds with " + stock.GOVERSION + " in " + stock.GOROOT
}
