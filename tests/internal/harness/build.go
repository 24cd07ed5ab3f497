// Package harness builds and runs programs for the test suites, with mote or with stock Go.
//
// The mote command is built from the checkout once per process, unless the variable MOTE names one.
// Every binary lands in one scratch folder, which Cleanup removes.
package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// The supported releases, as values of GOTOOLCHAIN.
const (
	Go126 = "go1.26.8"
	Go127 = "go1.27.3"
)

// ParseRelease turns a user's "1.27" into Go127. The empty string stays empty.
func ParseRelease(name string) (string, error) {
	for _, release := range []string{"", Go126, Go127} {
		if name == release || strings.HasPrefix(release, "go"+name+".") && len(name) > 1 {
			return release, nil
		}
	}
	return "", fmt.Errorf("unknown release %q: choose 1.26 or 1.27", name)
}

// A Toolchain is one way to build a program. The zero value is mote on the release that runs the tests.
type Toolchain struct {
	Stock   bool     // use the go command and Go's own runtime
	Release string   // Go126, Go127, or empty for the running release
	Flags   []string // build flags, as mote takes them
}

// The plain toolchains of the running release.
var (
	Mote  = Toolchain{}
	Stock = Toolchain{Stock: true}
)

// Unpruned is the flag with which mote links all that is referred to.
const Unpruned = "-ldflags=-prune=false"

// With returns t with more build flags.
func (t Toolchain) With(flags ...string) Toolchain {
	t.Flags = slices.Concat(t.Flags, flags)
	return t
}

// Reference returns the toolchain whose programs show how t's must behave.
func (t Toolchain) Reference() Toolchain {
	return Toolchain{Stock: true, Release: t.Release}
}

// Switches reports whether t needs another release than the running one. Patch levels count as equal.
func (t Toolchain) Switches() bool {
	if t.Release == "" {
		return false
	}
	minor := t.Release[:strings.LastIndex(t.Release, ".")+1]
	return !strings.HasPrefix(runtime.Version(), minor)
}

// Describe returns the shell command that does what Command does.
func (t Toolchain) Describe(verb string, args ...string) string {
	words := []string{"mote"}
	if t.Stock {
		words = []string{"CGO_ENABLED=0", "go"}
	}
	if t.Switches() {
		words = slices.Insert(words, 0, "GOTOOLCHAIN="+t.Release)
	}
	for _, arg := range t.arguments(verb, args) {
		if strings.Contains(arg, " ") {
			arg = "'" + arg + "'"
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// arguments turns mote's own flags into the nearest that the go command has, if t is stock.
func (t Toolchain) arguments(verb string, args []string) []string {
	all := []string{verb}
	for _, flag := range t.Flags {
		switch {
		case t.Stock && flag == "-check":
			all = append(all, "-tags=motecheck")
		case t.Stock && flag == "-strip":
			all = append(all, "-ldflags=-s -w")
		case t.Stock && (flag == "-debug" || flag == "-lean" || flag == "-lowpause" || flag == Unpruned):
		default:
			all = append(all, flag)
		}
	}
	return append(all, args...)
}

// Command prepares "mote verb flags args", or the same for go, to run in the checkout.
func (t Toolchain) Command(verb string, args ...string) (*exec.Cmd, error) {
	tool := "go"
	if !t.Stock {
		var err error
		if tool, err = MotePath(); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command(tool, t.arguments(verb, args)...)
	cmd.Dir, cmd.Env = Root(), t.Environ()
	return cmd, nil
}

// Environ returns our environment, changed so that the go command uses t's release.
func (t Toolchain) Environ() []string {
	env := append(os.Environ(), "CGO_ENABLED=0")
	if t.Switches() {
		env = append(env, "GOTOOLCHAIN="+t.Release, "GOROOT=")
	}
	return env
}

// Output runs a command of t in dir and returns its standard output.
func (t Toolchain) Output(dir, verb string, args ...string) (string, error) {
	cmd, err := t.Command(verb, args...)
	if err != nil {
		return "", err
	}
	cmd.Dir = dir
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("%s: %w\n%s", t.Describe(verb, args...), err, stderr.String())
	}
	return string(out), nil
}

// GoEnv returns a setting of t's stock go command.
func (t Toolchain) GoEnv(name string) (string, error) {
	value, err := t.Reference().Output(Root(), "env", name)
	return strings.TrimSpace(value), err
}

// Build builds a main package, named as from the top of the checkout, and returns the binary's path.
func (t Toolchain) Build(pkg string) (string, error) {
	return t.BuildIn(Root(), pkg)
}

var builds sync.Map // from a build's description to its func() (string, error)

// BuildIn is Build for a package of the module in dir. Each build happens once per process.
func (t Toolchain) BuildIn(dir, pkg string) (string, error) {
	build, _ := builds.LoadOrStore(dir+": "+t.Describe("build", pkg), sync.OnceValues(func() (string, error) {
		folder, err := TempDir()
		if err != nil {
			return "", err
		}
		binary := filepath.Join(folder, filepath.Base(pkg))
		_, err = t.Output(dir, "build", "-o", binary, pkg)
		return binary, err
	}))
	return build.(func() (string, error))()
}

// The outside programs, for BuildTool.
const (
	Delve = "github.com/go-delve/delve/cmd/dlv"
	Gojq  = "github.com/itchyny/gojq/cmd/gojq"
	Shfmt = "mvdan.cc/sh/v3/cmd/shfmt"
	Gofmt = "cmd/gofmt"
)

// BuildTool builds one of the outside programs that tests/testdata/tools pins.
func (t Toolchain) BuildTool(pkg string) (string, error) {
	return t.BuildIn(filepath.Join(Root(), "tests/testdata/tools"), pkg)
}

// MotePath returns the path of the mote command.
func MotePath() (string, error) {
	if path := os.Getenv("MOTE"); path != "" {
		return filepath.Abs(path)
	}
	return Stock.Build("./cmd/mote")
}

// Root returns the top of the checkout: the nearest folder with a go.mod, from the working directory up.
func Root() string { return root() }

var root = sync.OnceValue(func() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			declareInputs(dir)
			return dir
		}
	}
	fmt.Fprintln(os.Stderr, "run this from inside the mote checkout")
	os.Exit(2)
	return ""
})

// declareInputs lists every folder of the checkout. The go command cannot see what our child processes read,
// and would otherwise replay a cached pass after the runtime has changed.
func declareInputs(dir string) {
	filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return nil
	})
}

var scratch = sync.OnceValues(func() (string, error) { return os.MkdirTemp("", "mote-tests-") })

// TempDir makes an empty folder that lasts until Cleanup.
func TempDir() (string, error) {
	dir, err := scratch()
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(dir, "")
}

// Cleanup removes everything that was built.
func Cleanup() {
	if dir, err := scratch(); err == nil {
		os.RemoveAll(dir)
	}
}
