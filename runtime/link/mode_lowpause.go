//go:build mote && motelowpause

package runtime

// With -lowpause, collection runs beside the program; see concurrent.go.
const lowPause = true

// ifLowPause is the length of arrays that only this mode has room for.
const ifLowPause = 1

// These are in asm/barrier_amd64.s.

func gcWriteBarrier1()
func gcWriteBarrier2()
func gcWriteBarrier3()
func gcWriteBarrier4()
func gcWriteBarrier5()
func gcWriteBarrier6()
func gcWriteBarrier7()
func gcWriteBarrier8()

// shade logs a word, as a compiled barrier would.
func shade(word uintptr)
