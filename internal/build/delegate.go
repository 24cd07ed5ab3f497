package build

// The go commands that link no program of the user's.

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/toolchain"
)

// Env is "go env", with the settings under which mote builds.
func (b *Build) Env() error {
	goflags, err := goflagsWithTags(b.stock.GOFLAGS, b.tags())
	if err != nil {
		return err
	}
	cmd := exec.Command(b.stock.Go(), slices.Concat([]string{"env"}, b.plainFlags(), b.args.Packages)...)
	cmd.Env = slices.Concat(os.Environ(), overrides(b.goroot), []string{goflags})
	return runWatchingOutput(cmd)
}

// Plain runs a go command that is the same for every runtime and target, as the user would have.
func Plain(verb string, words []string) error {
	if err := leaveDerivedGOROOT(); err != nil {
		return err
	}
	return toolchain.Explain(runWatchingOutput(exec.Command("go", append([]string{verb}, words...)...)))
}

// OnSources runs a go command that reads sources, or starts programs that do. They all choose
// files as mote does, because the settings are in the environment. But what they build is
// for this machine and the stock runtime: a generator is no part of the product.
func OnSources(verb string, words []string) error {
	args, err := goargs.Parse(verb, words)
	if err != nil {
		return err
	}
	b := &Build{verb: verb, args: args}
	if b.stock, err = b.findToolchain(); err != nil {
		return err
	}
	if err := b.readTags(); err != nil {
		return err
	}
	goflags, err := goflagsWithTags(b.stock.GOFLAGS, b.tags())
	if err != nil {
		return err
	}
	cmd := exec.Command("go", slices.Concat([]string{verb}, args.Flags.Without("C", "tags").Words(), args.Packages)...)
	cmd.Env = append(os.Environ(), goflags, "CGO_ENABLED=0")
	if verb != "generate" { // whose "go run" would build generators that cannot run here
		cmd.Env = append(cmd.Env, "GOOS="+b.stock.GOOS, "GOARCH="+b.stock.GOARCH)
	}
	if verb == "generate" || verb == "tool" && len(args.Packages) > 0 && args.Flags.Get("n") == "" {
		return runInForeground(cmd) // the output is another program's
	}
	return runWatchingOutput(cmd)
}

// goflagsWithTags returns the environment entry for GOFLAGS with its -tags replaced.
func goflagsWithTags(goflags string, tags []string) (string, error) {
	flags, err := goargs.ParseGOFLAGS(goflags)
	if err != nil {
		return "", err
	}
	value, err := goargs.Join(append(flags.Without("tags").Words(), "-tags="+strings.Join(tags, ","))...)
	return "GOFLAGS=" + value, err
}
