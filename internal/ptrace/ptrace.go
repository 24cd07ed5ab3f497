// Package ptrace runs a program under the kernel's debugging interface, and presents what its threads
// do as one series of stops.
//
// While the caller looks at a stop, that thread stands still and the others run on. Signals reach the
// program as they would have. Child processes are not followed.
package ptrace

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ErrUnavailable marks a failure that is the machine's, not the program's.
var ErrUnavailable = errors.New("cannot trace")

// A Kind says why a thread stopped.
type Kind int

const (
	unreported   Kind = iota
	Breakpoint        // its PC is at one; if a signal comes just then, it stops there again after the handler
	Stepped           // it has run one instruction; see Process.SetStepping
	EnterSyscall      // the number is in Orig_rax
	LeaveSyscall      // the result is in Rax
	Clone             // it has started a thread
	Exec              // another program has replaced this one, and the breakpoints are gone
	ThreadExit        // it is about to end, and the address space still exists
	Exit              // the process has ended; there are no more stops
)

// A Stop is a thread at rest.
type Stop struct {
	Kind   Kind
	Thread int
	Regs   unix.PtraceRegs
	Status syscall.WaitStatus // for Exit
}

// A Process is a traced program. Only the function given to Run may use it.
type Process struct {
	Pid int

	threads     map[int]*thread
	current     *thread         // the one that is stopped for the caller
	queued      []report        // stops that were waited for, but not yet looked at
	breakpoints map[uint64]byte // the code that each replaces
	everBroken  map[uint64]bool // a thread may still be on its way from one that has been cleared
}

type thread struct {
	id         int
	stepping   bool
	inUserCode bool           // as opposed to stopped, or in a system call, at whose end it will stop
	inSyscall  bool           // between EnterSyscall and LeaveSyscall
	pc         uint64         // at its last stop
	shownAt    uint64         // the pc of its last Breakpoint or Stepped, until it has moved on
	signal     syscall.Signal // to deliver when it resumes
}

type report struct {
	thread int
	status syscall.WaitStatus
}

const (
	options = unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEEXEC |
		unix.PTRACE_O_TRACEEXIT | unix.PTRACE_O_EXITKILL
	syscallStop = syscall.SIGTRAP | 0x80 // as marked by PTRACE_O_TRACESYSGOOD
)

// Run starts the executable at path with our environment and the given standard descriptors, and calls
// follow with it stopped before its first instruction. If the program outlasts follow, it is killed.
func Run(path string, args []string, files [3]*os.File, follow func(*Process, Stop) error) error {
	// The tracer is a thread, not a process. It ends with the goroutine, and takes any tracee with it.
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		p, first, err := start(path, args, files)
		if err == nil {
			err = follow(p, first)
		}
		result <- err
	}()
	return <-result
}

func start(path string, args []string, files [3]*os.File) (*Process, Stop, error) {
	pid, err := syscall.ForkExec(path, args, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{files[0].Fd(), files[1].Fd(), files[2].Fd()},
		Sys:   &syscall.SysProcAttr{Ptrace: true},
	})
	if err == syscall.EPERM || err == syscall.ENOSYS {
		return nil, Stop{}, fmt.Errorf("%w: ptrace is forbidden here, by a container's rules, by kernel.yama.ptrace_scope or because mote is itself being traced (%w)", ErrUnavailable, err)
	} else if err != nil {
		return nil, Stop{}, fmt.Errorf("starting %s: %w", path, err)
	}
	p := &Process{Pid: pid, threads: map[int]*thread{}, breakpoints: map[uint64]byte{}, everBroken: map[uint64]bool{}}
	first := Stop{Kind: Stepped, Thread: pid}
	_, err = p.wait()
	if err == nil {
		_, err = syscallPhase(pid)
	}
	if err == nil {
		err = errors.Join(unix.PtraceSetOptions(pid, options), unix.PtraceGetRegs(pid, &first.Regs))
	}
	if err != nil {
		syscall.Kill(pid, syscall.SIGKILL)
		return nil, Stop{}, fmt.Errorf("%w: it takes ptrace, and Linux 5.3 or later (%w)", ErrUnavailable, err)
	}
	p.current = p.thread(pid)
	p.current.pc, p.current.shownAt = first.Regs.Rip, first.Regs.Rip
	return p, first, nil
}

