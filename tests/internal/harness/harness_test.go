package harness

import (
	"os/exec"
	"strings"
	"testing"
	"time"
)

const crash = `panic: boom
[signal SIGSEGV: segmentation violation code=0x1 addr=0x8 pc=0x4a1b2c]

goroutine 7 gp=0xc000002380 m=0 mp=0x5a0000 [running]:
panic({0x4b0000?, 0x4e0000?})
	/go/src/runtime/panic.go:860 +0x13a
runtime.sigpanic()
	/go/src/runtime/signal.go:9 +0x1
main.(*stack[...]).top(0xc000012345, {0x1, 0x2})
	/a dir/é.go:12 +0x1d fp=0xc0000 sp=0xc0000 pc=0x400000
created by main.main in goroutine 1
	/a dir/é.go:30 +0x25

goroutine 2 [GC worker (idle)]:
runtime.gopark(...)
	/go/src/runtime/proc.go:1

goroutine 1 [chan receive]:
main.main()
	/a dir/é.go:31 +0x9
`

func TestNormalise(t *testing.T) {
	const want = `panic: boom
[signal SIGSEGV: segmentation violation code=0x1 addr=0x8 pc=0x?]
goroutine [chan receive]:
main.main /a dir/é.go:31
goroutine [running]:
panic
main.(*stack[...]).top /a dir/é.go:12
created by main.main /a dir/é.go:30
`
	if got := Normalise(crash); got != want {
		t.Errorf("got:\n%s", got)
	}
	if plain := "no traceback\n\n"; Normalise(plain) != plain {
		t.Errorf("changed %q to %q", plain, Normalise(plain))
	}
}

func TestFirstDifference(t *testing.T) {
	for _, c := range [][3]string{{"a\nb\n", "a\nc\n", "line 2"}, {"a\n", "a\nb", "line 2"}, {"a", "a\n", "line 1"}, {"", "\n", "line 1"}} {
		if got := FirstDifference("text", c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%q and %q: %q", c[0], c[1], got)
		}
	}
}

func TestRun(t *testing.T) {
	for script, want := range map[string]string{"exit 0": Success, "exit 3": "exit status 3", "kill $$": "signal: terminated"} {
		if got := Run(exec.Command("sh", "-c", script), time.Minute); got.Status != want {
			t.Errorf("%s: %v", script, got)
		}
	}
	hung := exec.Command("sh", "-c", "ulimit -c 0; exec sleep 600")
	hung.Dir = t.TempDir()
	if got := Run(hung, 50*time.Millisecond); got.Status != TimedOut {
		t.Error(got)
	}
}
