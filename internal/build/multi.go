package build

// Building a box: one executable that holds several main packages.
//
// The go command runs twice. First it compiles the packages, and the hook notes each link that it asks for.
// Then it builds the first of them as an ordinary program, and the hook links them all in its place.
// So the go command decides each tool's flags and settings, and treats the output as it does any other.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mote/mote/internal/goroot"
	"github.com/mote/mote/internal/hook"
)

// checkMulti refuses a command line that cannot mean one box.
func (b *Build) checkMulti() error {
	switch {
	case !b.multi:
	case b.verb != "build":
		return errors.New("-multi works only with mote build and mote size")
	case slices.ContainsFunc(b.args.Packages, func(word string) bool { return filepath.Ext(word) == ".go" }):
		return errors.New("-multi takes packages, not .go files")
	}
	return nil
}

// goWithBox is goWith for a box.
func (b Build) goWithBox(flags []string) error {
	scratch, err := os.MkdirTemp(os.Getenv("GOTMPDIR"), "mote-box-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.Abs(scratch); err != nil {
		return err
	}
	b.multi, b.workDir, b.hooks.Box = false, scratch, hook.Box{Dir: scratch, ID: hook.Noting}
	if err := b.goWith([]string{"-o=" + os.DevNull}, nil); err != nil {
		return err
	}
	if dryRun, _ := b.settings.On("n"); dryRun {
		return nil
	}
	members, err := b.hooks.Box.Members()
	if err != nil {
		return err
	} else if len(members) == 0 {
		return errors.New("-multi needs at least one main package")
	}
	var ids []string
	for _, m := range members {
		ids = append(ids, fmt.Sprint(m.Name, " ", m.BuildID))
	}
	b.hooks.Box.ID = goroot.Files{}.Sum(ids...)
	return b.goOn([]string{members[0].ImportPath}, flags, nil)
}
