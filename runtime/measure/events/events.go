// Package events is the log in which a program built for tracing records what its runtime does.
//
// The log is memory that the program shares with the mote command, so it survives any way of ending.
// A writer claims a slot with one atomic add, takes no lock, and sets the Kind last.
// The order of the slots is therefore the order of cause and effect, and a slot without a Kind is unfinished.
package events

import "sync/atomic"

// PathVariable names the environment variable that gives the log's file.
const PathVariable = "MOTE_TRACE"

// A Kind says what happened, and what an Event's Value is.
type Kind uint8

const (
	Enter Kind = iota + 1 // the kernel has handed over
	Boot                  // the log is open, and boot goes on
	Init                  // the address of a package initialiser that is about to run
	Main                  // main.main is about to run
	Exit                  // it has returned, or called os.Exit

	Start      // the address of a new goroutine's function
	Run        // a goroutine runs, or goes on after a system call
	Ready      // the id of the goroutine that made it runnable, or 0 for the scheduler
	Block      // the wait reason
	Syscall    // a goroutine enters the kernel
	End        // a goroutine is dead
	MoveStack  // the new stack's size
	BeginCycle // the bytes in the heap before a collection
	EndCycle   // and after it
)

// An Event is one slot of the log.
type Event struct {
	Ticks     int64 // of the processor's time-stamp counter
	Goroutine uint64
	Value     uint64
	Thread    uint32
	Kind      Kind
}

// A Log keeps the first events, and counts the rest.
type Log struct {
	Header
	Events [1 << 20]Event
}

// A Header is all that must be reset between runs, besides the events that were used.
type Header struct {
	Count    uint64
	Owned    uint32
	LastKind Kind // later kinds are not recorded
}

// Claim reports whether the caller is the log's first process. A child that inherits the path is not.
func (l *Log) Claim() bool { return atomic.CompareAndSwapUint32(&l.Owned, 0, 1) }

// Next returns the slot for an event of the given kind, or nil if it is not to be kept.
//
//go:nosplit
func (l *Log) Next(kind Kind) *Event {
	if kind <= l.LastKind {
		if i := atomic.AddUint64(&l.Count, 1) - 1; i < uint64(len(l.Events)) {
			return &l.Events[i]
		}
	}
	return nil
}
