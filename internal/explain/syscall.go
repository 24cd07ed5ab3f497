package explain

// System calls. Each is told when it returns, with the function that wanted it.

import (
	"fmt"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mote/mote/internal/debuginfo"
)

// syscallsPerChapter keeps a busy main from burying the story.
const syscallsPerChapter = 200

type syscallLog struct {
	pending   map[int]*pendingCall // by thread
	inChapter int
	byMonitor int
	closed    bool // no more are listed
}

type pendingCall struct {
	text   string
	caller debuginfo.Call
}

func (n *narrator) enterSyscall() {
	log := &n.syscalls
	if log.closed {
		return
	}
	calls := n.calls(n.frames())
	if slices.ContainsFunc(calls, func(c debuginfo.Call) bool { return c.Function == "runtime.runMonitor" }) {
		log.byMonitor++
		return
	}
	if log.inChapter++; log.inChapter > syscallsPerChapter {
		return
	}
	call := &pendingCall{text: n.formatSyscall()}
	if i := slices.IndexFunc(calls, func(c debuginfo.Call) bool { return !onlyPassesOn(c.Position) }); i >= 0 {
		call.caller = calls[i]
	}
	switch n.stop.Regs.Orig_rax {
	case unix.SYS_EXIT, unix.SYS_EXIT_GROUP, unix.SYS_EXECVE, unix.SYS_RT_SIGRETURN:
		n.tellSyscall(call, "") // there may be no return to the caller, and so no result
	default:
		log.pending[n.stop.Thread] = call
	}
}

// onlyPassesOn reports whether a position is in the layers between the kernel and whoever has a reason to call it.
func onlyPassesOn(position string) bool {
	layers := []string{"runtime/system/linux/", "asm/syscall_amd64.s", "internal/runtime/syscall/", "internal/syscall/", "internal/poll/", "syscall/zsyscall_", "syscall/syscall_", "syscall/asm_"}
	return slices.ContainsFunc(layers, func(prefix string) bool { return strings.HasPrefix(position, prefix) })
}

func (n *narrator) formatSyscall() string {
	r := &n.stop.Regs
	call, known := signatures[r.Orig_rax]
	if !known {
		call = takes(fmt.Sprint("syscall_", r.Orig_rax), word, word, word, word, word, word)
	}
	values := []uint64{r.Rdi, r.Rsi, r.Rdx, r.R10, r.R8, r.R9}
	var shown []string
	for i, show := range call.arguments {
		shown = append(shown, show(n, values[i:]))
	}
	return call.name + "(" + strings.Join(shown, ", ") + ")"
}

func (n *narrator) leaveSyscall() {
	const maxErrno = 4095
	call := n.syscalls.pending[n.stop.Thread]
	if delete(n.syscalls.pending, n.stop.Thread); call == nil || n.syscalls.closed {
		return
	}
	switch result := int64(n.stop.Regs.Rax); {
	case -maxErrno <= result && result < 0:
		name := unix.ErrnoName(syscall.Errno(-result))
		if name == "" { // one of the kernel's own, which the program never sees
			name = "interrupted"
		}
		n.tellSyscall(call, " = "+name)
	case result >= smallestAddress:
		n.tellSyscall(call, " = "+hex(uint64(result)))
	default:
		n.tellSyscall(call, fmt.Sprint(" = ", result))
	}
}

func (n *narrator) tellSyscall(call *pendingCall, result string) {
	if n.stop.Thread != n.process.Pid {
		result += fmt.Sprint(", on thread ", n.stop.Thread)
	}
	n.add(note{Syscall: call.text + result, Position: call.caller.Position})
}

func (n *narrator) closeSyscallList() {
	if more := n.syscalls.inChapter - syscallsPerChapter; more > 0 {
		n.say("", "Not listed: %d more system calls.", more)
	}
	n.syscalls.inChapter = 0
}
