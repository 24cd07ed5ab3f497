package explain

// The narrator turns the program's stops into calls of the scenes that wait for them, and reads memory for those.
//
// A scene may read the process only while it is called. The first failure ends the story, so scenes need not check.

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/mote/mote/internal/debuginfo"
	"github.com/mote/mote/internal/ptrace"
)

const wordSize = 8

// A scene looks at a stopped thread, and reports whether it has seen what it was waiting for.
type scene func() (over bool)

type narrator struct {
	program *debuginfo.Program
	process *ptrace.Process
	tell    func(note) error
	err     error

	stop     ptrace.Stop
	atPC     map[uint64][]scene
	stepping map[int]scene // by thread
	syscalls syscallLog
}

func newNarrator(program *debuginfo.Program, p *ptrace.Process, tell func(note) error) *narrator {
	return &narrator{
		program: program, process: p, tell: tell, atPC: map[uint64][]scene{}, stepping: map[int]scene{},
		syscalls: syscallLog{pending: map[int]*pendingCall{}},
	}
}

func (n *narrator) follow(first ptrace.Stop) error {
	n.stop = first
	n.boot()
	for n.err == nil {
		if n.stop, n.err = n.process.Next(); n.err != nil {
			break
		}
		switch n.stop.Kind {
		case ptrace.Breakpoint, ptrace.Stepped:
			n.playScenes()
		case ptrace.EnterSyscall:
			n.enterSyscall()
		case ptrace.LeaveSyscall:
			n.leaveSyscall()
			n.playScenes()
		case ptrace.Exec:
			n.say("", "The program has replaced itself with another, by `execve`. That one is not narrated.")
			clear(n.atPC)
			clear(n.stepping)
			n.syscalls.closed = true
		case ptrace.Exit:
			n.end()
			return n.err
		}
	}
	return n.err
}

func (n *narrator) playScenes() {
	if play := n.stepping[n.stop.Thread]; play != nil {
		delete(n.stepping, n.stop.Thread)
		n.process.SetStepping(false)
		if !play() {
			n.step(play)
		}
	}
	pc := n.pc()
	waiting := n.atPC[pc]
	delete(n.atPC, pc)
	for _, play := range waiting {
		if !play() {
			n.atPC[pc] = append(n.atPC[pc], play)
		}
	}
	if n.atPC[pc] == nil {
		n.process.Clear(pc)
	}
}

func (n *narrator) end() {
	n.chapter("The end")
	if status := n.stop.Status; status.Signaled() {
		n.say("", "A signal ends the process: %v.", status.Signal())
	} else {
		n.say("", "The process exits with status %d.", status.ExitStatus())
	}
	if n.syscalls.byMonitor > 0 {
		n.say("", "Not listed: %d system calls of the monitor thread, which sleeps between its looks at the Ps.", n.syscalls.byMonitor)
	}
}

// at plays a scene whenever a thread comes to pc, until it is over. A pc of 0 is code that is not linked.
func (n *narrator) at(pc uint64, play scene) {
	if pc != 0 {
		n.atPC[pc] = append(n.atPC[pc], play)
		n.fail(n.process.Break(pc))
	}
}

// once calls fn the first time that a function is entered.
func (n *narrator) once(function string, fn func()) {
	n.at(n.program.Address(function), func() bool { fn(); return true })
}

// step plays a scene after each instruction of the stopped thread, until it is over.
func (n *narrator) step(play scene) {
	n.stepping[n.stop.Thread] = play
	n.process.SetStepping(true)
}

func (n *narrator) fail(err error) { n.err = cmp.Or(n.err, err) }

func (n *narrator) add(entry note) {
	if n.err == nil {
		n.fail(n.tell(entry))
	}
}

func (n *narrator) chapter(title string) {
	n.closeSyscallList()
	n.add(note{Chapter: title})
}

func (n *narrator) say(position, format string, args ...any) {
	n.add(note{Position: position, Text: fmt.Sprintf(format, args...)})
}

func (n *narrator) pc() uint64 { return n.stop.Regs.Rip }
func (n *narrator) sp() uint64 { return n.stop.Regs.Rsp }

// here is the source position of the stopped thread.
func (n *narrator) here() string { return n.callAt(n.pc()).Position }

// callAt is the innermost function at pc, leaving out the inlined ones that are named.
func (n *narrator) callAt(pc uint64, skip ...string) debuginfo.Call {
	calls := n.program.CallsAt(pc)
	for _, name := range skip {
		if len(calls) > 1 && calls[0].Function == name {
			calls = calls[1:]
		}
	}
	if len(calls) == 0 {
		return debuginfo.Call{}
	}
	return calls[0]
}

func (n *narrator) isAt(function string) bool { return n.pc() == n.program.Address(function) }

func (n *narrator) number(addr uint64, size int) uint64 {
	var word [wordSize]byte
	copy(word[:], n.process.Read(addr, size))
	return binary.LittleEndian.Uint64(word[:])
}

func (n *narrator) word(addr uint64) uint64 { return n.number(addr, wordSize) }

// field reads a field, such as "g.sched.sp", of the structure at addr.
func (n *narrator) field(addr uint64, path string) uint64 {
	offset, size, err := n.program.Field(path)
	n.fail(err)
	return n.number(addr+offset, min(size, wordSize))
}

func (n *narrator) cString(addr uint64) string {
	const piece = 64
	var text strings.Builder
	for {
		data := n.process.Read(addr+uint64(text.Len()), piece)
		before, _, ended := strings.Cut(string(data), "\x00")
		if text.WriteString(before); ended || len(data) < piece {
			return text.String()
		}
	}
}

// describe gives an address, and its symbol if it has one.
func (n *narrator) describe(addr uint64) string {
	name, start := n.program.SymbolAt(addr)
	switch {
	case name == "" || name == "runtime.bootMemory": // which holds all kinds of things
		return hex(addr)
	case addr != start:
		name += fmt.Sprint("+", addr-start)
	}
	return hex(addr) + " " + name
}

func hex(value uint64) string {
	if value < 10 {
		return strconv.FormatUint(value, 10)
	}
	return fmt.Sprintf("%#x", value)
}

// A frame is a function with code of its own, and where its return address lies.
type frame struct{ pc, sp, returnSlot uint64 }

// frames unwinds the stopped thread's current stack, innermost first.
func (n *narrator) frames() (frames []frame) {
	const deepest = 64
	pc, sp := n.pc(), n.sp()
	if n.stop.Kind == ptrace.EnterSyscall {
		pc-- // it is past the instruction already
	}
	for len(frames) < deepest {
		f := n.program.FuncAt(pc)
		if f == nil {
			break
		}
		slot := sp + uint64(max(0, f.SPDelta.At(int(pc-f.Entry))))
		frames = append(frames, frame{pc, sp, slot})
		if f.TopFrame || f.SPWrite {
			break
		}
		pc, sp = n.word(slot)-1, slot+wordSize // an address within the call
	}
	return frames
}
