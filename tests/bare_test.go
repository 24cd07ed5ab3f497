// Bare environments: empty containers, initramfs images and sandboxes.

package tests

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/mote/mote/internal/launch"
	"github.com/mote/mote/tests/internal/harness"
)

// confined returns a command that runs inner, alone in its folder, after the steps of testdata/confine.
func confined(t *testing.T, steps string, inner *exec.Cmd) *exec.Cmd {
	t.Helper()
	cmd := command(t, build(t, harness.Stock, "./tests/testdata/confine"), append([]string{steps}, inner.Args[1:]...)...)
	must(t, os.Link(inner.Path, filepath.Join(cmd.Dir, "program")))
	if strings.Contains(steps, "chroot") || strings.Contains(steps, "new-pid") {
		isolate(t, cmd, syscall.CLONE_NEWNS)
	}
	return cmd
}

func TestBareEnvironments(t *testing.T) {
	for _, steps := range []string{"chroot", "small-stack", "blocked", "ignored", "no-vdso"} {
		t.Run(steps, func(t *testing.T) {
			expect(t, run(confined(t, steps, program(t, "system", "survey-with-signals"))), harness.Success, "ok\n")
		})
	}
	t.Run("new-pid", func(t *testing.T) { // where the kernel refuses new threads
		expect(t, run(confined(t, "new-pid", program(t, "system", "survey"))), harness.Success, "ok\n")
	})
	t.Run("null-arguments", func(t *testing.T) {
		// Since 5.18, Linux supplies one empty argument.
		if got := run(confined(t, "null-arguments", example(t, "args"))); got.Stdout != "" || !got.OK() {
			expect(t, got, harness.Success, "arg[0]: \n")
		}
	})
}

func TestSignalsEndPID1(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		cmd := isolate(t, program(t, "system", "wait"), syscall.CLONE_NEWPID)
		process, _ := start(t, cmd)
		must(t, cmd.Process.Signal(sig))
		expect(t, process.Wait(), fmt.Sprint("exit status ", 128+int(sig)), "")
	}
}

func TestClosedStandardDescriptors(t *testing.T) {
	for _, steps := range []string{"closed", "closed,chroot"} {
		t.Run(steps, func(t *testing.T) {
			cmd := confined(t, steps, program(t, "system", "print-beside-open-files"))
			expect(t, run(cmd), harness.Success, "")
			if log, err := os.ReadFile(filepath.Join(cmd.Dir, "log")); string(log) != "main ran" {
				t.Errorf("the program's own file holds %q (%v)", log, err)
			}
		})
	}
}

func TestOldProcessor(t *testing.T) {
	qemu, err := exec.LookPath("qemu-x86_64")
	if err != nil {
		t.Skip("needs qemu-user:", err)
	}
	for _, name := range []string{"memory-primitives", "hash-uses-every-byte", "map-changes-while-ranging", "strings", "fault-nil"} {
		native := program(t, "language", name)
		emulated := command(t, qemu, "-cpu", "qemu64", native.Path, name) // a model with neither AVX nor AES
		expect(t, run(emulated), harness.Success, run(native).Stdout)
	}
}

// A set-user-ID program runs with AT_SECURE. It must not show its stacks or registers to whoever started it.
func TestMissingProcessorLevelIsExplained(t *testing.T) {
	qemu, err := exec.LookPath("qemu-x86_64")
	if err != nil {
		t.Skip("needs qemu-user:", err)
	}
	for level, models := range map[string][2]string{"v2": {"qemu64", "Nehalem"}, "v3": {"Nehalem", "Haswell"}, "v4": {"Haswell"}} {
		hello := filepath.Join(t.TempDir(), "hello")
		cmd, err := harness.Mote.Command("build", "-o", hello, "./examples/hello")
		must(t, err)
		cmd.Env = append(cmd.Env, "GOAMD64="+level)
		expect(t, run(cmd), harness.Success, "")

		want := "This program can only be run on AMD64 processors with " + level + " microarchitecture support.\n"
		if got := run(command(t, qemu, "-cpu", models[0], hello)); got.Status != "exit status 1" || !strings.HasSuffix(got.Stderr, want) {
			t.Errorf("%s on %s: %v", level, models[0], got)
		}
		if models[1] != "" { // the emulator has no AVX-512
			expect(t, run(command(t, qemu, "-cpu", models[1], hello)), harness.Success, "")
		}
	}
}

func TestSetuidProgramKeepsItsSecrets(t *testing.T) {
	const nobody = 65534
	if os.Geteuid() != 0 {
		t.Skip("needs root, to give a file to another user")
	}
	privileged := func(toolchain harness.Toolchain) string {
		path := filepath.Join(t.TempDir(), "copy")
		must(t, exec.Command("cp", build(t, toolchain, crashes), path).Run())
		if err := os.Chown(path, nobody, nobody); err != nil {
			t.Skip("needs a second user:", err)
		}
		must(t, os.Chmod(path, 0o755|os.ModeSetuid))
		return path
	}
	stock, mote := privileged(harness.Mote.Reference()), privileged(harness.Mote)
	if !strings.Contains(run(command(t, stock, "settings")).Stderr, "GOTRACEBACK=none") {
		t.Skip("the setuid bit has no effect here")
	}
	for _, args := range []string{"settings", "nil", "panic system", "unlock system", "quit crash", "wild-address", "overflow"} {
		t.Run(args, func(t *testing.T) {
			compareCrashes(t, stock, mote, *limit, strings.Fields(args), "GODEBUG=fips140=on")
			compareCrashes(t, stock, mote, *limit, strings.Fields(args), "GOTRACEBACK=crash", "GOTRACEBACK=all", "LAST=1")
		})
	}
}

func TestHelloAsksLittleOfTheKernel(t *testing.T) {
	expect(t, run(confined(t, "no-open", example(t, "hello"))), harness.Success, "")

	hello, err := launch.New(example(t, "hello").Path)
	must(t, err)
	defer hello.Close()
	counts, err := hello.Trace()
	if errors.Is(err, launch.ErrNoTrace) {
		t.Skip(err)
	}
	must(t, err)
	if counts.Syscalls > 24 || counts.Threads != 1 {
		t.Errorf("%d system calls on %d threads", counts.Syscalls, counts.Threads)
	}
}

func TestShortageIsSurvivedOrExplained(t *testing.T) {
	check := func(t *testing.T, cmd *exec.Cmd, cause string) {
		got := run(cmd)
		explained := got.Status == "exit status 2" && regexp.MustCompile("fatal error: .*"+cause).MatchString(got.Stderr)
		if !explained {
			expect(t, got, harness.Success, "ok\n")
		}
	}
	t.Run("threads", func(t *testing.T) {
		check(t, confined(t, "no-threads", program(t, "system", "block-many-threads")), "thread")
	})
	t.Run("descriptors", func(t *testing.T) {
		check(t, program(t, "system", "survey-without-descriptors"), "(descriptor|open files)")
	})
}
