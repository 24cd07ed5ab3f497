package build

// Builds that are made only to be looked into. Each takes an empty scratch directory.

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/pack"
)

// PackOptions returns how the command line asks for programs to be packed.
func (b *Build) PackOptions() pack.Options { return b.hooks.Pack }

// Inspect builds the debug twin of one main package in a scratch directory, which lasts while look runs.
func Inspect(args *goargs.Args, look func(b *Build, scratch, twin string) error) error {
	scratch, err := os.MkdirTemp("", "mote-inspect-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b, err := New("build", args)
	if err != nil {
		return err
	}
	twin, err := b.DebugTwin(scratch)
	if err != nil {
		return err
	}
	return look(b, scratch, twin)
}

// DebugTwin builds one main package as if -debug were given, and returns the executable's path.
func (b Build) DebugTwin(scratch string) (string, error) {
	b.hooks.Pack.Debug = true
	output := filepath.Join(scratch, "mote")
	if err := b.goWith([]string{"-o=" + output + "/"}, nil); err != nil {
		return "", err
	}
	programs, _ := os.ReadDir(output)
	if len(programs) != 1 {
		return "", errors.New("name exactly one main package")
	}
	return filepath.Join(output, programs[0].Name()), nil
}

// References returns the linker's -dumpdep for a program that is known to build.
func (b *Build) References(scratch string) (string, error) {
	cmd, err := b.moteGo("build", b.inspectArgs(filepath.Join(scratch, "references"), "-dumpdep")...)
	if err != nil {
		return "", err
	}
	dump, err := cmd.CombinedOutput()
	return string(dump), err
}

// StockSize returns the size of the same program on the stock runtime. To be fair,
// it too goes without symbols and DWARF, unless the build is for debugging.
func (b *Build) StockSize(scratch string) (int, error) {
	output, ldflags := filepath.Join(scratch, "stock"), "-s -w"
	if b.hooks.Pack.Debug {
		ldflags = ""
	}
	if err := runInForeground(b.stockGo("build", b.inspectArgs(output, ldflags)...)); err != nil {
		return 0, err
	}
	info, err := os.Stat(output)
	if err != nil {
		return 0, err
	}
	return int(info.Size()), nil
}

// inspectArgs returns the user's arguments with an output file and more flags for the linker.
func (b *Build) inspectArgs(output, ldflags string) []string {
	return slices.Concat(b.plainFlags(), []string{"-o=" + output, "-ldflags=" + b.settings.Get("ldflags") + " " + ldflags}, b.args.Packages)
}
