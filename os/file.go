//go:build mote

package os

// Opening, reading, writing and closing.
//
// Every method but Name takes a nil file, for which it returns ErrInvalid.

import (
	"io"
	"syscall"
	"unsafe"
)

const (
	O_RDONLY int = syscall.O_RDONLY
	O_WRONLY int = syscall.O_WRONLY
	O_RDWR   int = syscall.O_RDWR
	O_APPEND int = syscall.O_APPEND
	O_CREATE int = syscall.O_CREAT
	O_EXCL   int = syscall.O_EXCL
	O_SYNC   int = syscall.O_SYNC
	O_TRUNC  int = syscall.O_TRUNC
)

// A File is an open descriptor. It is safe for concurrent use.
type File struct {
	s *shared // apart, because programs copy Files: *os.Stdout = *log
}

// shared is what only the program keeps alive. Its descriptor outlives it, to be closed.
type shared struct {
	d         *descriptor
	name      string
	unblocked bool   // O_NONBLOCK is our doing, and Fd undoes it
	listed    []byte // directory records not yet returned; guarded by the turn to read
	sought    uint32 // atomic; 1 if Seek has made those records stale
}

var (
	Stdin  = &File{&shared{d: &descriptor{number: 0}, name: "/dev/stdin"}}
	Stdout = &File{&shared{d: &descriptor{number: 1}, name: "/dev/stdout"}}
	Stderr = &File{&shared{d: &descriptor{number: 2}, name: "/dev/stderr"}}
)

// NewFile takes over a descriptor. It returns nil for a negative one.
func NewFile(fd uintptr, name string) *File {
	if int(fd) < 0 {
		return nil
	}
	return adopt(int(fd), name).closeWhenLost()
}

func adopt(fd int, name string) *File {
	return &File{&shared{d: &descriptor{number: fd}, name: name}}
}

func Open(name string) (*File, error)   { return OpenFile(name, O_RDONLY, 0) }
func Create(name string) (*File, error) { return OpenFile(name, O_RDWR|O_CREATE|O_TRUNC, 0o666) }

func OpenFile(name string, flag int, perm FileMode) (*File, error) {
	f, err := open(name, flag, perm)
	if err != nil {
		return nil, err
	}
	// Close can interrupt only a call that waits in poll. Regular files ignore the flag.
	f.s.unblocked = flag&syscall.O_NONBLOCK == 0 && f.s.d.setFlags(f.s.d.flags()|syscall.O_NONBLOCK)
	return f.closeWhenLost(), nil
}

func open(name string, flag int, perm FileMode) (*File, error) {
	var fd int
	err := acquire(func() (err error) {
		fd, err = syscall.Open(name, flag|syscall.O_CLOEXEC, kernelMode(perm))
		return err
	})
	if err != nil {
		return nil, pathError("open", name, err)
	}
	return adopt(fd, name), nil
}

func (f *File) Name() string { return f.s.name }

// Fd returns the descriptor, which lasts only as long as f, or ^uintptr(0) if there is none.
func (f *File) Fd() uintptr {
	if f == nil || !f.s.d.hold(0) {
		return ^uintptr(0)
	}
	defer f.s.d.release()
	if f.s.unblocked {
		f.s.d.setFlags(f.s.d.flags() &^ syscall.O_NONBLOCK)
	}
	return uintptr(f.s.d.number)
}

func (f *File) Close() error {
	if f == nil {
		return ErrInvalid
	}
	if f.s == nil {
		return syscall.EINVAL
	}
	return pathError("close", f.s.name, f.s.d.close())
}

func (f *File) Read(b []byte) (n int, err error) {
	if f == nil {
		return 0, ErrInvalid
	}
	s := f.s
	if !s.d.begin(reading) {
		return 0, pathError("read", s.name, ErrClosed)
	}
	if len(b) > 0 {
		n, err = s.d.transfer(reading, b)
	}
	s.d.end(reading)
	if n == 0 && err == nil && len(b) > 0 {
		return 0, io.EOF
	}
	return n, pathError("read", s.name, err)
}

// sigpipe ends the process, unless it handles or ignores SIGPIPE.
//
//go:linkname sigpipe
func sigpipe()

func (f *File) Write(b []byte) (n int, err error) {
	if f == nil {
		return 0, ErrInvalid
	}
	s := f.s
	if !s.d.begin(writing) {
		return 0, pathError("write", s.name, ErrClosed)
	}
	n, err = s.d.writeAll(b)
	s.d.end(writing)
	if err == syscall.EPIPE && (s.d.number == 1 || s.d.number == 2) {
		sigpipe()
	}
	return n, pathError("write", s.name, err)
}

// writeAll hands the kernel an empty b too: it makes a datagram, or finds an error.
func (d *descriptor) writeAll(b []byte) (done int, err error) {
	for {
		n, err := d.transfer(writing, b[done:])
		if done += n; err != nil || done == len(b) {
			return done, err
		}
		if n == 0 {
			return done, io.ErrUnexpectedEOF
		}
	}
}

func (f *File) WriteString(s string) (int, error) {
	return f.Write(unsafe.Slice(unsafe.StringData(s), len(s)))
}

// ReadFile returns what it has read even with an error.
func ReadFile(name string) ([]byte, error) {
	f, err := open(name, O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// The size is only a hint: files grow, and those in /proc claim to be empty.
	// Room beyond it lets us meet the end without growing.
	var stat syscall.Stat_t
	syscall.Fstat(f.s.d.number, &stat)
	data := make([]byte, 0, stat.Size+512)
	for err == nil {
		if len(data) == cap(data) {
			data = append(data, 0)[:len(data)]
		}
		var n int
		n, err = f.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
	}
	if err == io.EOF {
		err = nil
	}
	return data, err
}

func WriteFile(name string, data []byte, perm FileMode) error {
	f, err := open(name, O_WRONLY|O_CREATE|O_TRUNC, perm)
	if err != nil {
		return err
	}
	_, writeErr := f.Write(data)
	if closeErr := f.Close(); writeErr == nil {
		return closeErr
	}
	return writeErr
}

// Pipe returns the two ends of a new pipe.
func Pipe() (r, w *File, err error) {
	var ends [2]int
	if err := acquire(func() error { return syscall.Pipe2(ends[:], syscall.O_CLOEXEC|syscall.O_NONBLOCK) }); err != nil {
		return nil, nil, NewSyscallError("pipe2", err)
	}
	r, w = adopt(ends[0], "|0"), adopt(ends[1], "|1")
	r.s.unblocked, w.s.unblocked = true, true
	return r.closeWhenLost(), w.closeWhenLost(), nil
}
