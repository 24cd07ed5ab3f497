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
	printlock()
	capture := getg().m.capture
	for _, c := range b {
		if capture == nil {
			output.buffer[output.length%outputSize] = c
			if output.length++; output.length == outputSize {
				flushOutput()
			}
		} else if rest := *capture; len(rest) > 0 {
			rest[0], *capture = c, rest[1:]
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
