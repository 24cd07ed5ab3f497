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

const (
	wordSize        = 8
	smallestAddress = 1 << 32 // a number from here on is shown as an address

	// patience is how often a scene may stop the program in vain. A stop costs as much as thousands of calls.
	patience = 5000
)

// A scene looks at a stopped thread, and reports whether it has seen what it was waiting for.
type scene func() (over bool)

type narrator struct {
	program *debuginfo.Program
	process *ptrace.Process
	tell    func(note) error
	err     error

	stop     ptrace.Stop
	atPC     map[uint64][]scene
	stepping map[int][]scene // by thread
	syscalls syscallLog
	title    string // of the latest chapter
}

func newNarrator(program *debuginfo.Program, p *ptrace.Process, tell func(note) error) *narrator {
	return &narrator{
		program: program, process: p, tell: tell, atPC: map[uint64][]scene{}, stepping: map[int][]scene{},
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
	if playing := n.stepping[n.stop.Thread]; playing != nil {
		delete(n.stepping, n.stop.Thread)
		n.process.SetStepping(false)
		for _, play := range playing {
			if !play() {
				n.step(play)
			}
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

// at plays a scene whenever a thread comes to pc, until it is over or out of patience. A pc of 0 is code that is not linked.
func (n *narrator) at(pc uint64, play scene) {
	if pc != 0 {
		stops := 0
		n.atPC[pc] = append(n.atPC[pc], func() bool { stops++; return play() || stops == patience })
		n.fail(n.process.Break(pc))
	}
}

// forget ends the scenes that wait at pc.
func (n *narrator) forget(pc uint64) {
	delete(n.atPC, pc)
	n.process.Clear(pc)
}

// afterReturn calls fn when the function that has just been entered returns. It must not be recursive.
func (n *narrator) afterReturn(fn func()) {
	g := n.stop.Regs.R14
	n.at(n.word(n.sp()), func() bool {
		if n.stop.Regs.R14 != g {
			return false
		}
		fn()
		return true
	})
}

// once calls fn the first time that a function is entered.
func (n *narrator) once(function string, fn func()) {
	n.at(n.program.Address(function), func() bool { fn(); return true })
}

// step plays a scene after each instruction of the stopped thread, until it is over.
func (n *narrator) step(play scene) {
	n.stepping[n.stop.Thread] = append(n.stepping[n.stop.Thread], play)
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
	n.title = title
	n.add(note{Chapter: title})
}

// resume returns to a chapter, if another has begun meanwhile.
func (n *narrator) resume(title string) {
	if continued := title + ", continued"; n.title != title && n.title != continued {
		n.chapter(continued)
	}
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
	return n.number(n.fieldAddress(addr, path), int(min(n.sizeOf(path), wordSize)))
}

// variable reads a field, such as "collector.goal", of one of the runtime's variables.
func (n *narrator) variable(path string) uint64 {
	name, _, _ := strings.Cut(path, ".")
	return n.field(n.program.Address("runtime."+name), path)
}

func (n *narrator) fieldAddress(addr uint64, path string) uint64 {
	offset, _, err := n.program.Field(path)
	n.fail(err)
	return addr + offset
}

func (n *narrator) constant(name string) uint64 {
	value, err := n.program.Constant(name)
	n.fail(err)
	return value
}

func (n *narrator) sizeOf(path string) uint64 {
	_, size, err := n.program.Field(path)
	n.fail(err)
	return uint64(size)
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
