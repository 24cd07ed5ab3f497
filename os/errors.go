//go:build mote

package os

// Errors are the stock values: a syscall.Errno or one of io/fs's, wrapped once.

import (
	"internal/oserror"
	"io/fs"
	"syscall"
)

var (
	ErrInvalid    = oserror.ErrInvalid
	ErrPermission = oserror.ErrPermission
	ErrExist      = oserror.ErrExist
	ErrNotExist   = oserror.ErrNotExist
	ErrClosed     = oserror.ErrClosed
)

type PathError = fs.PathError

// A LinkError is the failure of an operation on two paths.
type LinkError struct {
	Op, Old, New string
	Err          error
}

func (e *LinkError) Error() string { return e.Op + " " + e.Old + " " + e.New + ": " + e.Err.Error() }
func (e *LinkError) Unwrap() error { return e.Err }

// A SyscallError is the failure of a system call that takes no path.
type SyscallError struct {
	Syscall string
	Err     error
}

func (e *SyscallError) Error() string { return e.Syscall + ": " + e.Err.Error() }
func (e *SyscallError) Unwrap() error { return e.Err }
func (e *SyscallError) Timeout() bool { return timedOut(e.Err) }

// NewSyscallError returns nil if err is nil.
func NewSyscallError(call string, err error) error {
	if err != nil {
		err = &SyscallError{call, err}
	}
	return err
}

// pathError returns nil if err is nil.
//
//go:noinline
func pathError(op, path string, err error) error {
	if err != nil {
		err = &PathError{Op: op, Path: path, Err: err}
	}
	return err
}

func IsExist(err error) bool      { return means(cause(err), ErrExist) }
func IsNotExist(err error) bool   { return means(cause(err), ErrNotExist) }
func IsPermission(err error) bool { return means(cause(err), ErrPermission) }
func IsTimeout(err error) bool    { return timedOut(cause(err)) }

// cause removes one wrapper, and only one of this package: the Is functions are narrower than errors.Is.
func cause(err error) error {
	switch err.(type) {
	case *PathError, *LinkError, *SyscallError:
		return err.(interface{ Unwrap() error }).Unwrap()
	}
	return err
}

func means(err, target error) bool {
	if errno, ok := err.(syscall.Errno); ok {
		return errno.Is(target)
	}
	return err == target
}

func timedOut(err error) bool {
	timer, ok := err.(interface{ Timeout() bool })
	return ok && timer.Timeout()
}

// retry repeats a system call for as long as signals interrupt it.
func retry(call func() error) error {
	for {
		if err := call(); err != syscall.EINTR {
			return err
		}
	}
}
