//go:build mote

// Package os is the lean stand-in for Go's package os, which mote's -lean selects.
//
// It has a subset of the stock API, with the stock behaviour and error values; the
// stock documentation applies. It is small because it calls the kernel directly,
// without the runtime's poller, and because every variable but Args is laid out by
// the compiler: whatever an initialiser mentions is linked into every program.
// For the same reason, it imports only what io/fs and syscall import anyway.
package os

import (
	"syscall"
	_ "unsafe" // for go:linkname
)

// Args holds the command line, starting with the program's name.
var Args = runtime_args()

//go:linkname runtime_args
func runtime_args() []string

//go:linkname runtime_beforeExit
func runtime_beforeExit(status int)

// Exit ends the process at once, without running deferred calls.
func Exit(code int) {
	runtime_beforeExit(code)
	syscall.Exit(code)
}

func Getpid() int      { return syscall.Getpid() }
func Getppid() int     { return syscall.Getppid() }
func Getuid() int      { return syscall.Getuid() }
func Geteuid() int     { return syscall.Geteuid() }
func Getgid() int      { return syscall.Getgid() }
func Getegid() int     { return syscall.Getegid() }
func Getpagesize() int { return syscall.Getpagesize() }

func Environ() []string                   { return syscall.Environ() }
func LookupEnv(key string) (string, bool) { return syscall.Getenv(key) }
func Setenv(key, value string) error      { return NewSyscallError("setenv", syscall.Setenv(key, value)) }
func Unsetenv(key string) error           { return syscall.Unsetenv(key) }
func Clearenv()                           { syscall.Clearenv() }

func Getenv(key string) string {
	value, _ := LookupEnv(key)
	return value
}

func TempDir() string {
	if dir := Getenv("TMPDIR"); dir != "" {
		return dir
	}
	return "/tmp"
}

// A Signal is what package os/signal delivers: always a syscall.Signal.
type Signal interface {
	String() string
	Signal()
}

var (
	Interrupt Signal = syscall.SIGINT
	Kill      Signal = syscall.SIGKILL
)
