//go:build mote

// Package runtime is mote's Go runtime for linux/amd64. docs/runtime.md is the guide to reading it.
//
// Runtime code differs from ordinary Go in a few ways:
//   - It may not let a variable or closure escape to the heap. Explicit new and make are allowed.
//   - A signal never preempts it, but any call that is not nosplit may move the stack, switch goroutine or
//     collect. Holding a mutex, or acquirem, rules out the last two.
//   - gs, Ms, Ps and sudogs live outside the heap, and the collector follows only the pointers that scanG names.
//   - A program links only what it can reach. Where a part that every program links calls
//     an optional one, link/gate.go says what else must be linked for that call to happen.

package runtime
