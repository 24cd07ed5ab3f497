// Unshare runs a command as root of a new user namespace.
//
//	unshare COMMAND [ARG...]
//
// The kernel allows this only to a process with one thread. Stock Go starts several before main,
// so there the call fails with "invalid argument".
package main

import (
	"fmt"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: unshare COMMAND [ARG...]")
		os.Exit(2)
	}
	fmt.Fprintln(os.Stderr, "unshare:", runAsRoot(os.Args[1:]))
	os.Exit(1)
}

// runAsRoot returns only if it fails.
func runAsRoot(command []string) error {
	uid, gid := os.Geteuid(), os.Getegid()
	if err := unix.Unshare(unix.CLONE_NEWUSER); err != nil {
		return fmt.Errorf("new user namespace: %w", err)
	}
	for _, file := range []struct{ name, text string }{
		{"setgroups", "deny"}, // required before an unprivileged process may map a group
		{"uid_map", fmt.Sprint("0 ", uid, " 1")},
		{"gid_map", fmt.Sprint("0 ", gid, " 1")},
	} {
		if err := os.WriteFile("/proc/self/"+file.name, []byte(file.text), 0); err != nil {
			return err
		}
	}
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return fmt.Errorf("run %s: %w", path, unix.Exec(path, command, os.Environ()))
}
