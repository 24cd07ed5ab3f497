// Orders of events that are too rare to wait for, staged under ptrace.

package tests

import (
	"cmp"
	"encoding/binary"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mote/mote/internal/debuginfo"
	"github.com/mote/mote/internal/ptrace"
	"github.com/mote/mote/tests/internal/harness"
)

// A request to preempt makes a stack check fail. If the signal that follows arrives just then and answers the
// request, the function still goes on to ask for more stack, which it does not need.
func TestPreemptionGrowsNoStack(t *testing.T) {
	needPtrace(t)
	if *onStock {
		t.Skip("it reads mote's runtime")
	}
	path := build(t, harness.Mote.With("-debug"), "./tests/testdata/preempt")
	program, err := debuginfo.Open(path)
	must(t, err)
	guard, _, err := program.Field("g.stackguard0")
	must(t, err)
	request, err := program.Constant("stackPreempt")
	must(t, err)
	check, answer, grow := program.Address("main.checksStack"), program.Address("runtime.asyncPreempt"), program.Address("runtime.newstack")

	t.Setenv("GODEBUG", "asyncpreemptoff=1") // so that ours is the only signal
	var steps, status int
	answered, asked := false, false
	must(t, ptrace.Run(path, []string{path}, [3]*os.File{os.Stdin, os.Stdout, os.Stderr}, func(p *ptrace.Process, stop ptrace.Stop) error {
		err := p.Break(check)
		for ; err == nil && stop.Kind != ptrace.Exit; stop, err = p.Next() {
			switch pc := stop.Regs.Rip; {
			case stop.Kind == ptrace.Breakpoint && pc == check:
				p.Clear(check)
				_, err := unix.PtracePokeData(stop.Thread, uintptr(stop.Regs.R14+guard), binary.LittleEndian.AppendUint64(nil, request))
				if err := cmp.Or(err, p.Break(answer), p.Break(grow)); err != nil {
					return err
				}
				steps = 2 // the comparison, and the jump that it takes
				p.SetStepping(true)
			case stop.Kind == ptrace.Stepped && steps > 0:
				if steps--; steps == 0 {
					p.SetStepping(false)
					if err := unix.Tgkill(p.Pid, stop.Thread, unix.SIGURG); err != nil {
						return err
					}
				}
			case stop.Kind == ptrace.Breakpoint:
				answered, asked = answered || pc == answer, asked || pc == grow
			}
		}
		status = stop.Status.ExitStatus()
		return err
	}))
	if !answered || !asked || status != 0 {
		t.Errorf("the signal answered: %v; the function asked for more stack: %v; exit status %d", answered, asked, status)
	}
}