func (p *Process) thread(id int) *thread {
	if p.threads[id] == nil {
		p.threads[id] = &thread{id: id}
	}
	return p.threads[id]
}

// wait takes the next report from the kernel.
func (p *Process) wait() (r report, err error) {
	for err = syscall.EINTR; err == syscall.EINTR; {
		r.thread, err = syscall.Wait4(-1, &r.status, unix.WALL|unix.WNOTHREAD, nil)
	}
	if err != nil {
		return r, os.NewSyscallError("wait4", err)
	}
	p.thread(r.thread).inUserCode = false
	return r, nil
}

// Next resumes the thread that is stopped, and returns the next stop of any.
func (p *Process) Next() (Stop, error) {
	for {
		if err := p.resume(); err != nil {
			return Stop{}, err
		}
		if err := p.queueUntil(func() bool { return len(p.queued) > 0 }); err != nil {
			return Stop{}, err
		}
		r := p.queued[0]
		p.queued = p.queued[1:]
		if r.status.Stopped() {
			p.current = p.thread(r.thread)
			if stop := p.interpret(p.current, r.status); stop.Kind != unreported {
				return stop, nil
			}
		} else if delete(p.threads, r.thread); r.thread == p.Pid { // the first thread is reported last
			return Stop{Kind: Exit, Thread: p.Pid, Status: r.status}, nil
		}
	}
}

func (p *Process) queueUntil(done func() bool) error {
	for !done() {
		r, err := p.wait()
		if err != nil {
			return err
		}
		p.queued = append(p.queued, r)
	}
	return nil
}

func (p *Process) interpret(t *thread, status syscall.WaitStatus) Stop {
	stop := Stop{Thread: t.id}
	if unix.PtraceGetRegs(t.id, &stop.Regs) != nil {
		return stop // it has just been killed, which wait will report
	}
	switch signal, event := status.StopSignal(), status.TrapCause(); {
	case signal == syscallStop:
		phase, _ := syscallPhase(t.id)
		stop.Kind, t.inSyscall, t.shownAt = LeaveSyscall, phase == unix.PTRACE_SYSCALL_INFO_ENTRY, 0
		if t.inSyscall {
			stop.Kind = EnterSyscall
		}
	case event == unix.PTRACE_EVENT_CLONE:
		stop.Kind = Clone
	case event == unix.PTRACE_EVENT_EXIT:
		stop.Kind, t.inSyscall = ThreadExit, true
	case event == unix.PTRACE_EVENT_EXEC:
		stop.Kind, t.inSyscall, t.stepping = Exec, true, false
		p.threads = map[int]*thread{t.id: t}
		clear(p.breakpoints)
		clear(p.everBroken)
	case signal == syscall.SIGTRAP:
		stop.Kind = p.interpretTrap(t, &stop.Regs)
	case signal != syscall.SIGSTOP: // which is how a new thread appears, and how we halt one
		t.signal = signal
	}
	t.pc = stop.Regs.Rip
	return stop
}

// syscallPhase returns the first field of struct ptrace_syscall_info.
func syscallPhase(thread int) (op uint8, err error) {
	err = request(unix.PTRACE_GET_SYSCALL_INFO, thread, 1, unsafe.Pointer(&op))
	return op, err
}

// request is for what package unix lacks.
func request(what, thread int, addr uintptr, data unsafe.Pointer) error {
	if _, _, errno := unix.Syscall6(unix.SYS_PTRACE, uintptr(what), uintptr(thread), addr, uintptr(data), 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// Read returns the program's memory at addr. It is cut short where that is not mapped.
func (p *Process) Read(addr uint64, size int) []byte {
	data := make([]byte, size)
	n, _ := unix.PtracePeekData(p.current.id, uintptr(addr), data)
	return data[:n]
}
