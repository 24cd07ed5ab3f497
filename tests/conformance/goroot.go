// Part 1: the programs in GOROOT/test whose first comment is "run", "rundir" or "runoutput".

package main

import (
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mote/mote/tests/internal/harness"
)

// A testFile is one test, with what its first comment asks for.
type testFile struct {
	root, name string // the suite's folder, and the file's path within it
	source     string
	recipe
}

type recipe struct {
	action      string
	flags       []string // for go build; in a rundir, for the compiler
	files, args []string // more sources, and the program's arguments
	env         []string
	singleFiles bool // each file of a rundir is a package
}

var (
	firstComment = regexp.MustCompile(`(?m)^// *([^\s].*)`)
	constraint   = regexp.MustCompile(`^(go:build|\+build) `)
	word         = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	drivesGo     = regexp.MustCompile(`(?s)"os/exec".*"go"[,)]`)
)

func parseRecipe(source string) (r recipe) {
	var words []string
	for _, comment := range firstComment.FindAllStringSubmatch(source, 3) {
		if words == nil && !constraint.MatchString(comment[1]) {
			words = word.FindAllString(comment[1], -1)
		}
	}
	next := func() (w string) {
		if len(words) > 0 {
			w, words = words[0], words[1:]
		}
		return strings.NewReplacer(`"`, "", "'", "").Replace(w)
	}
	for r.action = next(); len(words) > 0; {
		switch w := next(); {
		case w == "-goexperiment", w == "-godebug":
			r.env = append(r.env, strings.ToUpper(w[1:])+"="+next())
		case w == "-t": // a longer time limit
			next()
		case w == "-s":
			r.singleFiles = true
		case strings.HasPrefix(w, "-") && r.args == nil:
			r.flags = append(r.flags, w)
		case strings.HasSuffix(w, ".go") && r.args == nil:
			r.files = append(r.files, w)
		default:
			r.args = append(r.args, w)
		}
	}
	return r
}

func gorootJobs(stock harness.Toolchain) ([]job, error) {
	root, err := findTestDir(stock)
	if err != nil {
		return nil, err
	}
	context, err := buildContext(stock)
	if err != nil {
		return nil, err
	}
	files, err := findTests(root, context)
	if err != nil {
		return nil, err
	}
	goMod := "module test\ngo " + strings.TrimPrefix(context.ReleaseTags[len(context.ReleaseTags)-1], "go") + "\n"
	var jobs []job
	for group := range slices.Chunk(files, batchSize) {
		batch := &batch{files: group, goMod: goMod}
		for _, file := range group {
			name := "test/" + file.name
			jobs = append(jobs, job{name, file.source, func(t harness.Toolchain) results { return single(name, batch.run(t, file)) }})
		}
	}
	return jobs, nil
}

// findTestDir prefers the chosen toolchain's tests, and falls back on those of any go command on the PATH.
func findTestDir(stock harness.Toolchain) (string, error) {
	if *testDir != "" {
		return filepath.Abs(*testDir)
	}
	goroot, err := stock.GoEnv("GOROOT")
	if err != nil {
		return "", err
	}
	roots := []string{goroot}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if command, err := filepath.EvalSymlinks(filepath.Join(dir, "go")); err == nil {
			roots = append(roots, filepath.Dir(filepath.Dir(command)))
		}
	}
	for _, root := range roots {
		if _, err := os.Stat(filepath.Join(root, "test", "fixedbugs")); err == nil {
			return filepath.EvalSymlinks(filepath.Join(root, "test"))
		}
	}
	return "", fmt.Errorf("%s has no test folder; name one with -testdir", goroot)
}

// buildContext returns the build tags that the toolchain sets.
func buildContext(stock harness.Toolchain) (*build.Context, error) {
	out, err := stock.Output(harness.Root(), "list", "-f", `{{join context.ReleaseTags " "}};{{join context.ToolTags " "}}`, "unsafe")
	releases, tools, _ := strings.Cut(out, ";")
	return &build.Context{
		GOOS: "linux", GOARCH: "amd64", Compiler: "gc",
		ReleaseTags: strings.Fields(releases), ToolTags: strings.Fields(tools),
	}, err
}

func findTests(root string, context *build.Context) (files []*testFile, err error) {
	var foreign, drivers int
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && strings.HasSuffix(name, ".dir"):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || !selected("test/"+name):
			return nil
		}
		source, err := os.ReadFile(filepath.Join(root, name))
		file := &testFile{root, name, string(source), parseRecipe(string(source))}
		if !slices.Contains([]string{"run", "rundir", "runoutput"}, file.action) {
			return err
		}
		switch matches, _ := context.MatchFile(root, name); {
		case !matches:
			foreign++
		case drivesGo.Match(source):
			drivers++
		default:
			files = append(files, file)
		}
		return nil
	})
	if len(files)+foreign+drivers > 0 {
		fmt.Printf("%s: %d to run; left out are %d for other platforms or cgo, and %d that only drive the go command\n",
			root, len(files), foreign, drivers)
	}
	return files, err
}
