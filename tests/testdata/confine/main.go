// Confine puts itself in a bare environment and then becomes the file "program" of the working directory.
// It is always built by stock Go.
//
//	confine STEP,STEP... [ARG...]
package main

import (
	"encoding/binary"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"github.com/mote/mote/tests/internal/cases"
	"golang.org/x/sys/unix"
)

const (
	program = "./program"
	nobody  = 65534
)

var argv = append([]string{program}, os.Args[2:]...)

func limit(resource int, value uint64) {
	cases.Do(syscall.Setrlimit(resource, &syscall.Rlimit{Cur: value, Max: value}))
}

var steps = map[string]func(){
	"chroot":      func() { cases.Do(unix.Chroot(".")) },
	"small-stack": func() { limit(unix.RLIMIT_STACK, 64<<10) },
	"new-pid":     func() { cases.Do(unix.Unshare(unix.CLONE_NEWPID)) },
	"ignored":     func() { signal.Ignore() },
	"blocked": func() {
		cases.Do(unix.PthreadSigmask(unix.SIG_SETMASK, &unix.Sigset_t{Val: [16]uint64{1<<64 - 1}}, nil))
	},
	"closed": func() {
		for fd := range 3 {
			unix.CloseOnExec(fd)
		}
	},
	"no-threads": func() {
		if os.Geteuid() == 0 { // root is exempt from the limit
			cases.Do(syscall.Setuid(nobody))
		}
		limit(unix.RLIMIT_NPROC, 1)
	},
	"null-arguments": func() {
		_, _, errno := unix.RawSyscall(unix.SYS_EXECVE, uintptr(unsafe.Pointer(cases.Must(unix.BytePtrFromString(program)))), 0, 0)
		cases.Do(errno)
	},
	"no-open": forbidOpen,
	"no-vdso": runWithoutVDSO,
}

func main() {
	runtime.LockOSThread()
	for step := range strings.SplitSeq(os.Args[1], ",") {
		steps[step]()
	}
	cases.Do(syscall.Exec(program, argv, os.Environ()))
}

// forbidOpen makes the kernel end the program if it tries to open a file.
func forbidOpen() {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the number of the call
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_OPEN, Jt: 2},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_OPENAT, Jt: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_KILL_PROCESS},
	}
	cases.Do(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	loaded := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(loaded)))
	cases.Check(errno == 0, "seccomp: %v", errno)
}

// runWithoutVDSO stops the program before its first instruction and strikes the vDSO from its auxiliary vector.
func runWithoutVDSO() {
	const atIgnore, atSysinfoEhdr = 1, 33
	child := cases.Must(os.StartProcess(program, argv, &os.ProcAttr{
		Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
		Sys:   &syscall.SysProcAttr{Ptrace: true},
	}))
	cases.Must(unix.Wait4(child.Pid, nil, 0, nil))
	var registers unix.PtraceRegs
	cases.Do(unix.PtraceGetRegs(child.Pid, &registers))

	// Above argc lie argv and the environment, each ended by a null, and then the pairs of the vector.
	entry := uintptr(registers.Rsp) + 8*uintptr(1+len(argv)+1+len(os.Environ())+1)
	for word := make([]byte, 8); ; entry += 16 {
		cases.Must(unix.PtracePeekData(child.Pid, entry, word))
		if tag := binary.LittleEndian.Uint64(word); tag == 0 || tag == atSysinfoEhdr {
			cases.Must(unix.PtracePokeData(child.Pid, entry, []byte{byte(min(tag, atIgnore))}))
			break
		}
	}
	cases.Do(unix.PtraceDetach(child.Pid))
	os.Exit(cases.Must(child.Wait()).ExitCode())
}
