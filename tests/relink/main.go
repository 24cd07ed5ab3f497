// Relink times a build after an edit of the main package, with mote and with go build -ldflags='-s -w'.
//
//	go run ./tests/relink [flags]
//
// The two take turns, and the table gives medians. Memory is the peak of the largest process, which is the linker
// for all but the smallest programs. The edit is made to a copy of the package that only an overlay holds.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

var (
	runs    = flag.Int("runs", 11, "how many builds to time, for each program and toolchain")
	pattern = flag.String("run", "", "measure only the programs whose names match this `regexp`")
	release = flag.String("release", "", "the Go `release`, 1.26 or 1.27 (default: the running one)")
)

var programs = []struct{ module, pkg string }{
	{".", "./examples/args"},
	{".", "./examples/httpserver"},
	{"tests/testdata/tools", harness.Gojq},
	{"tests/testdata/ecosystem", "sigs.k8s.io/kustomize/kustomize/v5"},
	{"tests/testdata/ecosystem", "helm.sh/helm/v4/cmd/helm"},
}

func main() {
	flag.Parse()
	err := measureAll()
	harness.Cleanup()
	if err != nil {
		fmt.Fprintln(os.Stderr, "relink:", err)
		os.Exit(1)
	}
}

func measureAll() error {
	filter, err := regexp.Compile(*pattern)
	if err != nil {
		return err
	}
	mote := harness.Mote
	if mote.Release, err = harness.ParseRelease(*release); err != nil {
		return err
	}
	fmt.Println("| Program | Seconds: mote, stock, ratio | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
	for _, p := range programs {
		if !filter.MatchString(p.pkg) {
			continue
		}
		row, err := measure(mote, filepath.Join(harness.Root(), p.module), p.pkg)
		if err != nil {
			return err
		}
		fmt.Printf("| `%s` | %s |\n", p.pkg, row)
	}
	return nil
}

// A cost is seconds, CPU seconds and megabytes.
type cost [3]float64

func measure(mote harness.Toolchain, module, pkg string) (row string, err error) {
	e, err := newEditor(mote, module, pkg)
	if err != nil {
		return "", err
	}
	var costs [2][]cost
	for range *runs + 1 {
		for i, t := range []harness.Toolchain{mote, mote.Reference().With("-strip")} {
			c, err := e.rebuild(t)
			if err != nil {
				return "", err
			}
			costs[i] = append(costs[i], c)
		}
	}
	var cells []string
	for kind, format := range []string{"%.3f, %.3f, %.2f", "%.3f, %.3f, %.2f", "%.0f, %.0f, %.2f"} {
		ours, stock := median(costs[0][1:], kind), median(costs[1][1:], kind) // the first build may compile the imports
		cells = append(cells, fmt.Sprintf(format, ours, stock, ours/stock))
	}
	return strings.Join(cells, " | "), nil
}

func median(costs []cost, kind int) float64 {
	var values []float64
	for _, c := range costs {
		values = append(values, c[kind])
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// An editor builds a copy of a main package, with one more file that is different each time.
type editor struct{ module, scratch string }

const copyName = "relinked"

func newEditor(t harness.Toolchain, module, pkg string) (*editor, error) {
	scratch, err := harness.TempDir()
	if err != nil {
		return nil, err
	}
	list, err := t.Reference().Output(module, "list", "-f", "{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}", pkg)
	if err != nil {
		return nil, err
	}
	overlay := map[string]string{}
	for file := range strings.SplitSeq(list+filepath.Join(scratch, "edit.go"), "\n") {
		overlay[filepath.Join(module, copyName, filepath.Base(file))] = file
	}
	encoded, _ := json.Marshal(map[string]any{"Replace": overlay}) // strings cannot fail
	return &editor{module, scratch}, os.WriteFile(filepath.Join(scratch, "overlay.json"), encoded, 0o666)
}

func (e *editor) rebuild(t harness.Toolchain) (cost, error) {
	edit := fmt.Appendf(nil, "package main\n\nfunc init() { println(%d) }\n", time.Now().UnixNano())
	if err := os.WriteFile(filepath.Join(e.scratch, "edit.go"), edit, 0o666); err != nil {
		return cost{}, err
	}
	output := filepath.Join(e.scratch, fmt.Sprint("stock-", t.Stock))
	cmd, err := t.Command("build", "-overlay="+filepath.Join(e.scratch, "overlay.json"), "-buildvcs=false", "-o="+output, "./"+copyName)
	if err != nil {
		return cost{}, err
	}
	cmd.Dir = e.module
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", t.Describe("build"), err, out)
	}
	state := cmd.ProcessState
	return cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}, nil
}
