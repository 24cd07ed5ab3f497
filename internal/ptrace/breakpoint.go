package ptrace

// Breakpoints and single steps.
//
// A breakpoint is an INT3 written over an instruction's first byte. To pass one, a thread runs that
// instruction with the byte put back, while no other thread runs the program's code: none slips through.

import (
	"bytes"
	"fmt"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const int3 = 0xcc

var syscallInstruction = []byte{0x0f, 0x05}

// Break makes every thread stop when it comes to addr.
func (p *Process) Break(addr uint64) error {
	if _, set := p.breakpoints[addr]; set {
		return nil
	}
	code := p.Read(addr, 1)
	if len(code) == 0 || !p.poke(addr, int3) {
		return fmt.Errorf("cannot set a breakpoint at %#x", addr)
	}
	p.breakpoints[addr], p.everBroken[addr] = code[0], true
	return nil
}

// Clear removes a breakpoint.
func (p *Process) Clear(addr uint64) {
	if code, set := p.breakpoints[addr]; set {
		p.poke(addr, code)
		delete(p.breakpoints, addr)
	}
}

func (p *Process) poke(addr uint64, code byte) bool {
	_, err := unix.PtracePokeText(p.current.id, uintptr(addr), []byte{code})
	return err == nil
}

// SetStepping makes the stopped thread stop after every instruction, and not at breakpoints.
// A SYSCALL gives its usual two stops in place of a Stepped.
func (p *Process) SetStepping(on bool) { p.current.stepping = on }

// interpretTrap tells our traps from the program's own.
func (p *Process) interpretTrap(t *thread, regs *unix.PtraceRegs) Kind {
	const fromInt3 = 0x80 // SI_KERNEL; codes of 0 and below are from a process
	var info unix.Siginfo
	request(unix.PTRACE_GETSIGINFO, t.id, 0, unsafe.Pointer(&info))
	atBreakpoint := false
	if info.Code == fromInt3 && p.everBroken[regs.Rip-1] {
		regs.Rip--
		unix.PtraceSetRegs(t.id, regs)
		_, atBreakpoint = p.breakpoints[regs.Rip]
	} else if info.Code == fromInt3 || info.Code <= 0 {
		t.signal = syscall.SIGTRAP
		return unreported
	}
	t.shownAt = regs.Rip
	switch {
	case t.stepping:
		return Stepped
	case atBreakpoint:
		return Breakpoint
	}
	t.shownAt = 0
	return unreported
}

// resume lets the stopped thread go on. That fails only if it has just been killed, which wait then reports.
func (p *Process) resume() error {
	t := p.current
	if t == nil {
		return nil
	}
	defer func() { p.current, t.signal = nil, 0 }()
	if _, set := p.breakpoints[t.pc]; set && t.shownAt == t.pc && t.signal == 0 {
		return p.passBreakpoint(t)
	}
	how := unix.PTRACE_SYSCALL
	if t.stepping && !t.inSyscall && !bytes.Equal(p.Read(t.pc, len(syscallInstruction)), syscallInstruction) {
		how = unix.PTRACE_SINGLESTEP
	}
	t.inUserCode = !t.inSyscall
	unix.Syscall6(unix.SYS_PTRACE, uintptr(how), uintptr(t.id), 0, uintptr(t.signal), 0, 0)
	return nil
}

// passBreakpoint leaves t stopped again, with that stop in the queue.
func (p *Process) passBreakpoint(t *thread) error {
	for _, other := range p.threads {
		if other.inUserCode {
			unix.Tgkill(p.Pid, other.id, syscall.SIGSTOP)
		}
	}
	if err := p.queueUntil(p.halted); err != nil {
		return err
	}
	if !p.poke(t.pc, p.breakpoints[t.pc]) || unix.PtraceSingleStep(t.id) != nil {
		return nil
	}
	err := p.queueUntil(func() bool {
		return slices.ContainsFunc(p.queued, func(r report) bool { return r.thread == t.id })
	})
	p.poke(t.pc, int3)
	return err
}

func (p *Process) halted() bool {
	for _, t := range p.threads {
		if t.inUserCode {
			return false
		}
	}
	return true
}
