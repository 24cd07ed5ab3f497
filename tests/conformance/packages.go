// Parts 2 and 3: the short tests of the standard library and of two modules.
//
// Some of those tests try to reach other hosts, so they run in a network namespace that has only loopback.
// A test that crashes the process must not hide the others, so those without a verdict are run again.

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/mote/mote/tests/internal/harness"
	"golang.org/x/sys/unix"
)

// corePackages lean on the runtime most, and their tests are steady on a busy machine.
var corePackages = strings.Fields(`
	bufio bytes context encoding/gob encoding/json errors fmt hash/maphash io iter log/slog maps math math/bits math/rand/v2
	os os/exec reflect slices sort strconv strings sync sync/atomic testing/synctest text/template time unique weak`)

var private = regexp.MustCompile(`^(runtime|vendor)(/|$)|(^|/)internal(/|$)`)

func stdJobs(stock harness.Toolchain) ([]job, error) {
	if *ci {
		return packageJobs(stock, "std/", corePackages...)
	}
	return packageJobs(stock, "std/", "std")
}

func moduleJobs(stock harness.Toolchain) ([]job, error) {
	return packageJobs(stock, "module/", "golang.org/x/sys/unix", "golang.org/x/arch/x86/x86asm")
}

func packageJobs(stock harness.Toolchain, prefix string, patterns ...string) (jobs []job, err error) {
	const format = `{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.Dir}}{{end}}`
	list, err := stock.Output(harness.Root(), "list", append([]string{"-f", format}, patterns...)...)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(list) {
		path, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		if p := (testPackage{prefix + path, path, dir}); selected(p.name) && !private.MatchString(path) {
			jobs = append(jobs, job{p.name, dir + "\n" + *only, p.run})
		}
	}
	if len(jobs) == 0 {
		return nil, nil
	}
	return jobs, harness.CanIsolate(syscall.CLONE_NEWNET)
}

type testPackage struct{ name, path, dir string }

var testName = regexp.MustCompile(`(?m)^(Test|Example|Fuzz)\S*$`)

func (p testPackage) run(toolchain harness.Toolchain) results {
	dir, err := harness.TempDir()
	if err != nil {
		return single(p.name, err)
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, filepath.Base(p.path)+".test")
	if _, err := toolchain.Output(harness.Root(), "test", "-c", "-vet=off", "-o", binary, p.path); err != nil {
		return single(p.name, err)
	}
	execute := func(args ...string) harness.Result { return p.execute(toolchain, binary, args) }

	listing := execute("-test.list=" + *only + "(?:)")
	if !listing.OK() {
		return single(p.name, fmt.Errorf("listing the tests: %v", listing))
	}
	all := results{p.name: {Passed: true}}
	for groups := [][]string{testName.FindAllString(listing.Stdout, -1)}; len(groups) > 0 && len(groups[0]) > 0; {
		tests := groups[0]
		result := execute("-test.short", "-test.v=test2json", "-test.paniconexit0", "-test.run=^("+strings.Join(tests, "|")+")$")
		groups = append(groups[1:], p.record(all, tests, result)...)
	}
	return all
}

// record notes the verdicts of one process, and returns the groups of tests to run again.
func (p testPackage) record(all results, tests []string, result harness.Result) (again [][]string) {
	states := testStates(result.Stdout)
	log := result.Status + "\n" + strings.NewReplacer("\x16", "", "\x0e", "", "\x0f", "").Replace(result.Stdout)
	var suspects, waiting []string
	blamed := false
	for _, test := range tests {
		switch state := states[test]; state {
		case "PASS", "SKIP", "FAIL":
			all[p.name+"."+test] = outcome{Passed: state == "PASS", Skipped: state == "SKIP", log: log}
			blamed = blamed || state == "FAIL"
		case "RUN", "CONT":
			suspects = append(suspects, test)
		default:
			waiting = append(waiting, test)
		}
	}
	if len(suspects) == 1 && !blamed {
		all[p.name+"."+suspects[0]] = outcome{log: log}
		suspects, blamed = nil, true
	}
	if !blamed && len(suspects) == 0 {
		if !result.OK() || len(waiting) > 0 {
			all[p.name] = outcome{log: log}
		}
		return nil
	}
	if !blamed {
		// Even if each passes alone, together they did not.
		all[p.name] = outcome{log: log}
	}
	again = slices.Collect(slices.Chunk(suspects, 1))
	if len(waiting) > 0 {
		again = append(again, waiting)
	}
	return again
}

var event = regexp.MustCompile(`\x16(?:===|---) (RUN|PAUSE|CONT|PASS|FAIL|SKIP):? +([^\s/]+)\s`)

// testStates returns the last event of each top-level test.
func testStates(output string) map[string]string {
	states := map[string]string{}
	for _, match := range event.FindAllStringSubmatch(output, -1) {
		states[match[2]] = match[1]
	}
	return states
}

// execute runs a test binary in its package's folder.
func (p testPackage) execute(toolchain harness.Toolchain, binary string, args []string) harness.Result {
	cmd := withLoopbackOnly(binary, args)
	cmd.Dir = p.dir
	cmd.Env = append(toolchain.Environ(), "PWD="+p.dir, "GOPROXY=off")
	return harness.RunCombined(cmd, 5**limit)
}

// withLoopbackOnly prepares a program to start in a network namespace of its own, by way of enterNamespace.
func withLoopbackOnly(binary string, args []string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", append([]string{insideNamespace, binary}, args...)...)
	return harness.Isolate(cmd, syscall.CLONE_NEWNET)
}

const insideNamespace = "inside-namespace"

// enterNamespace brings up loopback, which starts down, and becomes the test. It returns only if it fails.
func enterNamespace(argv []string) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		return fmt.Errorf("bringing up loopback: %w", err)
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}
