package launch

// Counting under ptrace. Every thread of the program stops at each system
// call and once more as it exits, while its address space still exists.
// Child processes are not followed.

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ErrNoTrace marks a failure that is the machine's, not the program's.
var ErrNoTrace = errors.New("cannot trace")

// Counts describe one traced run, from just after execve.
type Counts struct {
	Syscalls  int64
	Threads   int64 // all that ever ran
	PeakBytes int64 // resident
}

const (
	traceOptions = unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEEXEC |
		unix.PTRACE_O_TRACEEXIT | unix.PTRACE_O_EXITKILL
	syscallStop = syscall.SIGTRAP | 0x80 // as marked by PTRACE_O_TRACESYSGOOD
	ownTracees  = unix.WALL | unix.WNOTHREAD
)

// Trace runs the program once, slowly, and counts what it does.
func (c *Command) Trace() (counts Counts, err error) {
	// The tracer is a thread, not a process. It ends with the goroutine, and takes any tracee with it.
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		var pid int
		if pid, err = c.startTraced(); err != nil {
			err = fmt.Errorf("%w: %w", ErrNoTrace, err)
			return
		}
		err = counts.follow(pid)
	}()
	<-done
	return counts, err
}

// startTraced returns a process that is stopped before its first instruction.
func (c *Command) startTraced() (int, error) {
	null := c.null.Fd()
	pid, err := syscall.ForkExec(c.args[0], c.args, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{null, null, null},
		Sys:   &syscall.SysProcAttr{Ptrace: true},
	})
	if err != nil {
		return 0, err
	}
	if _, err := wait(pid, nil, unix.WALL, nil); err != nil {
		return 0, err
	}
	if err := unix.PtraceSetOptions(pid, traceOptions); err != nil {
		syscall.Kill(pid, syscall.SIGKILL)
		return 0, err
	}
	// Go raised our limit on descriptors, and ForkExec gave the child the user's
	// own. Adopt that, so that spawn, which restores nothing, passes it on too.
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_NOFILE, nil, &limit) == nil {
		unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)
	}
	return pid, nil
}

func (counts *Counts) follow(pid int) error {
	counts.Threads = 1
	// Resuming fails only for a thread that has just been killed, which wait then reports.
	unix.PtraceSyscall(pid, 0)
	for {
		var status syscall.WaitStatus
		tid, err := wait(-1, &status, ownTracees, nil)
		switch {
		case err != nil:
			return err
		case status.Stopped():
			unix.PtraceSyscall(tid, int(counts.observe(tid, status)))
		case tid == pid: // the first thread is reported last
			if err := failure(status); err != nil {
				return err
			}
			if counts.PeakBytes == 0 || counts.Syscalls == 0 {
				return fmt.Errorf("%w: it takes /proc and Linux 5.3 or later", ErrNoTrace)
			}
			return nil
		}
	}
}

// observe accounts for one stop and returns the signal to deliver, if any.
func (counts *Counts) observe(tid int, status syscall.WaitStatus) syscall.Signal {
	switch event := status.TrapCause(); {
	case status.StopSignal() == syscallStop:
		if enteringSyscall(tid) {
			counts.Syscalls++
		}
	case event == unix.PTRACE_EVENT_CLONE:
		counts.Threads++
	case event == unix.PTRACE_EVENT_EXIT:
		counts.PeakBytes = max(counts.PeakBytes, peakResident(tid))
	case event == unix.PTRACE_EVENT_EXEC:
	case status.StopSignal() != syscall.SIGSTOP: // which is how ptrace presents a new thread
		return status.StopSignal()
	}
	return 0
}

func enteringSyscall(tid int) bool {
	var op uint8 // the first field of struct ptrace_syscall_info
	unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(tid), 1, uintptr(unsafe.Pointer(&op)), 0, 0)
	return op == unix.PTRACE_SYSCALL_INFO_ENTRY
}

// peakResident returns 0 if the figure cannot be read.
func peakResident(tid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", tid))
	_, line, _ := strings.Cut(string(status), "\nVmHWM:")
	var kilobytes int64
	fmt.Sscan(line, &kilobytes)
	return kilobytes << 10
}
