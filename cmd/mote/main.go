//go:build unix

// Mote builds ordinary Go programs into small static executables that run on
// its own runtime. Run "mote help" for its commands.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/mote/mote/internal/build"
	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/hook"
)

// A usageError is a command line that makes no sense.
type usageError struct{ error }

func main() {
	run := dispatch
	if filepath.Base(os.Args[0]) == hook.LinkerName {
		run = hook.Linker
	}
	if err := run(os.Args[1:]); err != nil {
		os.Exit(report(err))
	}
}

func dispatch(args []string) error {
	if len(args) == 0 {
		fmt.Fprint(os.Stderr, overview())
		os.Exit(2)
	}
	verb, args := splitVerb(args)
	switch verb {
	case hook.Verb:
		return hook.Main(args)
	case "help", "-h", "-help", "--help":
		return help(args)
	case "-version", "--version":
		verb = "version"
	}
	c, err := findCommand(verb)
	if err != nil {
		return err
	}
	if len(args) > 0 && slices.Contains([]string{"-h", "-help", "--help"}, args[0]) {
		return help([]string{verb})
	}
	return c.run(args)
}

// splitVerb allows -C before the verb, as the go command does.
func splitVerb(args []string) (verb string, rest []string) {
	if parsed, err := goargs.Parse("build", args); err == nil && len(parsed.Packages) > 0 {
		if len(parsed.Flags) == 1 && parsed.Flags[0].Name == "C" {
			return parsed.Packages[0], append(parsed.Flags.Words(), parsed.Packages[1:]...)
		}
	}
	return args[0], args[1:]
}

// report prints err, unless a child process has spoken for itself, and returns the exit status.
func report(err error) int {
	if exit, ok := err.(*exec.ExitError); ok {
		if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
			return 128 + int(status.Signal())
		}
		return exit.ExitCode()
	}
	fmt.Fprintln(os.Stderr, "mote:", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}

// goVerb returns the command that prepares "go verb" and hands it to finish.
func goVerb(verb string, finish func(*build.Build) error) func([]string) error {
	return func(words []string) error {
		args, err := goargs.Parse(verb, words, build.OwnSwitches...)
		if err != nil {
			return usageError{err}
		}
		b, err := build.New(verb, args)
		if err != nil {
			return err
		}
		return finish(b)
	}
}

func printGOROOT(words []string) error {
	if len(words) > 1 || len(words) == 1 && words[0] != "-lean" {
		return usageError{errors.New("goroot takes only -lean")}
	}
	args, err := goargs.Parse("build", words, build.OwnSwitches...)
	if err != nil {
		return err
	}
	dir, err := build.GOROOT(args)
	if err == nil {
		_, err = fmt.Println(dir)
	}
	return err
}
