package launch

// Counting under ptrace. Every thread of the program stops at each system
// call and once more as it exits, while its address space still exists.
// Child processes are not followed.

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/mote/mote/internal/ptrace"
)

// ErrNoTrace marks a failure that is the machine's, not the program's.
var ErrNoTrace = ptrace.ErrUnavailable

// Counts describe one traced run, from just after execve.
type Counts struct {
	Syscalls  int64
	Threads   int64 // all that ever ran
	PeakBytes int64 // resident
}

// Trace runs the program once, slowly, and counts what it does.
func (c *Command) Trace() (counts Counts, err error) {
	err = ptrace.Run(c.args[0], c.args, [3]*os.File{c.null, c.null, c.null}, func(p *ptrace.Process, _ ptrace.Stop) error {
		// Go raised our limit on descriptors, and gave the child the user's own.
		// Adopt that, so that spawn, which restores nothing, passes it on too.
		var limit unix.Rlimit
		if unix.Prlimit(p.Pid, unix.RLIMIT_NOFILE, nil, &limit) == nil {
			unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)
		}
		return counts.follow(p)
	})
	return counts, err
}

func (counts *Counts) follow(p *ptrace.Process) error {
	counts.Threads = 1
	for {
		stop, err := p.Next()
		if err != nil {
			return err
		}
		switch stop.Kind {
		case ptrace.EnterSyscall:
			counts.Syscalls++
		case ptrace.Clone:
			counts.Threads++
		case ptrace.ThreadExit:
			counts.PeakBytes = max(counts.PeakBytes, peakResident(stop.Thread))
		case ptrace.Exit:
			if err = failure(stop.Status); err == nil && counts.PeakBytes == 0 {
				err = fmt.Errorf("%w: it takes /proc", ErrNoTrace)
			}
			return err
		}
	}
}

// peakResident returns 0 if the figure cannot be read.
func peakResident(tid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", tid))
	_, line, _ := strings.Cut(string(status), "\nVmHWM:")
	var kilobytes int64
	fmt.Sscan(line, &kilobytes)
	return kilobytes << 10
}
