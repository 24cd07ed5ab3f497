// Profiles and coverage, as Go's tools read them, and the features that mote refuses.

package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func mustMatch(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no match for %s in\n%.3000s", pattern, text)
		}
	}
}

func TestProfilesOpenInPprof(t *testing.T) {
	t.Parallel()
	cmd := program(t, "observe", "write-profiles")
	expect(t, run(cmd), harness.Success, "")
	for profile, patterns := range map[string][]string{
		"cpu": {
			`phase:\s+sums\s+\S+\s+main.inlinedStep \(inline\)\s+main.arithmetic\s+main.burn\s`,
			`time.Now\s+main.readClock\s+main.burn\s`, // mostly in the vDSO
			`runtime.GC( \(inline\))?\s+main.burn\s`,  // on the system stack
		},
		"heap":         {`Type: inuse_space`, `64kB\s+main.newLarge\s`},
		"allocs":       {`Type: alloc_space`, `64kB\s+main.newLarge\s`},
		"block":        {`s\s+runtime.chanrecv1\s+main.waitInEveryWay`},
		"mutex":        {`s\s+sync.\(\*RWMutex\).Unlock\s+main.waitInEveryWay`},
		"goroutine":    {`job:\s+wait\s+1\s+(runtime.\w+\s+)+main.parked\s`},
		"threadcreate": {`Type: threadcreate`},
	} {
		t.Run(profile, func(t *testing.T) {
			traces, err := harness.Stock.Output(cmd.Dir, "tool", "pprof", "-traces", cmd.Path, profile)
			must(t, err)
			mustMatch(t, traces, patterns...)
		})
	}
}

func TestCoverage(t *testing.T) {
	t.Parallel()
	dir := module(t, map[string]string{
		"main.go":      "package main\n\nimport \"os\"\n\nfunc main() { os.Exit(sign(3)) }\n\nfunc sign(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n",
		"main_test.go": "package main\n\nimport \"testing\"\n\nfunc TestSign(t *testing.T) { sign(3) }\n",
	})
	toolchain := harness.Toolchain{Stock: *onStock}.With("-cover")
	t.Run("test", func(t *testing.T) {
		output, err := toolchain.Output(dir, "test", "-coverprofile=counts", ".")
		must(t, err)
		counts, err := os.ReadFile(filepath.Join(dir, "counts"))
		must(t, err)
		mustMatch(t, output+string(counts), `coverage: 50.0% of statements`, `main.go:11\.\S+ 1 1\n`)
	})
	t.Run("build", func(t *testing.T) {
		binary, err := toolchain.BuildIn(dir, "sample")
		must(t, err)
		cmd := command(t, binary)
		cmd.Env = append(cmd.Env, "GOCOVERDIR=.")
		expect(t, run(cmd), "exit status 1", "")
		output, err := harness.Stock.Output(cmd.Dir, "tool", "covdata", "percent", "-i=.")
		must(t, err)
		mustMatch(t, output, `coverage: 75.0% of statements`)
	})
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	const noTracer = "execution tracing is not supported by the mote runtime\n"
	expect(t, run(program(t, "observe", "refusals")), harness.Success, noTracer+"false\n"+noTracer)

	if _, err := harness.Mote.Output(harness.Root(), "test", "-trace", "out", "strings"); err == nil || !strings.Contains(err.Error(), "execution tracer") {
		t.Errorf("mote test -trace gives %v", err)
	}
	for want, source := range map[string]string{
		"WriteHeapDump, which mote does not support": `import "runtime/debug"; func main() { debug.WriteHeapDump(1) }`,
		"invalid reference to runtime.execute":       "import _ \"unsafe\"\n//go:linkname run runtime.execute\nfunc run()\nfunc main() { run() }",
	} {
		_, err := harness.Mote.BuildIn(module(t, map[string]string{"main.go": "package main\n" + source}), "sample")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("building %s gives %v, want %q", source, err, want)
		}
	}
}

func TestHeapDumpAsValue(t *testing.T) {
	t.Parallel()
	const source = `package main; import "runtime/debug"; var list = []func(uintptr){debug.WriteHeapDump}; func main() { list[0](1) }`
	binary, err := harness.Mote.BuildIn(module(t, map[string]string{"main.go": source}), "sample")
	must(t, err)
	mustMatch(t, run(command(t, binary)).Stderr, `^panic: debug.WriteHeapDump is not supported by the mote runtime`)
}
