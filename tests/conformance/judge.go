// Holding mote's results against stock Go's and against the list of exceptions.

package main

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

//go:embed exceptions.txt
var exceptionList string

// parseExceptions returns the reasons, by test name, that hold for a Go version.
func parseExceptions(list, version string) (map[string]string, error) {
	reasons := map[string]string{}
	for line := range strings.Lines(list) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		if len(words) == 1 {
			return nil, fmt.Errorf("exceptions.txt: %s has no reason", words[0])
		}
		if name, release, _ := strings.Cut(words[0], "@"); strings.HasPrefix(version, release) {
			reasons[name] = strings.Join(words[1:], " ")
		}
	}
	return reasons, nil
}

type judge struct {
	toolchain  harness.Toolchain
	version    string
	exceptions map[string]string
	cacheDir   string
}

func newJudge(toolchain harness.Toolchain) (*judge, error) {
	version, err := toolchain.GoEnv("GOVERSION")
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	if *logDir == "" {
		if *logDir, err = os.MkdirTemp("", "mote-conformance-"); err != nil {
			return nil, err
		}
	}
	exceptions, err := parseExceptions(exceptionList, version)
	return &judge{toolchain, version, exceptions, filepath.Join(cache, "mote-conformance", version)}, err
}

// A verdict sorts the names of tests.
type verdict struct {
	passed   []string
	excused  []string // failed, and listed
	failed   []string
	outdated []string // passed, though listed
	notStock []string // stock Go does not pass them either
}

func (j *judge) run(job job) verdict {
	mote := job.run(j.toolchain)
	stock := j.reference(job, *counts || !mote.clean())
	v := compare(job.name, mote, stock, j.exceptions)
	for _, name := range slices.Concat(v.failed, v.excused, v.notStock) {
		log := cmp.Or(mote[name].log, mote[job.name].log, "it did not run")
		if err := writeFile(logPath(name), log); err != nil {
			fmt.Println("cannot save the output:", err)
		}
	}
	return v
}

func logPath(name string) string { return filepath.Join(*logDir, name+".log") }

// reference returns stock's results from the cache. If they are not there, it makes them only if needed.
func (j *judge) reference(job job, needed bool) (stock results) {
	path := filepath.Join(j.cacheDir, fmt.Sprintf("%.12x.json", sha256.Sum256([]byte(job.name+"\n"+job.version))))
	if stock = readCache(path); stock == nil && needed {
		stock = job.run(j.toolchain.Reference())
		text, _ := json.Marshal(stock)
		writeFile(path, string(text)) // a lost entry costs only time
	}
	return stock
}

func readCache(path string) (stock results) {
	text, _ := os.ReadFile(path)
	info, err := os.Stat(path)
	if err != nil || json.Unmarshal(text, &stock) != nil {
		return nil
	}
	// A failure may have been bad luck, and remembering it would hide a test for good.
	if !stock.clean() && time.Since(info.ModTime()) > 24*time.Hour {
		return nil
	}
	return stock
}

// compare judges one job. Without stock's results, it takes stock to do as mote did.
func compare(job string, mote, stock results, exceptions map[string]string) (v verdict) {
	if stock == nil {
		stock = mote
	}
	for _, name := range slices.Sorted(maps.Keys(stock)) {
		_, listed := exceptions[name]
		_, jobListed := exceptions[job]
		switch {
		case stock[name].Skipped:
		case !stock[name].Passed:
			v.notStock = append(v.notStock, name)
		case mote[name].Passed && listed:
			v.outdated = append(v.outdated, name)
		case mote[name].Passed:
			// A package's own entry says only that it builds and exits well. It is not one of its tests.
			if name != job || len(stock) == 1 {
				v.passed = append(v.passed, name)
			}
		case listed || jobListed && len(mote) == 1:
			v.excused = append(v.excused, name)
		default:
			v.failed = append(v.failed, name)
		}
	}
	return v
}

// A tally adds up the verdicts of one part, and shows progress.
type tally struct {
	part    part
	jobs    int
	started time.Time

	mu sync.Mutex
	verdict
	done  int
	shown time.Time
}

func (t *tally) add(job string, v verdict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.passed = append(t.passed, v.passed...)
	t.excused = append(t.excused, v.excused...)
	t.failed = append(t.failed, v.failed...)
	t.outdated = append(t.outdated, v.outdated...)
	t.notStock = append(t.notStock, v.notStock...)
	t.done++
	const most = 10
	for _, name := range v.failed[:min(len(v.failed), most)] {
		fmt.Printf("FAIL %s\n", logPath(name))
	}
	if len(v.failed) > most {
		fmt.Printf("FAIL and %d more in %s\n", len(v.failed)-most, job)
	}
	if time.Since(t.shown) > 5*time.Second || t.done == t.jobs {
		t.shown = time.Now()
		fmt.Printf("%s: %d of %d after %v, %d passed, %d failed (%s)\n",
			t.part.title, t.done, t.jobs, time.Since(t.started).Round(time.Second), len(t.passed), len(t.failed), job)
	}
}

func report(tallies []*tally, version string) error {
	if len(tallies) == 0 {
		return errors.New("nothing matches -run")
	}
	var problems []error
	fmt.Println()
	for _, t := range tallies {
		passed := len(t.passed) + len(t.outdated)
		total := passed + len(t.excused) + len(t.failed)
		rate := float64(passed) / float64(max(total, 1))
		fmt.Printf("%s on %s: %d of %d pass (%.2f%%), %d listed exceptions, %d new failures\n",
			t.part.title, version, passed, total, 100*rate, len(t.excused), len(t.failed))
		if len(t.notStock) > 0 {
			slices.Sort(t.notStock)
			fmt.Println("  not counted, as they fail on stock Go too:", strings.Join(t.notStock, " "))
		}
		for _, name := range t.outdated {
			problems = append(problems, fmt.Errorf("%s passes: take it out of exceptions.txt", name))
		}
		if len(t.failed) > 0 {
			problems = append(problems, fmt.Errorf("%s: %d new failures, whose output is in %s", t.part.title, len(t.failed), *logDir))
		}
		if whole := *pattern == "" && *only == "" && !*ci; whole && rate < t.part.rate {
			problems = append(problems, fmt.Errorf("%s: fewer than %v%% pass", t.part.title, 100*t.part.rate))
		}
	}
	os.Remove(*logDir) // only if it is empty
	return errors.Join(problems...)
}
