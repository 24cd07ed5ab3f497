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

type watchedFile struct {
	user weak.Pointer[shared]
	d    *descriptor
	next *watchedFile
}

var watched struct {
	sync.Mutex
	first           *watchedFile
	count, reviewAt int
}

func (f *File) closeWhenLost() *File {
	watched.Lock()
	watched.first = &watchedFile{weak.Make(f.s), f.s.d, watched.first}
	watched.count++
	due := watched.count > watched.reviewAt
	watched.Unlock()
	if due {
		closeLost()
	}
	return f
}

// closeLost also forgets the files that were closed properly.
func closeLost() {
	watched.Lock()
	for link := &watched.first; *link != nil; {
		if w := *link; w.d.isClosed() || w.user.Value() == nil {
			w.d.close()
			*link = w.next
			watched.count--
		} else {
			link = &w.next
		}
	}
	watched.reviewAt = 2 * watched.count
	watched.Unlock()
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
