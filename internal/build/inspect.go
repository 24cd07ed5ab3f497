package build

// Builds that are made only to be looked into. Each takes an empty scratch directory.

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/hook"
	"github.com/mote/mote/internal/link"
)

// Inspect prepares a build, and gives look a scratch directory, which lasts while it runs.
func Inspect(args *goargs.Args, look func(b *Build, scratch string) error) error {
	scratch, err := os.MkdirTemp("", "mote-inspect-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b, err := New("build", args)
	if err != nil {
		return err
	}
	return look(b, scratch)
}

// DebugTwin builds one main package as if -debug were given, and returns the executable's path.
func (b Build) DebugTwin(scratch string) (string, error) {
	b.hooks.Mode.Debug = true
	return b.oneProgram(scratch)
}

func (b *Build) oneProgram(scratch string) (string, error) {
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

// Report builds one main package, and returns the executable's name and what link.Inquire says about it.
func (b Build) Report(scratch, why string) (name string, report *link.Report, err error) {
	b.hooks.Inquiry = hook.Inquiry{File: filepath.Join(scratch, "report"), Why: why}
	path, err := b.oneProgram(scratch)
	if err != nil {
		return "", nil, err
	}
	encoded, err := os.ReadFile(b.hooks.Inquiry.File)
	if err == nil {
		err = json.Unmarshal(encoded, &report)
	}
	if b.multi {
		return "box", report, err
	}
	return filepath.Base(path), report, err
}

// StockSize returns the size of the same program on the stock runtime, or of a box's tools together.
// To be fair, they too go without symbols and DWARF, unless the build is for debugging.
func (b *Build) StockSize(scratch string) (int, error) {
	output, ldflags := filepath.Join(scratch, "stock"), "-s -w"
	if b.hooks.Mode.Debug {
		ldflags = ""
	}
	flags := []string{"-o=" + output + "/", "-ldflags=" + b.settings.Get("ldflags") + " " + ldflags}
	if err := runInForeground(b.stockGo("build", slices.Concat(b.plainFlags(), flags, b.args.Packages)...)); err != nil {
		return 0, err
	}
	programs, err := os.ReadDir(output)
	total := 0
	for _, program := range programs {
		info, err := program.Info()
		if err != nil {
			return 0, err
		}
		total += int(info.Size())
	}
	return total, err
}
