//go:build mote

// Where print writes. A statement gathers its output, so that it makes one write and does not mix with another thread's.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

var output struct {
	lock   mutex
	length uint
	buffer [outputSize]byte
}

const outputSize = 512

func printlock() {
	mp := acquirem()
	if mp.printDepth++; mp.printDepth == 1 && mp.capture == nil {
		output.lock.lock()
	}
}

func printunlock() {
	mp := getg().m
	if mp.printDepth == 1 && mp.capture == nil {
		flushOutput()
		output.lock.unlock()
	}
	mp.printDepth--
	releasem(mp)
}

func gwrite(b []byte) {
	if capture := getg().m.capture; capture != nil {
		// Slicing would check bounds, and so link panics into every program.
		n := copy(*capture, b)
		*capture = sliceAt[byte](add(unsafe.Pointer(unsafe.SliceData(*capture)), uintptr(n)), len(*capture)-n)
		return
	}
	printlock()
	for _, c := range b {
		output.buffer[output.length%outputSize] = c
		if output.length++; output.length == outputSize {
			flushOutput()
		}
	}
	printunlock()
}

func flushOutput() {
	text := sliceAt[byte](unsafe.Pointer(&output.buffer), int(output.length))
	output.length = 0
	writeAll(2, text)
	if crash.fd != 0 && getg().m.crashing && !crash.uncopied {
		writeAll(crash.fd-1, text)
	}
}

// writeAll gives up only on an error, which there is nowhere to report.
func writeAll(fd int, text []byte) {
	for len(text) > 0 {
		if n := linux.Write(fd, text); 0 < n && n <= len(text) {
			text = text[n:]
		} else if n != -linux.EINTR {
			return
		}
	}
}
