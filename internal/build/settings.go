package build

// The flags that mote must understand, wherever the user gave them: on the
// command line, which wins, or in GOFLAGS.

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mote/mote"
	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/goroot"
)

func (b *Build) readSettings() (err error) {
	if err := b.readTags(); err != nil {
		return err
	}
	if err := refuseUnsupported(b.settings); err != nil {
		return err
	}
	for name, on := range map[string]*bool{"check": &b.check, "lean": &b.lean, "lowpause": &b.hooks.LowPause, "multi": &b.multi, "debug": &b.hooks.Mode.Debug, "strip": &b.hooks.Mode.Strip} {
		if *on, err = b.args.Flags.On(name); err != nil {
			return err
		}
	}
	if b.lean && b.verb == "test" {
		return errors.New("package testing needs more than the lean os has; drop -lean")
	}
	if b.verb == "test" && b.settings.Get("trace") != "" {
		return errors.New("-trace needs the stock execution tracer; remove it, or use go test")
	}
	if err := b.configureHooks(); err != nil {
		return err
	}
	return cmp.Or(b.checkMulti(), b.checkHost())
}

// readTags gathers the settings, and from them the user's build tags.
func (b *Build) readTags() error {
	defaults, err := goargs.ParseGOFLAGS(b.stock.GOFLAGS)
	b.settings = append(defaults, b.args.Flags...)
	b.userTags = strings.FieldsFunc(b.settings.Get("tags"), func(r rune) bool { return strings.ContainsRune(`, '"`, r) })
	b.userTags = slices.DeleteFunc(b.userTags, func(tag string) bool { return tag == "mote" }) // as "mote env" gives it
	return err
}

// tags returns the user's build tags and ours.
func (b *Build) tags() []string {
	tags := append(slices.Clone(b.userTags), "mote")
	if b.check {
		tags = append(tags, "motecheck")
	}
	if b.lean {
		tags = append(tags, "motelean")
	}
	if b.hooks.LowPause {
		tags = append(tags, "motelowpause")
	}
	return tags
}

func (b *Build) configureHooks() (err error) {
	h := &b.hooks
	h.GoVersion, h.StockGOROOT = b.stock.GOVERSION, b.stock.GOROOT
	for name, command := range map[string]*[]string{"toolexec": &h.Toolexec, "exec": &h.Exec} {
		if *command, err = goargs.Split(b.settings.Get(name)); err != nil {
			return fmt.Errorf("-%s: %w", name, err)
		}
	}
	for _, setting := range overrides("") {
		name, _, _ := strings.Cut(setting, "=")
		h.Overridden = append(h.Overridden, name)
		if value, ok := os.LookupEnv(name); ok {
			h.UserEnv = append(h.UserEnv, name+"="+value)
		}
	}
	h.LinkerID, err = linkerID()
	return err
}

// linkerID hashes the sources of all that shapes a linked program. A hash of
// our executable would do for the cache, but it ends up in every program's
// build ID, and two installations of one mote must give the same bytes.
var linkerID = sync.OnceValues(func() (string, error) {
	sources, err := goroot.ReadSources(mote.Tree, "internal", "runtime")
	if err != nil {
		return "", err
	}
	dependencies, err := mote.Tree.ReadFile("go.mod")
	return sources.Sum(string(dependencies)), err
})

func refuseUnsupported(settings goargs.Flags) error {
	for _, name := range []string{"race", "msan", "asan", "linkshared"} {
		on, err := settings.On(name)
		if err != nil {
			return err
		}
		if on {
			return fmt.Errorf("-%s needs cgo and the stock runtime; remove it, or use the go command", name)
		}
	}
	if mode := settings.Get("buildmode"); mode != "" && mode != "default" && mode != "exe" {
		return fmt.Errorf("-buildmode=%s is not supported, only static executables; remove it, or use go build", mode)
	}
	if ldflags := settings.Get("ldflags"); strings.Contains(strings.ReplaceAll(ldflags, "=", " "), "-linkmode external") {
		return errors.New("-linkmode=external is not supported; remove it from -ldflags, or use go build")
	}
	if compiler := settings.Get("compiler"); compiler != "" && compiler != "gc" {
		return fmt.Errorf("-compiler=%s is not supported, only gc; remove it, or use go build", compiler)
	}
	return nil
}
