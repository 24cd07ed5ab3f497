// Package toolchain finds the stock Go toolchain that the user's settings and
// module select, and decides whether mote's runtime can work with it.
package toolchain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Releases are the Go releases whose compiler, linker and library the runtime is written for.
var Releases = []string{"go1.26", "go1.27"}

// suggested is the toolchain that we name to users who have another.
const suggested = "go1.27.3"

// A Toolchain is a Go installation and its settings, named as "go env" names them.
type Toolchain struct {
	GOROOT       string
	GOVERSION    string
	GOOS         string
	GOARCH       string
	GOFLAGS      string
	GOEXPERIMENT string
	GOHOSTOS     string
	GOHOSTARCH   string
	GOBIN        string
	GOPATH       string
}

// Target holds the settings of every build, whatever the host.
var Target = []string{"GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=0"}

// Find asks the go command on PATH which toolchain applies in the current
// directory. That command follows GOTOOLCHAIN, go.work and go.mod, and
// downloads a toolchain if it must.
func Find() (*Toolchain, error) { return ask("go") }

// In returns the toolchain in a directory.
func In(goroot string) (*Toolchain, error) {
	return ask(filepath.Join(goroot, "bin", "go"), "GOROOT="+goroot, "GOTOOLCHAIN=local")
}

func ask(command string, env ...string) (*Toolchain, error) {
	cmd := exec.Command(command, "env", "-json",
		"GOROOT", "GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "GOEXPERIMENT", "GOHOSTOS", "GOHOSTARCH", "GOBIN", "GOPATH")
	cmd.Env = append(os.Environ(), env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, Explain(err)
	case err != nil && stderr.Len() > 0:
		return nil, errors.New(strings.TrimSpace(stderr.String()))
	case err != nil:
		return nil, fmt.Errorf("go env: %w", err)
	}
	os.Stderr.Write(stderr.Bytes()) // "go: downloading go1.27.3"
	t := new(Toolchain)
	if err := json.Unmarshal(out, t); err != nil {
		return nil, fmt.Errorf("reading the output of go env: %w", err)
	}
	t.defaultToTarget()
	return t, nil
}

// defaultToTarget replaces the go command's default, which is the host, by mote's.
func (t *Toolchain) defaultToTarget() {
	if t.GOOS == t.GOHOSTOS && os.Getenv("GOOS") == "" {
		t.GOOS = "linux"
	}
	if t.GOARCH == t.GOHOSTARCH && os.Getenv("GOARCH") == "" {
		t.GOARCH = "amd64"
	}
}

// Explain says what to do if the failure of a go command is that there is none.
func Explain(failure error) error {
	if errors.Is(failure, exec.ErrNotFound) {
		return fmt.Errorf("no go command in PATH; install %s from https://go.dev/dl", strings.Join(Releases, " or "))
	}
	return failure
}

// InstallDir returns where "go install" puts programs.
func (t *Toolchain) InstallDir() string {
	first, _, _ := strings.Cut(t.GOPATH, string(filepath.ListSeparator))
	if t.GOOS != t.GOHOSTOS || t.GOARCH != t.GOHOSTARCH {
		return filepath.Join(first, "bin", t.GOOS+"_"+t.GOARCH)
	}
	return cmp.Or(t.GOBIN, filepath.Join(first, "bin"))
}

// Go returns the path of the toolchain's own go command.
func (t *Toolchain) Go() string { return filepath.Join(t.GOROOT, "bin", "go") }

// Release returns the release without its patch level, such as "go1.26",
// or "" for a development build.
func (t *Toolchain) Release() string {
	if strings.Contains(t.GOVERSION, "devel") {
		return ""
	}
	name, _, _ := strings.Cut(t.GOVERSION, " ") // vendors append their own words
	return version.Lang(name)
}

// Check reports why the toolchain, as configured, cannot build for mote's runtime.
func (t *Toolchain) Check() error {
	if !slices.Contains(Releases, t.Release()) {
		return fmt.Errorf("%s is not supported, only %s; set GOTOOLCHAIN=%s", t.GOVERSION, strings.Join(Releases, " and "), suggested)
	}
	if t.GOOS != "linux" || t.GOARCH != "amd64" {
		return fmt.Errorf("%s/%s is not supported; set GOOS=linux GOARCH=amd64, or use go build", t.GOOS, t.GOARCH)
	}
	for name := range strings.SplitSeq(t.GOEXPERIMENT, ",") {
		if !t.allowsExperiment(name) {
			return fmt.Errorf("GOEXPERIMENT=%s needs the stock runtime; remove it, or use the go command", name)
		}
	}
	return nil
}

// allowsExperiment lists what is known to be safe, so that an experiment that
// changes what compiled code expects of the runtime is refused by default.
func (t *Toolchain) allowsExperiment(name string) bool {
	switch name {
	case "", "none", "dwarf5", "fieldtrack", "jsonv2", "loopvar", "newinliner":
		return true
	case "greenteagc", "heapminimum512kib", "randomizedheapbase64":
		return true // these alter only the stock runtime
	case "sizespecializedmalloc":
		return t.Release() != "go1.26" // where its entry points have other names
	}
	return strings.HasPrefix(name, "no") && !strings.HasPrefix(name, "noregabi")
}
