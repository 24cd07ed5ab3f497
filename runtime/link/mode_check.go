//go:build mote && motecheck

// The checking mode (-check) collects very often, moves every stack each time, poisons freed memory and
// verifies the heap, so that a pointer that the runtime loses track of fails at once.

package runtime

const checking = true
