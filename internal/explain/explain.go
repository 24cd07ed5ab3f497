// Package explain is "mote explain": it runs a program under ptrace and narrates what the runtime does for it.
//
// The narrator (narrator.go) sets breakpoints on the runtime's functions and single-steps through a few.
// The scenes say what to tell at each: boot.go, goroutine.go, stack.go, channel.go, collection.go, panic.go and
// syscall.go. What they tell is a series of notes, which text.go prints and page.go turns into HTML.
package explain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/mote/mote/internal/build"
	"github.com/mote/mote/internal/debuginfo"
	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/ptrace"
)

// Options are a parsed command line.
type Options struct {
	build      *goargs.Args // nil if the program is built already
	executable string
	args       []string
	page       string
}

// ParseOptions reads the words after "mote explain".
func ParseOptions(words []string) (*Options, error) {
	args, err := goargs.ParseMixed(words, "html")
	if err != nil {
		return nil, err
	}
	o := &Options{args: args.Rest, page: args.Flags.Get("html")}
	if len(args.Flags.Only("html")) > 0 && (o.page == "" || filepath.Ext(o.page) == ".go") {
		return nil, errors.New("-html takes the name of a file to write")
	}
	if len(args.Flags.Only("o", "n")) > 0 {
		return nil, errors.New("explain builds a program and runs it, so it takes neither -o nor -n")
	}
	if len(args.Packages) > 1 && filepath.Ext(args.Packages[1]) != ".go" {
		return nil, errors.New("explain takes one package or executable; put the program's arguments after --")
	}
	o.build = &goargs.Args{Flags: args.Flags.Without("html"), Packages: args.Packages}
	if len(args.Packages) == 1 && namesExecutable(args.Packages[0]) {
		if flags := o.build.Flags; len(flags) > 0 {
			return nil, fmt.Errorf("-%s is for building a package, and %s is an executable", flags[0].Name, args.Packages[0])
		}
		o.build, o.executable = nil, args.Packages[0]
	}
	return o, nil
}

// namesExecutable tells a file from a package. An import path comes first, as "go build" names its output after one.
func namesExecutable(word string) bool {
	if info, err := os.Stat(word); err != nil || !info.Mode().IsRegular() || filepath.Ext(word) == ".go" {
		return false
	}
	return exec.Command("go", "list", "-find", "--", word).Run() != nil
}

// Run builds the program if need be, and tells its story. The program has our descriptors, and runs to its end.
func (o *Options) Run() error {
	if o.build == nil {
		return o.tellStory(o.executable)
	}
	return build.Inspect(o.build, func(b *build.Build, scratch string) error {
		path, err := b.DebugTwin(scratch)
		if err != nil {
			return err
		}
		return o.tellStory(path)
	})
}

func (o *Options) tellStory(path string) error {
	args := append([]string{filepath.Base(path)}, o.args...)
	if o.page == "" {
		return printStory(path, args)
	}
	var notes []note
	if err := narrate(path, args, func(n note) error { notes = append(notes, n); return nil }); err != nil {
		return err
	}
	page, err := renderPage(args, notes)
	if err != nil {
		return err
	}
	if err := os.WriteFile(o.page, page, 0o666); err != nil {
		return fmt.Errorf("-html: %w", err)
	}
	return nil
}

// printStory ends quietly if its reader has seen enough, as a pager may.
func printStory(path string, args []string) error {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // or we would die before cleaning up
	err := narrate(path, args, func(n note) error { return writeText(os.Stdout, n) })
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

func narrate(path string, args []string, tell func(note) error) error {
	program, err := debuginfo.Open(path)
	if err != nil {
		return err
	}
	return ptrace.Run(path, args, [3]*os.File{os.Stdin, os.Stdout, os.Stderr}, func(p *ptrace.Process, first ptrace.Stop) error {
		defer passSignals(p.Pid)()
		return newNarrator(program, p, tell).follow(first)
	})
}

// passSignals has an interrupt end the program and not us, so that a server's story has an end too.
func passSignals(pid int) (stop func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		for sig := range signals {
			syscall.Kill(pid, sig.(syscall.Signal))
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
