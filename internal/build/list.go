package build

// The questions that mote puts to "go list". None is asked in a usual,
// successful build, whose time they would double.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// listArgs returns the arguments for a "go list" that sees the same modules and files as the build.
func (b *Build) listArgs(format string, args ...string) []string {
	return slices.Concat([]string{"-e", "-f=" + format}, b.args.Flags.Only("mod", "modfile", "overlay").Words(), args)
}

// expandStandard spells out patterns such as "std" and "encoding/...", because
// the go command does not follow the derived GOROOT's links to match them.
func (b *Build) expandStandard(patterns []string) ([]string, error) {
	if modules, _ := b.args.Flags.On("m"); modules {
		return patterns, nil
	}
	var expanded []string
	for _, pattern := range patterns {
		if !b.isStandardWildcard(pattern) {
			expanded = append(expanded, pattern)
			continue
		}
		cmd := b.stockGo("list", b.listArgs("{{.ImportPath}}", "-find", pattern)...)
		cmd.Stderr = os.Stderr
		matches, err := outputWords(cmd)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("no package matches %s", pattern)
		}
		expanded = append(expanded, matches...)
	}
	return expanded, nil
}

func (b *Build) isStandardWildcard(pattern string) bool {
	if pattern == "std" || pattern == "cmd" {
		return true
	}
	literal, _, wild := strings.Cut(pattern, "...")
	top, _, _ := strings.Cut(literal, "/")
	if !wild || top == "" || strings.Contains(top, ".") {
		return false
	}
	_, err := os.Stat(filepath.Join(b.stock.GOROOT, "src", top))
	return err == nil
}

// explain returns a better error than the go command's failure, if the cause is a limit of mote's.
func (b *Build) explain(failure error) error {
	if exit, ok := failure.(*exec.ExitError); !ok || !exit.Exited() || b.verb == "list" {
		return failure
	}
	if b.lean {
		if err := b.blameLean(); err != nil {
			return err
		}
	}
	return b.blameCgo(failure)
}

// blameCgo returns a better error than failure if a package does not compile
// for want of its cgo files. The go command drops those files in silence, and
// then reports only the consequences.
func (b *Build) blameCgo(failure error) error {
	args := append([]string{"-deps", fmt.Sprint("-test=", b.verb == "test")}, b.args.Packages...)
	cmd := b.stockGo("list", b.listArgs("{{if and .CgoFiles (not .Standard) (not .ForTest)}}{{.ImportPath}}{{end}}", args...)...)
	cmd.Env = append(cmd.Env, "CGO_ENABLED=1")
	users, _ := outputWords(cmd)
	for _, path := range users {
		if !b.compiles(path) {
			return fmt.Errorf("package %s needs cgo, which is not supported; replace it with pure Go, or use go build", path)
		}
	}
	return failure
}

// compiles reports whether a package is free of errors of its own.
func (b *Build) compiles(path string) bool {
	target := []string{path}
	if path == "command-line-arguments" {
		target = b.args.Packages
	}
	cmd, err := b.moteGo("list", b.listArgs("{{if not .Error}}ok{{end}}", append([]string{"-export"}, target...)...)...)
	if err != nil {
		return false
	}
	verdict, _ := outputWords(cmd)
	return len(verdict) > 0
}

func outputWords(cmd *exec.Cmd) ([]string, error) {
	out, err := cmd.Output()
	return strings.Fields(string(out)), err
}
