// Building and checking one program of GOROOT/test.
//
// Such a program must exit with 0 and print what its .out file holds, or nothing if it has none.
// Starting the go command costs more than compiling most of them, so plain ones are built many at a time.
// That gives them other paths than they expect, so a failure counts only after a build of its own.

package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

const batchSize = 40

// A batch builds its plain tests as one module, once for each toolchain that asks.
type batch struct {
	files  []*testFile
	goMod  string
	builds sync.Map // from Toolchain.Stock to a func that returns the binaries' folder
}

func (f *testFile) plain() bool {
	return f.action == "run" && len(f.flags)+len(f.files)+len(f.env) == 0
}

func (f *testFile) folderName() string {
	return strings.NewReplacer("/", "-", ".", "-").Replace(f.name)
}

func (b *batch) run(toolchain harness.Toolchain, f *testFile) error {
	// Stock Go is usually asked about few of the tests.
	if f.plain() && (!toolchain.Stock || *onStock || *counts) {
		built, _ := b.builds.LoadOrStore(toolchain.Stock, sync.OnceValue(func() string { return b.build(toolchain) }))
		binary := filepath.Join(built.(func() string)(), f.folderName())
		defer os.Remove(binary)
		if err := f.check(binary, f.args); err == nil || errors.Is(err, errHung) {
			return err
		}
	}
	return f.runAlone(toolchain, b.goMod)
}

// build reports no errors, since a test that finds no binary is built again alone.
func (b *batch) build(toolchain harness.Toolchain) string {
	module := map[string]string{"go.mod": b.goMod}
	for _, f := range b.files {
		if f.plain() {
			module[f.folderName()+"/"+filepath.Base(f.name)] = f.source
		}
	}
	dir, err := harness.TempDir()
	if err == nil && writeFiles(dir, module) == nil {
		toolchain.Output(dir, "build", "-o", "bin/", "./...")
	}
	return filepath.Join(dir, "bin")
}

func (f *testFile) runAlone(toolchain harness.Toolchain, goMod string) error {
	dir, err := harness.TempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, generated := filepath.Join(dir, "test.exe"), filepath.Join(dir, "generated.go")
	sources := slices.Concat(f.flags, []string{f.name}, f.files)
	switch f.action {
	case "rundir":
		err = f.buildDirectory(toolchain, dir, binary, goMod)
	case "runoutput":
		if err = f.generate(toolchain, binary, sources, generated); err == nil {
			return errors.Join(f.build(toolchain, f.root, binary, generated), f.check(binary, nil))
		}
	default:
		err = f.build(toolchain, f.root, binary, sources...)
	}
	if err != nil {
		return err
	}
	return f.check(binary, f.args)
}

func (f *testFile) build(toolchain harness.Toolchain, dir, binary string, args ...string) error {
	cmd, err := toolchain.Command("build", append([]string{"-o", binary}, args...)...)
	if err != nil {
		return err
	}
	cmd.Dir, cmd.Env = dir, append(cmd.Env, f.env...)
	if result := harness.Run(cmd, 10*time.Minute); !result.OK() {
		return fmt.Errorf("in %s: %s\n%v", dir, toolchain.Describe("build", args...), result)
	}
	return nil
}

func (f *testFile) command(binary string, args []string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = f.root, slices.Concat(os.Environ(), []string{"GOOS=linux", "GOARCH=amd64"}, f.env)
	return cmd
}

func (f *testFile) generate(toolchain harness.Toolchain, binary string, sources []string, output string) error {
	if err := f.build(toolchain, f.root, binary, sources...); err != nil {
		return err
	}
	result := harness.Run(f.command(binary, f.args), *limit)
	if !result.OK() {
		return fmt.Errorf("the generator: %v", result)
	}
	return errors.Join(os.Remove(binary), writeFile(output, result.Stdout))
}

var errHung = errors.New(harness.TimedOut)

func (f *testFile) check(binary string, args []string) error {
	want, _ := os.ReadFile(filepath.Join(f.root, strings.TrimSuffix(f.name, ".go")+".out"))
	result := harness.RunCombined(f.command(binary, args), *limit)
	switch got := strings.ReplaceAll(result.Stdout, "\r\n", "\n"); {
	case result.Status == harness.TimedOut:
		return fmt.Errorf("%w\n%s", errHung, got)
	case !result.OK() || got != string(want):
		return fmt.Errorf("%s\n%s--- output\n%s", result.Status, harness.FirstDifference("output", got, string(want)), got)
	}
	return nil
}

var (
	relativeImport = regexp.MustCompile(`"\./([\w./]+)"`)
	bodylessFunc   = regexp.MustCompile(`(?m)^func [^{\n]*$`)
)

// buildDirectory turns a rundir test into a module. Its files are grouped by package, each package is imported
// by the name of its first file, and the last is the program.
func (f *testFile) buildDirectory(toolchain harness.Toolchain, dir, binary, goMod string) error {
	files, _ := filepath.Glob(filepath.Join(f.root, strings.TrimSuffix(f.name, ".go")+".dir", "*.go"))
	module := map[string]string{"go.mod": goMod}
	folders, last := map[string]string{}, ""
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		header, err := parser.ParseFile(token.NewFileSet(), file, source, parser.PackageClauseOnly)
		if err != nil {
			return err
		}
		pkg, base := header.Name.Name, filepath.Base(file)
		if folders[pkg] == "" || f.singleFiles {
			last = strings.TrimSuffix(base, ".go")
			folders[pkg] = last
		}
		base = strings.Replace(base, "_test.go", "-test.go", 1) // or the go command would pass it over
		module[folders[pkg]+"/"+base] = relativeImport.ReplaceAllString(string(source), `"test/$1"`)
		if bodylessFunc.Match(source) {
			module[folders[pkg]+"/empty.s"] = "" // makes the compiler allow it
		}
	}
	if err := writeFiles(dir, module); err != nil {
		return err
	}
	compile, link, _ := strings.Cut(strings.Join(f.flags, " "), "-ldflags")
	return f.build(toolchain, dir, binary, "-gcflags=test/...="+compile, "-ldflags="+link, "./"+cmp.Or(folders["main"], last))
}
