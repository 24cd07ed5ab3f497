//go:build mote

package os

// The methods of File that never wait for a peer, and so need no turn.

import (
	"errors"
	"io"
	"sync/atomic"
	"syscall"
)

// use makes a system call on the descriptor.
func (f *File) use(op string, call func(fd int) error) error {
	if f == nil {
		return ErrInvalid
	}
	s := f.s
	if !s.d.hold(0) {
		return pathError(op, s.name, ErrClosed)
	}
	defer s.d.release()
	return pathError(op, s.name, retry(func() error { return call(s.d.number) }))
}

func (f *File) Sync() error { return f.use("sync", syscall.Fsync) }

func (f *File) Truncate(size int64) error {
	return f.use("truncate", func(fd int) error { return syscall.Ftruncate(fd, size) })
}

func (f *File) Chmod(mode FileMode) error {
	return f.use("chmod", func(fd int) error { return syscall.Fchmod(fd, kernelMode(mode)) })
}

func (f *File) Seek(offset int64, whence int) (position int64, err error) {
	err = f.use("seek", func(fd int) (err error) {
		position, err = syscall.Seek(fd, offset, whence)
		atomic.StoreUint32(&f.s.sought, 1)
		return err
	})
	return max(position, 0), err
}

func (f *File) ReadAt(b []byte, offset int64) (int, error) {
	return f.transferAt("read", syscall.Pread, b, offset)
}

func (f *File) WriteAt(b []byte, offset int64) (int, error) {
	appends := false
	f.use("", func(int) error {
		appends = f.s.d.flags()&O_APPEND != 0
		return nil
	})
	if appends { // Linux would ignore the offset
		return 0, errors.New("os: invalid use of WriteAt on file opened with O_APPEND")
	}
	return f.transferAt("write", syscall.Pwrite, b, offset)
}

func (f *File) transferAt(op string, call func(int, []byte, int64) (int, error), b []byte, offset int64) (done int, err error) {
	if f == nil {
		return 0, ErrInvalid
	}
	if offset < 0 {
		return 0, pathError(op+"at", f.s.name, errors.New("negative offset"))
	}
	for done < len(b) && err == nil {
		var n int
		err = f.use(op, func(fd int) (err error) {
			n, err = call(fd, b[done:], offset+int64(done))
			return err
		})
		switch {
		case n > 0:
			done += n
		case err == nil && op == "read":
			err = io.EOF
		case err == nil:
			err = pathError(op, f.s.name, io.ErrUnexpectedEOF)
		}
	}
	return done, err
}
