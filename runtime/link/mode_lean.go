//go:build mote && motelean

package runtime

// lean is set by -lean. Such a program does not link threads only to collect a large heap with them.
const lean = true
