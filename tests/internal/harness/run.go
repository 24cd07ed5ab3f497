// Running programs that may hang or flood their output.
//
// Each program leads its own process group, so that a time limit also ends its children and nothing else.

package harness

import (
	"bytes"
	"fmt"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	maxOutput = 64 << 20        // bytes kept of each stream
	dumpTime  = 2 * time.Second // how long a hung program gets to print its goroutines
)

// A Result is what a program did.
type Result struct {
	Stdout, Stderr string
	Status         string // "exit status 0", "signal: terminated", TimedOut, or why it did not start
	Wall, CPU      time.Duration
}

// Statuses that callers look for.
const (
	Success  = "exit status 0"
	TimedOut = "timed out"
)

// OK reports whether the program exited with status 0.
func (r Result) OK() bool { return r.Status == Success }

func (r Result) String() string {
	return fmt.Sprintf("%s\n--- stdout\n%s--- stderr\n%s", r.Status, r.Stdout, r.Stderr)
}

// A Process is a started program.
type Process struct {
	cmd            *exec.Cmd
	stdout, stderr boundedBuffer
	started        time.Time
	watchdog       *time.Timer
	expired        atomic.Bool
}

// Start starts cmd and captures those of its output streams that the caller has not connected.
// Past the limit it gets SIGQUIT, so that the result shows where it hung, and then SIGKILL.
func Start(cmd *exec.Cmd, limit time.Duration) (*Process, error) {
	p := &Process{cmd: cmd, started: time.Now()}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Setpgid = true
	cmd.WaitDelay = dumpTime
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p.watchdog = time.AfterFunc(limit, p.expire)
	return p, nil
}

func (p *Process) expire() {
	p.expired.Store(true)
	if p.cmd.Process.Signal(syscall.SIGQUIT) != nil {
		return
	}
	time.Sleep(dumpTime)
	if p.cmd.Process.Signal(syscall.Signal(0)) == nil {
		syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
	}
}

// Wait waits for the program to end.
func (p *Process) Wait() Result {
	p.cmd.Wait()
	p.watchdog.Stop()
	state := p.cmd.ProcessState
	result := Result{
		Stdout: p.stdout.kept.String(),
		Stderr: p.stderr.kept.String(),
		Status: fmt.Sprint("exit status ", state.ExitCode()),
		Wall:   time.Since(p.started),
		CPU:    state.UserTime() + state.SystemTime(),
	}
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		result.Status = "signal: " + status.Signal().String()
	}
	if p.expired.Load() {
		result.Status = TimedOut
	}
	return result
}

// Run is Start and Wait.
func Run(cmd *exec.Cmd, limit time.Duration) Result {
	p, err := Start(cmd, limit)
	if err != nil {
		return Result{Status: err.Error()}
	}
	return p.Wait()
}

// RunCombined is Run with both streams in the result's Stdout, in the order in which they were written.
func RunCombined(cmd *exec.Cmd, limit time.Duration) Result {
	var output boundedBuffer
	cmd.Stdout, cmd.Stderr = &output, &output
	result := Run(cmd, limit)
	result.Stdout = output.kept.String()
	return result
}

type boundedBuffer struct{ kept bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.kept.Write(p[:min(len(p), maxOutput-b.kept.Len())])
	return len(p), nil
}
