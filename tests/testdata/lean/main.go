// Cases for the lean os: all that they use of package os is in the subset.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

func main() { cases.Main() }

// show prints results, and of each error all that a program can tell.
func show(results ...any) {
	for _, result := range results {
		err, failed := result.(error)
		if !failed {
			fmt.Printf("%#v ", result)
			continue
		}
		fmt.Printf("%T %q wraps %T ", err, err, errors.Unwrap(err))
		fmt.Print(os.IsExist(err), os.IsNotExist(err), os.IsPermission(err), os.IsTimeout(err))
		for _, known := range []error{io.EOF, os.ErrClosed, os.ErrInvalid, os.ErrExist, os.ErrNotExist, os.ErrPermission} {
			fmt.Print(" ", errors.Is(err, known))
		}
	}
	fmt.Println()
}

func failure[T any](_ T, err error) error { return err }

func pipe() (r, w *os.File) {
	r, w, err := os.Pipe()
	cases.Do(err)
	return r, w
}

func rawPipe(flags int) (r, w int) {
	var ends [2]int
	cases.Do(syscall.Pipe2(ends[:], flags))
	return ends[0], ends[1]
}

// pause makes it likely that another goroutine has blocked. The cases print the same if it has not.
func pause() { time.Sleep(5 * time.Millisecond) }
