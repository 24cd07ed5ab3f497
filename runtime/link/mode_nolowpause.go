//go:build mote && !motelowpause

package runtime

// See mode_lowpause.go.
const (
	lowPause   = false
	ifLowPause = 0
)

// The barrier is never enabled, but code compiled without -wb=false still refers to these.

func gcWriteBarrier1() {}
func gcWriteBarrier2() {}
func gcWriteBarrier3() {}
func gcWriteBarrier4() {}
func gcWriteBarrier5() {}
func gcWriteBarrier6() {}
func gcWriteBarrier7() {}
func gcWriteBarrier8() {}
func shade(uintptr)    {}
