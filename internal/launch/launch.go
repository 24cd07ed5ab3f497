// Package launch measures single runs of a program without measuring itself.
//
// Two things would leak from the launcher into the figures. os/exec spends
// tens of microseconds between fork and exec, so Time uses a bare vfork. And
// the kernel's ru_maxrss starts from the size of the process that called exec,
// so Trace reads the peak of the program's own address space instead.
//
// A program runs with our environment, and /dev/null as its three descriptors.
package launch

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// A Command is a program and its arguments, prepared so that a launch allocates nothing.
type Command struct {
	args       []string
	argv, envp []*byte
	null       *os.File
}

// New prepares the executable at path. The caller must Close the result.
func New(path string, args ...string) (c *Command, err error) {
	c = &Command{args: append([]string{path}, args...)}
	if c.argv, err = syscall.SlicePtrFromStrings(c.args); err != nil {
		return nil, err
	}
	if c.envp, err = syscall.SlicePtrFromStrings(os.Environ()); err != nil {
		return nil, err
	}
	if c.null, err = os.OpenFile(os.DevNull, os.O_RDWR, 0); err != nil {
		return nil, err
	}
	return c, nil
}

// Close releases the command's descriptor.
func (c *Command) Close() error { return c.null.Close() }

// A Timing describes one undisturbed run. CPU and Faults include the children that the program waited for.
type Timing struct {
	Wall, CPU time.Duration
	Faults    int64
}

// spawn returns the child's id, or a negated errno. If the child cannot exec, it sets *execErr and exits.
//
//go:noescape
func spawn(argv, envp **byte, null uintptr, execErr *syscall.Errno) (pid int)

// Time runs the program once, timing it from before vfork until wait returns.
func (c *Command) Time() (Timing, error) {
	var (
		execErr syscall.Errno
		status  syscall.WaitStatus
		usage   syscall.Rusage
	)
	null := c.null.Fd()
	start := time.Now()
	pid := spawn(&c.argv[0], &c.envp[0], null, &execErr)
	if pid < 0 {
		return Timing{}, os.NewSyscallError("vfork", syscall.Errno(-pid))
	}
	_, err := wait(pid, &status, 0, &usage)
	wall := time.Since(start)
	switch {
	case err != nil:
		return Timing{}, err
	case execErr != 0:
		return Timing{}, os.NewSyscallError("execve", execErr)
	}
	cpu := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	return Timing{wall, cpu, usage.Minflt + usage.Majflt}, failure(status)
}

func wait(pid int, status *syscall.WaitStatus, options int, usage *syscall.Rusage) (int, error) {
	for {
		if id, err := syscall.Wait4(pid, status, options, usage); err != syscall.EINTR {
			return id, os.NewSyscallError("wait4", err)
		}
	}
}

// failure returns nil for a program that exited with status 0.
func failure(status syscall.WaitStatus) error {
	switch {
	case status.Signaled():
		return fmt.Errorf("signal: %v", status.Signal())
	case status.ExitStatus() != 0:
		return fmt.Errorf("exit status %d", status.ExitStatus())
	}
	return nil
}
