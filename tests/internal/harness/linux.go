// Namespaces for a program, and what the kernel tells of it while it runs.

package harness

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// Isolate makes cmd start as root of a new user namespace, and in the other new namespaces that flags name.
func Isolate(cmd *exec.Cmd, flags uintptr) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | flags,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	return cmd
}

// CanIsolate says why Isolate does not work on this machine, if it does not.
func CanIsolate(flags uintptr) error {
	// Some systems grant the user namespace, but no rights inside it. A mount namespace takes such rights.
	probe := Isolate(exec.Command("true"), flags)
	probe.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS
	if err := probe.Run(); err != nil {
		return fmt.Errorf("this machine forbids namespaces: %w", err)
	}
	return nil
}

// CanTrace says why ptrace does not work on this machine, if it does not.
func CanTrace() error {
	probe := exec.Command("true")
	probe.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	if err := probe.Start(); err != nil {
		return fmt.Errorf("this machine forbids ptrace: %w", err)
	}
	probe.Process.Kill() // it is stopped before its first instruction
	probe.Wait()
	return nil
}

// Status returns a number from /proc/ID/status of a process or thread, or 0 if it has ended. Sizes are in kilobytes.
func Status[ID int | string](id ID, field string) (value int) {
	text, _ := os.ReadFile(fmt.Sprint("/proc/", id, "/status"))
	_, rest, _ := strings.Cut(string(text), "\n"+field+":")
	fmt.Sscan(rest, &value)
	return value
}
