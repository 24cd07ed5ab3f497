// Init is a PID 1 for containers. It starts a command, forwards signals to it, reaps orphans,
// and exits with the command's status.
//
//	init COMMAND [ARG...]
package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

func main() {
	if len(os.Args) < 2 {
		exit(2, "usage: init COMMAND [ARG...]")
	}

	// Listen first, so that a signal sent during the start waits for the child.
	signals := make(chan os.Signal, 64)
	signal.Notify(signals)

	child := exec.Command(os.Args[1], os.Args[2:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := child.Start(); err != nil {
		exit(127, "init:", err)
	}
	go forward(signals, child.Process)
	os.Exit(reapUntil(child.Process.Pid))
}

func forward(signals <-chan os.Signal, child *os.Process) {
	for sig := range signals {
		if sig != syscall.SIGCHLD {
			child.Signal(sig) // fails only if the child has ended, and then so do we
		}
	}
}

// reapUntil collects every process that ends, since orphans become children of PID 1.
// It returns the given child's status as a shell would report it.
func reapUntil(child int) int {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case err != nil && err != syscall.EINTR:
			exit(1, "init: wait:", err)
		case pid == child && status.Signaled():
			return 128 + int(status.Signal())
		case pid == child:
			return status.ExitStatus()
		}
	}
}

func exit(status int, message ...any) {
	fmt.Fprintln(os.Stderr, message...)
	os.Exit(status)
}
