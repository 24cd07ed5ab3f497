// Each system call of the runtime is made to fail. The program must do its work all the same, or say what went wrong.

package tests

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mote/mote/internal/debuginfo"
	"github.com/mote/mote/internal/ptrace"
	"github.com/mote/mote/tests/internal/harness"
	"golang.org/x/sys/unix"
)

// runtimeCalls gives the errors that each call's manual page allows when its arguments are right. A seccomp filter can add ENOSYS and EPERM to any.
var runtimeCalls = map[uint64]struct {
	name   string
	errors []syscall.Errno
}{
	unix.SYS_ARCH_PRCTL:        {"arch_prctl", nil},
	unix.SYS_CLOCK_GETTIME:     {"clock_gettime", nil},
	unix.SYS_CLONE:             {"clone", []syscall.Errno{unix.EAGAIN, unix.ENOMEM, unix.EINVAL}},
	unix.SYS_CLOSE:             {"close", []syscall.Errno{unix.EINTR}},
	unix.SYS_EPOLL_CREATE1:     {"epoll_create1", []syscall.Errno{unix.EMFILE, unix.ENOMEM}},
	unix.SYS_EPOLL_CTL:         {"epoll_ctl", []syscall.Errno{unix.ENOSPC, unix.ENOMEM}},
	unix.SYS_EPOLL_PWAIT:       {"epoll_pwait", []syscall.Errno{unix.EINTR, unix.EBADF}},
	unix.SYS_EVENTFD2:          {"eventfd2", []syscall.Errno{unix.EMFILE, unix.ENOMEM}},
	unix.SYS_EXIT:              {"exit", nil},
	unix.SYS_EXIT_GROUP:        {"exit_group", nil},
	unix.SYS_FCNTL:             {"fcntl", nil},
	unix.SYS_FUTEX:             {"futex", []syscall.Errno{unix.EINTR}},
	unix.SYS_GETPID:            {"getpid", nil},
	unix.SYS_GETRUSAGE:         {"getrusage", nil},
	unix.SYS_GETTID:            {"gettid", nil},
	unix.SYS_MADVISE:           {"madvise", []syscall.Errno{unix.EINVAL, unix.EAGAIN, 0}}, // 0: an emulator ignores it
	unix.SYS_MMAP:              {"mmap", []syscall.Errno{unix.ENOMEM, unix.EAGAIN, unix.EEXIST}},
	unix.SYS_MUNMAP:            {"munmap", []syscall.Errno{unix.ENOMEM}},
	unix.SYS_OPENAT:            {"openat", []syscall.Errno{unix.EMFILE, unix.EACCES}},
	unix.SYS_POLL:              {"poll", []syscall.Errno{unix.EINTR, unix.EINVAL, unix.ENOMEM}},
	unix.SYS_PREAD64:           {"pread64", []syscall.Errno{unix.ENODEV, unix.EBADF}},
	unix.SYS_READ:              {"read", []syscall.Errno{unix.EBADF}},
	unix.SYS_RT_SIGACTION:      {"rt_sigaction", nil},
	unix.SYS_RT_SIGPROCMASK:    {"rt_sigprocmask", nil},
	unix.SYS_SCHED_GETAFFINITY: {"sched_getaffinity", []syscall.Errno{unix.EINVAL}},
	unix.SYS_SCHED_YIELD:       {"sched_yield", nil},
	unix.SYS_SIGALTSTACK:       {"sigaltstack", []syscall.Errno{unix.ENOMEM}},
	unix.SYS_TGKILL:            {"tgkill", []syscall.Errno{unix.EAGAIN}},
	unix.SYS_TIMER_CREATE:      {"timer_create", []syscall.Errno{unix.EAGAIN, unix.ENOMEM}},
	unix.SYS_TIMER_DELETE:      {"timer_delete", nil},
	unix.SYS_TIMER_SETTIME:     {"timer_settime", nil},
	unix.SYS_WRITE:             {"write", []syscall.Errno{unix.EBADF}},
}

// A refusal makes calls fail, from the one numbered first up to end.
type refusal struct {
	call       uint64
	errno      syscall.Errno
	first, end int
}

func (r refusal) String() string {
	return fmt.Sprintf("%s=%s,from=%d,until=%d", runtimeCalls[r.call].name, unix.ErrnoName(r.errno), r.first, r.end)
}

func refusals(call uint64, count int) (all []refusal) {
	const forever = 1 << 30
	for _, errno := range append([]syscall.Errno{unix.ENOSYS, unix.EPERM}, runtimeCalls[call].errors...) {
		all = append(all, refusal{call, errno, count / 2, count/2 + 1})
		switch {
		case errno == 0:
			all[len(all)-1] = refusal{call, errno, 0, forever}
		case errno == unix.EINTR, call == unix.SYS_EXIT_GROUP: // no program could get past these for good
		case errno == unix.EPERM:
			all = append(all, refusal{call, errno, count / 2, forever})
		default:
			all = append(all, refusal{call, errno, 0, forever})
		}
	}
	return slices.Compact(all)
}

