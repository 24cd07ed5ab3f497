// Package build runs the go command so that it builds on mote's runtime.
//
// The go command does all the usual work. It gets a derived GOROOT, the build
// tag "mote" and our hooks, and it may neither use cgo nor switch toolchain:
// a switch would reset GOROOT and bring back the stock runtime.
package build

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mote/mote"
	"github.com/mote/mote/internal/cache"
	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/goroot"
	"github.com/mote/mote/internal/hook"
	"github.com/mote/mote/internal/toolchain"
)

// OwnSwitches are the flags that mote adds to the go command's.
var OwnSwitches = []string{"check", "debug", "lean", "lowpause", "multi", "strip"}

// A Build is one command line, checked and ready for the go command.
type Build struct {
	verb     string
	args     *goargs.Args
	settings goargs.Flags // GOFLAGS, then the command line
	stock    *toolchain.Toolchain
	tree     fs.FS
	goroot   string
	userTags []string
	check    bool
	lean     bool
	multi    bool
	workDir  string // in which the go command is to make its own, if that matters
	hooks    hook.Config
}

// New prepares "go verb" with the arguments. It obeys -C by changing the directory of this process.
func New(verb string, args *goargs.Args) (*Build, error) {
	b := &Build{verb: verb, args: args}
	go linkerID() // while go env runs
	// These two may be relative to the directory that the user is in.
	var err error
	if b.tree, err = runtimeTree(); err != nil {
		return nil, err
	}
	if b.hooks.Cache, err = cache.Default(); err != nil {
		return nil, err
	}
	if b.stock, err = b.findToolchain(); err != nil {
		return nil, err
	}
	if err := b.stock.Check(); err != nil {
		return nil, err
	}
	if err := b.readSettings(); err != nil {
		return nil, err
	}
	created, err := b.derive()
	if err != nil {
		return nil, err
	}
	if created && verb != "" && verb != "env" && verb != "list" {
		fmt.Fprintf(os.Stderr, "mote: first build with this runtime and %s: compiling the standard library, which later builds reuse\n", b.stock.GOVERSION)
	}
	return b, nil
}

func (b *Build) derive() (created bool, err error) {
	b.goroot, created, err = goroot.Derive(b.hooks.Cache, b.stock, b.tree, b.lean)
	return created, err
}

// GOROOT returns the derived GOROOT for the current directory.
func GOROOT(args *goargs.Args) (string, error) {
	b, err := New("", args)
	if err != nil {
		return "", err
	}
	return b.goroot, nil
}

// runtimeTree returns the tree that holds the runtime's sources.
func runtimeTree() (fs.FS, error) {
	dir := os.Getenv("MOTE_SOURCE")
	if dir == "" {
		return mote.Tree, nil
	}
	if _, err := os.Stat(filepath.Join(dir, "rt0")); err != nil {
		return nil, fmt.Errorf("MOTE_SOURCE must name a checkout of mote: %w", err)
	}
	dir, err := filepath.Abs(dir)
	return os.DirFS(dir), err
}

// Go runs the go command to its end.
func (b *Build) Go() (err error) {
	if b.hooks.Output, err = b.destination(); err != nil {
		return err
	}
	if b.verb == "test" {
		err = b.goWithExec(hook.Test, b.args.Rest)
	} else {
		err = b.goWith(nil, nil)
	}
	exit, failed := err.(*exec.ExitError)
	return cmp.Or(b.hooks.Output.Settle(failed && !exit.Exited()), err)
}

// Run builds the program and then replaces this process with it.
func (b *Build) Run() error {
	program, err := b.keptProgram()
	if err != nil || program == "" { // -n builds nothing
		return err
	}
	return hook.Become(slices.Concat(b.hooks.Exec, []string{program}, b.args.Rest), os.Environ())
}

// Both builds the main packages twice with the same flags: into moteDir on
// mote's runtime, and into stockDir on the stock one.
func (b *Build) Both(moteDir, stockDir string) error {
	if err := b.goWith([]string{"-o=" + moteDir + "/"}, nil); err != nil {
		return err
	}
	return runInForeground(b.stockGo(b.verb, slices.Concat([]string{"-o=" + stockDir + "/"}, b.plainFlags(), b.args.Packages)...))
}

// keptProgram has "go run" build the program, but hand it to us.
func (b *Build) keptProgram() (string, error) {
	return b.hookReply(func() error { return b.goWithExec(hook.Keep, nil) })
}

// hookReply returns what a hook says during a run of the go command, or "" if none speaks.
func (b *Build) hookReply(run func() error) (string, error) {
	reply, err := os.CreateTemp("", "mote-reply-")
	if err != nil {
		return "", err
	}
	defer os.Remove(reply.Name())
	reply.Close()
	b.hooks.Reply = reply.Name()
	if err := run(); err != nil {
		return "", err
	}
	text, err := os.ReadFile(reply.Name())
	return string(text), err
}

func (b *Build) goWithExec(role hook.Role, rest []string) error {
	command, err := hook.Command(role)
	if err != nil {
		return err
	}
	return b.goWith([]string{"-exec=" + command}, rest)
}

func (b *Build) goWith(flags, rest []string) error {
	if b.multi {
		return b.goWithBox(flags)
	}
	packages, err := b.expandStandard(b.args.Packages)
	if err != nil {
		return err
	}
	return b.goOn(packages, flags, rest)
}

func (b *Build) goOn(packages, flags, rest []string) error {
	// Ours come last, so that they replace the user's -exec, which the hooks then honour.
	cmd, err := b.moteGo(b.verb, slices.Concat(b.plainFlags(), flags, packages, rest)...)
	if err != nil {
		return err
	}
	if err := runWatchingOutput(cmd); err != nil {
		return b.explain(err)
	}
	return nil
}

// plainFlags returns the user's flags that go to the go command as they are.
// A -toolexec, which the hooks take over, goes only to builds on mote's runtime.
func (b *Build) plainFlags() []string {
	return b.args.Flags.Without(OwnSwitches...).Without("C", "tags", "toolexec").Words()
}

// moteGo returns a go command that works on mote's runtime.
func (b *Build) moteGo(verb string, args ...string) (*exec.Cmd, error) {
	toolexec, err := hook.Command(hook.Tool)
	if err != nil {
		return nil, err
	}
	cmd := b.goCmd(b.goroot, verb, b.tags(), append([]string{"-toolexec=" + toolexec}, args...))
	config, err := b.hooks.Setting()
	cmd.Env = append(cmd.Env, config)
	if b.workDir != "" {
		cmd.Env = append(cmd.Env, "GOTMPDIR="+b.workDir)
	}
	return cmd, err
}

// stockGo returns a go command that works on the stock runtime, with the same toolchain.
func (b *Build) stockGo(verb string, args ...string) *exec.Cmd {
	return b.goCmd(b.stock.GOROOT, verb, b.userTags, args)
}

// overrides returns what we set in the go command's environment.
func overrides(root string) []string {
	return append([]string{"GOROOT=" + root, "GOTOOLCHAIN=local"}, toolchain.Target...)
}

func (b *Build) goCmd(root, verb string, tags, args []string) *exec.Cmd {
	cmd := exec.Command(b.stock.Go(), slices.Concat([]string{verb, "-tags=" + strings.Join(tags, ",")}, args)...)
	cmd.Env = append(os.Environ(), overrides(root)...)
	return cmd
}
