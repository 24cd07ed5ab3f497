//go:build mote

package os

// Closing the files that a program has lost.
//
// A finalizer would do it, but needs a goroutine and so links the whole scheduler.
// Instead we keep a weak pointer to each file that we hand out, and look them over
// when another is opened: each time the list has doubled, and, after a collection,
// when the process has run out of descriptors.

import (
	"runtime"
	"sync"
	"syscall"
	"weak"
)

type loan struct {
	user weak.Pointer[shared]
	d    *descriptor
	next *loan
}

var loans struct {
	sync.Mutex
	first           *loan
	count, reviewAt int
}

// lend arranges for f to be closed if it is lost.
func (f *File) lend() *File {
	loans.Lock()
	loans.first = &loan{weak.Make(f.s), f.s.d, loans.first}
	loans.count++
	due := loans.count > loans.reviewAt
	loans.Unlock()
	if due {
		closeLost()
	}
	return f
}

// closeLost also forgets the files that were closed properly.
func closeLost() {
	loans.Lock()
	for link := &loans.first; *link != nil; {
		if l := *link; l.d.isClosed() || l.user.Value() == nil {
			l.d.close()
			*link = l.next
			loans.count--
		} else {
			link = &l.next
		}
	}
	loans.reviewAt = 2 * loans.count
	loans.Unlock()
}

// acquire makes a system call that needs new descriptors.
func acquire(call func() error) error {
	err := retry(call)
	if err == syscall.EMFILE {
		runtime.GC()
		closeLost()
		err = retry(call)
	}
	return err
}
