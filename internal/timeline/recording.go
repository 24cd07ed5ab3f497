// Package timeline is the mote command's side of a tracing build: it makes the log that the program
// writes (see runtime/measure/events), and turns it into Chrome's trace format.
package timeline

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mote/mote/runtime/measure/events"
)

// Ticks reads the clock that events are stamped with.
func Ticks() int64

// A Recording is a log for one run at a time. It lives in memory, and takes only as much as is written.
type Recording struct {
	file   *os.File
	memory []byte
	log    *events.Log

	// Both clocks at one instant, from which to find the rate of ticks.
	began      time.Time
	beganTicks int64
}

// NewRecording returns an empty log for events up to the given kind. The caller must Close it.
func NewRecording(last events.Kind) (*Recording, error) {
	const size = int(unsafe.Sizeof(events.Log{}))
	fd, err := unix.MemfdCreate("mote-trace", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	r := &Recording{file: os.NewFile(uintptr(fd), "the trace's log")}
	if err = r.file.Truncate(int64(size)); err == nil {
		r.memory, err = unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if err != nil {
		r.file.Close()
		return nil, fmt.Errorf("making the trace's log: %w", err)
	}
	r.log = (*events.Log)(unsafe.Pointer(&r.memory[0]))
	r.log.LastKind = last
	r.began, r.beganTicks = time.Now(), Ticks()
	return r, nil
}

// Close frees the log.
func (r *Recording) Close() error { return errors.Join(unix.Munmap(r.memory), r.file.Close()) }

// Path is the value of events.PathVariable that leads a program to the log.
func (r *Recording) Path() string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), r.file.Fd()) }

// Take empties the log of a run that has ended. It also says how many events did not fit.
func (r *Recording) Take() (list []events.Event, dropped uint64, err error) {
	used := r.log.Events[:min(r.log.Count, uint64(len(r.log.Events)))]
	list = slices.DeleteFunc(slices.Clone(used), func(e events.Event) bool { return e.Kind == 0 })
	dropped = r.log.Count - uint64(len(used))
	clear(used)
	r.log.Header = events.Header{LastKind: r.log.LastKind}
	if len(list) == 0 {
		err = fmt.Errorf("the program recorded nothing: it has to be able to open %s", r.Path())
	}
	return list, dropped, err
}

// NanosecondsPerTick is measured over the time since the recording was made.
func (r *Recording) NanosecondsPerTick() float64 {
	return float64(time.Since(r.began)) / float64(Ticks()-r.beganTicks)
}
