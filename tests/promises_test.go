// Behaviour that cannot be compared line by line, mostly because stock Go does not promise it.

package tests

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

func TestRunsInSixteenMegabytesOfAddressSpace(t *testing.T) {
	args := example(t, "args").Path
	got := run(command(t, "sh", "-c", `ulimit -v 16384 && exec "$0" x`, args))
	expect(t, got, harness.Success, "arg[0]: "+args+"\narg[1]: x\n")
}

func TestOneThread(t *testing.T) {
	t.Run("count", func(t *testing.T) { expect(t, run(program(t, "system", "one-thread")), harness.Success, "") })
	t.Run("unshare", func(t *testing.T) {
		needUserNamespaces(t)
		expect(t, run(program(t, "system", "unshare-user")), harness.Success, "")
	})
	t.Run("setns", func(t *testing.T) {
		owner := isolate(t, command(t, "sh", "-c", "echo ready; read line"), syscall.CLONE_NEWNS)
		start(t, owner)
		expect(t, run(program(t, "system", "setns", fmt.Sprint(owner.Process.Pid))), harness.Success, "")
	})
}

// wakeUps counts the times that a process's threads have left the processor.
func wakeUps(t *testing.T, pid int) (count int) {
	threads, err := os.ReadDir(fmt.Sprint("/proc/", pid, "/task"))
	must(t, err)
	for _, thread := range threads {
		count += harness.Status(thread.Name(), "voluntary_ctxt_switches") + harness.Status(thread.Name(), "nonvoluntary_ctxt_switches")
	}
	return count
}

func TestIdleProgramNeverWakes(t *testing.T) {
	t.Parallel()
	const quiet = 3 * time.Second
	cmd := program(t, "system", "idle")
	start(t, cmd)
	last, since := 0, time.Now()
	waitFor(t, "the program sleeps undisturbed for "+quiet.String(), func() bool {
		if now := wakeUps(t, cmd.Process.Pid); now != last {
			last, since = now, time.Now()
		}
		return time.Since(since) > quiet
	})
	if harness.Status(cmd.Process.Pid, "VmRSS") == 0 {
		t.Error("the program is quiet because it has ended")
	}
}

func TestMemoryGoesBack(t *testing.T) {
	t.Parallel()
	t.Run("at the following collections", func(t *testing.T) {
		expect(t, run(program(t, "memory", "memory-goes-back")), harness.Success, "")
	})
	for _, name := range []string{"grow-then-idle", "grow-at-once-then-sleep"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := program(t, "memory", name)
			start(t, cmd)
			waitFor(t, "less than 64 MB is resident", func() bool { return harness.Status(cmd.Process.Pid, "VmRSS") < 64<<10 })
			if harness.Status(cmd.Process.Pid, "VmRSS") == 0 {
				t.Error("the program has ended")
			}
		})
	}
}

func TestIdleProgramObeysCollectionOff(t *testing.T) {
	t.Parallel()
	expect(t, run(program(t, "memory", "grow-then-turn-collection-off")), harness.Success, "")
}

func expectFatal(t *testing.T, got harness.Result, message string) {
	t.Helper()
	expect(t, got, "exit status 2", "")
	if !strings.Contains(got.Stderr, "fatal error: "+message+"\n") {
		t.Errorf("want the message %q, got %.1000v", message, got)
	}
}

func TestOutOfMemory(t *testing.T) {
	expectFatal(t, run(program(t, "memory", "exhaust-memory")), "out of memory")
}

func TestConcurrentMapWritesAreFatal(t *testing.T) {
	cmd := program(t, "sched", "concurrent-map-writes")
	cmd.Env = append(cmd.Env, "GOMAXPROCS=2")
	expectFatal(t, run(cmd), "concurrent map writes")
}

func TestGCTracePrintsOneLinePerCycle(t *testing.T) {
	cmd := program(t, "memory", "count-collections")
	cmd.Env = append(cmd.Env, "GODEBUG=gctrace=1")
	got := run(cmd)
	expect(t, got, harness.Success, "3\n")
	if !regexp.MustCompile(`^gc 1 .*\ngc 2 .*\ngc 3 .*\n$`).MatchString(got.Stderr) {
		t.Errorf("the trace is %q", got.Stderr)
	}
}

func TestSeedsDifferBetweenRuns(t *testing.T) {
	first, second := run(program(t, "language", "print-seeds")), run(program(t, "language", "print-seeds"))
	if !first.OK() || !second.OK() {
		t.Fatal(first, second)
	}
	for line := range strings.Lines(first.Stdout) {
		if strings.Contains(second.Stdout, line) {
			t.Errorf("both runs printed %s", line)
		}
	}
}

func TestPreemptionSignalNeverReachesNotify(t *testing.T) {
	want := fmt.Sprintln(syscall.SIGUSR1) + fmt.Sprintln(syscall.SIGURG)
	expect(t, run(program(t, "system", "preemption-is-invisible")), harness.Success, want)
}
