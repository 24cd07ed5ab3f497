package ptrace

import (
	"errors"
	"os"
	"reflect"
	"runtime"
	"sync"
	"testing"
)

const (
	subjectVariable = "PTRACE_TEST_SUBJECT"
	workers, calls  = 4, 50
)

//go:noinline
func landmark() {}

// TestMain makes the test binary its own subject.
func TestMain(m *testing.M) {
	if os.Getenv(subjectVariable) == "" {
		m.Run()
		return
	}
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			runtime.LockOSThread()
			for range calls {
				landmark()
			}
		})
	}
	running.Wait()
	os.Exit(7)
}

func TestNoThreadSlipsPastABreakpoint(t *testing.T) {
	t.Setenv(subjectVariable, "1")
	t.Setenv("GOMAXPROCS", "4")
	t.Setenv("GODEBUG", "asyncpreemptoff=1")
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	addr := uint64(reflect.ValueOf(landmark).Pointer())
	hits, steps, status := 0, 0, 0
	err = Run(self, []string{self}, [3]*os.File{os.Stdin, os.Stdout, os.Stderr}, func(p *Process, stop Stop) error {
		err := p.Break(addr)
		for ; err == nil && stop.Kind != Exit; stop, err = p.Next() {
			switch {
			case stop.Kind == Breakpoint && stop.Regs.Rip == addr:
				hits++
				p.SetStepping(hits%2 == 0)
			case stop.Kind == Stepped && hits > 0 && stop.Regs.Rip != addr:
				steps++
				p.SetStepping(false)
			}
		}
		status = stop.Status.ExitStatus()
		return err
	})
	if errors.Is(err, ErrUnavailable) {
		t.Skip(err)
	}
	if err != nil || hits != workers*calls || steps != hits/2 || status != 7 {
		t.Errorf("%d hits of %d, %d steps, exit status %d, error %v", hits, workers*calls, steps, status, err)
	}
}