func TestRefusedSystemCalls(t *testing.T) {
	if err := harness.CanTrace(); err != nil {
		t.Skip(err)
	}
	subject := build(t, debugBuild, "./tests/testdata/system")
	symbols, err := debuginfo.Open(subject)
	must(t, err)
	got, counts := runRefused(t, subject, symbols, refusal{})
	expect(t, got, harness.Success, "ok\n")

	documented, err := os.ReadFile(filepath.Join(harness.Root(), "docs/bare.md"))
	must(t, err)
	for call := range counts {
		if runtimeCalls[call].name == "" {
			t.Errorf("the runtime makes call %d, which is not in the table", call)
		}
	}
	explained := regexp.MustCompile(`(?m)^fatal error: system call \w+ failed|^runtime: .*(failed with errno |errno=)\d|^fatal error: out of memory`)
	for call, about := range runtimeCalls {
		if !strings.Contains(string(documented), "`"+about.name+"`") {
			t.Errorf("docs/bare.md does not list %s", about.name)
		}
		for _, r := range refusals(call, counts[call]) {
			t.Run(r.String(), func(t *testing.T) {
				t.Parallel()
				got, _ := runRefused(t, subject, symbols, r)
				if failed := got.Status == "exit status 2" || got.Status == "exit status 1"; !failed || !explained.MatchString(got.Stderr) {
					expect(t, got, harness.Success, "ok\n")
				}
			})
		}
	}
}

// runRefused also returns how often the runtime made each call.
func runRefused(t *testing.T, subject string, symbols *debuginfo.Program, r refusal) (got harness.Result, counts map[uint64]int) {
	var files [3]*os.File
	for fd := range files {
		file, err := os.Create(filepath.Join(t.TempDir(), "file"))
		must(t, err)
		defer file.Close()
		files[fd] = file
	}
	counts = map[uint64]int{}
	refusing := map[int]bool{} // by thread
	must(t, ptrace.Run(subject, []string{subject, "use-every-part"}, files, func(p *ptrace.Process, stop ptrace.Stop) (err error) {
		defer time.AfterFunc(*limit, func() { syscall.Kill(p.Pid, syscall.SIGKILL) }).Stop()
		for ; err == nil && stop.Kind != ptrace.Exit; stop, err = p.Next() {
			switch regs, call := &stop.Regs, stop.Regs.Orig_rax; {
			case stop.Kind == ptrace.EnterSyscall && madeByRuntime(p, symbols, regs):
				n := counts[call]
				if counts[call]++; call == r.call && r.first <= n && n < r.end {
					refusing[stop.Thread], regs.Orig_rax = true, ^uint64(0)
					unix.PtraceSetRegs(stop.Thread, regs) // fails only if the process is ending
				}
			case stop.Kind == ptrace.LeaveSyscall && refusing[stop.Thread]:
				refusing[stop.Thread], regs.Rax = false, -uint64(r.errno)
				unix.PtraceSetRegs(stop.Thread, regs)
			case stop.Kind == ptrace.LeaveSyscall && call == unix.SYS_SCHED_GETAFFINITY:
				unix.PtracePokeData(stop.Thread, uintptr(regs.Rdx), []byte{0x07, 0, 0, 0, 0, 0, 0, 0}) // three CPUs, so that it reads the cgroup
			}
		}
		if got.Status = fmt.Sprint("exit status ", stop.Status.ExitStatus()); stop.Status.Signaled() {
			got.Status = "signal: " + stop.Status.Signal().String()
		}
		return err
	}))
	stdout, _ := os.ReadFile(files[1].Name())
	stderr, _ := os.ReadFile(files[2].Name())
	got.Stdout, got.Stderr = string(stdout), string(stderr)
	return got, counts
}

// forProgram matches the functions that pass on a call of the program's.
var forProgram = regexp.MustCompile(`^(syscall|golang)\.|Syscall6|(repeat|AllThreads)Syscall|\.fcntl`)

// madeByRuntime leaves out the program's own calls, returns from signal handlers, and the writing of the message.
func madeByRuntime(p *ptrace.Process, symbols *debuginfo.Program, regs *unix.PtraceRegs) bool {
	if regs.Orig_rax == unix.SYS_RT_SIGRETURN || regs.Orig_rax == unix.SYS_WRITE && regs.Rdi == 2 {
		return false
	}
	function, _ := symbols.SymbolAt(regs.Rip)
	if word := p.Read(regs.Rbp+8, 8); strings.Contains(function, "linux.trap") && len(word) == 8 {
		function, _ = symbols.SymbolAt(binary.LittleEndian.Uint64(word)) // the caller of linux.Syscall
	}
	return !forProgram.MatchString(function)
}
