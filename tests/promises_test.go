// Behaviour that cannot be compared line by line, mostly because stock Go does not promise it.

package tests

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mote/mote/internal/ptrace"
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
		expect(t, run(program(t, "system", "setns", fmt.Sprint(owner.Process.Pid), "locked")), harness.Success, "")
	})
}

func TestLockedThreadKeepsItsStateToItself(t *testing.T) {
	for _, inside := range []string{"nothing", "goroutine", "command", "signal", "deadline", "finalizer"} {
		for _, earlierLocks := range []int{0, 1, 40} {
			t.Run(fmt.Sprint(inside, "/", earlierLocks), func(t *testing.T) {
				t.Parallel()
				cmd := program(t, "system", "visit-a-namespace", strings.Repeat("x", earlierLocks), inside)
				expect(t, run(isolate(t, cmd, syscall.CLONE_NEWNET)), harness.Success, "")
			})
		}
	}
	many := strings.Repeat("LU", 40)
	for _, steps := range []string{"Lug", "Lpg", "Lbg", "Lupg", "LpUgLg", "pLg", "pgLg", "Lng", "nLg", "LuUng", many + "nLg", many + "uLg", "gpg"} {
		t.Run(strings.ReplaceAll(steps, many, "many-"), func(t *testing.T) {
			t.Parallel()
			expect(t, run(isolate(t, program(t, "system", "unshare-in-steps", steps), 0)), harness.Success, "ok\n")
		})
	}
}

func TestLockWithoutThreadsIsRefused(t *testing.T) {
	expectFatal(t, run(confined(t, "new-pid", program(t, "system", "unshare-in-steps", "Lg"))), "cannot create a thread")
}

func TestAllThreadsSyscallWithAFullSignalQueue(t *testing.T) {
	expect(t, run(program(t, "system", "all-threads-with-a-full-signal-queue")), harness.Success, "ok\n")
}

func TestOwnSystemCallsSeeNoShortCut(t *testing.T) {
	if got := run(program(t, "ownsyscall")); !got.OK() || got.Stderr != "0\n" {
		t.Errorf("want an empty signal mask, got %v", got)
	}
}

func TestGOMAXPROCSFollowsTheAffinity(t *testing.T) {
	t.Parallel()
	expect(t, run(program(t, "system", "follow-the-affinity")), harness.Success, fmt.Sprintln(runtime.NumCPU()))
}

func TestMemoryLevelsOff(t *testing.T) {
	for _, args := range []string{
		"stay-within-the-limit fragments", "stay-within-the-limit gaps",
		"stay-within-the-limit stacks-after-garbage", "stay-within-the-limit garbage-after-stacks",
		"exceed-the-limit", "finalized-objects-set-no-pace", "bursts-leave-nothing", "ended-threads-leave-nothing",
	} {
		for _, procs := range []string{"1", "64"} {
			t.Run(args+" procs="+procs, func(t *testing.T) {
				t.Parallel()
				cmd := program(t, "memory", strings.Fields(args)...)
				cmd.Env = append(cmd.Env, "GOMAXPROCS="+procs)
				expect(t, run(cmd), harness.Success, "")
			})
		}
	}
}

func TestQuietProgramClosesLostFiles(t *testing.T) {
	for _, how := range []string{"reading", "polling", "computing", "sleeping", "raw-sleeping"} {
		for _, args := range [][]string{{how}, {how, "threaded"}} {
			t.Run(strings.Join(args, " "), func(t *testing.T) {
				t.Parallel()
				expect(t, run(program(t, "quiet", args...)), harness.Success, "")
			})
		}
	}
}

func TestRandomKeyLeavesTheAuxiliaryVector(t *testing.T) {
	if err := harness.CanTrace(); err != nil {
		t.Skip(err)
	}
	const atRandom = 25
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	must(t, err)
	defer output.Close()
	subject := program(t, "system").Path
	var key uint64
	must(t, ptrace.Run(subject, []string{subject, "print-random-bytes"}, [3]*os.File{output, output, output}, func(p *ptrace.Process, stop ptrace.Stop) error {
		vector, err := os.ReadFile(fmt.Sprint("/proc/", p.Pid, "/auxv"))
		for entry := range slices.Chunk(vector, 16) {
			if binary.LittleEndian.Uint64(entry) == atRandom {
				key = binary.LittleEndian.Uint64(p.Read(binary.LittleEndian.Uint64(entry[8:]), 8))
			}
		}
		for err == nil && stop.Kind != ptrace.Exit {
			stop, err = p.Next()
		}
		return err
	}))
	text, err := os.ReadFile(output.Name())
	must(t, err)
	if seen, err := strconv.ParseUint(strings.TrimSpace(string(text)), 16, 64); err != nil || key == 0 || seen == key || seen == 0 {
		t.Errorf("the kernel gave %x, and the program saw %s", key, text)
	}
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
	for _, name := range []string{"grow-then-idle", "grow-at-once-then-sleep", "grow-at-once-then-read"} {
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

func TestIdleCollection(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"quiet-with-collector-off", "quiet-forces-nothing", "quiet-server-is-not-paused"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, run(program(t, "memory", name)), harness.Success, "")
		})
	}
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
	expectFatal(t, run(program(t, "sched", "concurrent-map-writes")), "concurrent map writes")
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

func TestGarbageNeverExhaustsMemory(t *testing.T) {
	expect(t, run(program(t, "memory", "garbage-at-the-limit")), harness.Success, "")
}
