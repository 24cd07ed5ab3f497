// Crash reports, which other programs parse, must have stock Go's layout at every level of GOTRACEBACK.

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mote/mote/internal/ptrace"
	"github.com/mote/mote/tests/internal/harness"
)

const crashes = "./tests/testdata/crashes"

func TestCrashReports(t *testing.T) {
	levels := []struct{ environment, program string }{
		{"none", ""}, {"single", ""}, {"all", ""}, {"system", ""}, {"crash", ""}, {"0", "single"}, {"1", ""}, {"3", ""},
		{"nonsense", ""}, {"none", "system"}, {"all", "none"},
	}
	for _, release := range []string{harness.Go126, harness.Go127} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			toolchain := harness.Toolchain{Release: release}
			stock, mote := build(t, toolchain.Reference(), crashes), build(t, toolchain, crashes)
			for _, c := range listCases(t, stock) {
				for _, level := range levels {
					t.Run(c.Name+"/"+level.environment+"+"+level.program, func(t *testing.T) {
						args := strings.Fields(c.Name + " " + level.program)
						compareCrashes(t, stock, mote, *limit, args, "GOTRACEBACK="+level.environment, "GODEBUG=tracebacklabels=1")
					})
				}
			}
		})
	}
}

func TestCrashReportsMinutesWaited(t *testing.T) {
	if !*full {
		t.Skip("each side sleeps for a minute; use -full")
	}
	t.Parallel()
	stock, mote := build(t, harness.Mote.Reference(), crashes), build(t, harness.Mote, crashes)
	compareCrashes(t, stock, mote, *limit+time.Minute, []string{"long-wait", "all"})
}

// A tracer cuts each write to three bytes, or makes it write nothing and fail with EINTR, in turn.
func TestCrashReportSurvivesShortWrites(t *testing.T) {
	needPtrace(t)
	binary, dir := build(t, harness.Mote, crashes), t.TempDir()
	var files [3]*os.File
	for fd := range files {
		file, err := os.Create(filepath.Join(dir, fmt.Sprint(fd)))
		must(t, err)
		defer file.Close()
		files[fd] = file
	}
	writes := 0
	must(t, ptrace.Run(binary, []string{binary, "nil"}, files, func(p *ptrace.Process, stop ptrace.Stop) (err error) {
		for ; err == nil && stop.Kind != ptrace.Exit; stop, err = p.Next() {
			switch regs := &stop.Regs; {
			case regs.Orig_rax != unix.SYS_WRITE:
				continue
			case stop.Kind == ptrace.EnterSyscall:
				writes++
				regs.Rdx = min(regs.Rdx, uint64(3*(writes%2)))
			case stop.Kind == ptrace.LeaveSyscall && regs.Rax == 0:
				regs.Rax -= uint64(unix.EINTR)
			}
			if err := unix.PtraceSetRegs(stop.Thread, &stop.Regs); err != nil {
				return err
			}
		}
		return err
	}))
	want := run(command(t, binary, "nil")).Stderr
	if writes < len(want) {
		t.Errorf("only %d writes for two copies of %d bytes", writes, len(want))
	}
	for _, file := range files[1:] {
		got, err := os.ReadFile(file.Name())
		must(t, err)
		if problem := harness.FirstDifference("the report", layout(string(got)), layout(want)); problem != "" {
			t.Error(problem)
		}
	}
}

func compareCrashes(t *testing.T, stock, mote string, limit time.Duration, args []string, env ...string) {
	crash := func(binary string) harness.Result {
		cmd := command(t, binary, args...)
		cmd.Env = append(cmd.Env, env...)
		result := harness.Run(cmd, limit)
		result.Stdout, result.Stderr = layout(result.Stdout), layout(result.Stderr)
		return result
	}
	got, want := crash(mote), crash(stock)
	if want.OK() || want.Stderr == "" {
		t.Fatalf("the case itself is wrong, for on stock Go it gives %.1500v", want)
	}
	if problems := differences(got, want, strings.Clone); problems != "" {
		t.Errorf("%smote's stderr:\n%.4000s", problems, got.Stderr)
	}
}

var (
	// Stock Go adds a remark on an overflow, and at the level crash a report from each further thread.
	stockExtras = regexp.MustCompile(`runtime: sp=.*\n|(?s)\n-----\n.*`)
	// Addresses, ids, counts, times, the contents of registers and the GOROOT.
	varying = regexp.MustCompile(`(0x)[1-9a-f][0-9a-f]*|(goroutine | m=|\.\.\.|FAIL: Test \()\d[\d.]*|(?m)^((?:r\w+|instruction bytes:) +)0x.*|/\S+/src/`)
	call    = regexp.MustCompile(`(?m)^(\S+?)(?:\([^()]*\))\n\t(\S+:\d+)(.*)\n`)
)

// layout keeps a report's own lines, and the goroutines and calls of package main. Of a running goroutine
// it also keeps the name of the innermost call, whoever's that is.
func layout(report string) string {
	var parts, others []string
	for part := range strings.SplitAfterSeq(varying.ReplaceAllString(stockExtras.ReplaceAllString(report, ""), "$1$2$3?"), "\n\n") {
		part = strings.TrimRight(part, "\n") + "\n"
		header, _, _ := strings.Cut(part, "\n")
		running := strings.Contains(header, "[running")
		keepNext := running
		part = call.ReplaceAllStringFunc(part, func(lines string) (kept string) {
			match := call.FindStringSubmatch(lines)
			if strings.HasPrefix(match[1], "main.") {
				kept = strings.Join(match[1:], " ") + "\n"
			} else if keepNext {
				kept = match[1] + "\n"
			}
			keepNext = false
			return kept
		})
		if running || !strings.HasPrefix(header, "goroutine ") {
			parts = append(parts, part)
		} else if strings.Contains(part, "\nmain.") {
			others = append(others, part)
		}
	}
	slices.Sort(others)
	return strings.TrimSpace(strings.Join(append(parts, others...), "\n"))
}
