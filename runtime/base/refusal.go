//go:build mote

// When the kernel says no.
//
// Any system call can fail: a seccomp filter may forbid it, or a limit may be used up. Where the runtime can do without
// one, it says so at the call. Any other goes through must. TestRefusedSystemCalls tries each.

package runtime

import "github.com/mote/mote/runtime/system/linux"

// must ends the program if the result of a call is an error.
//
//go:nosplit
func must(call string, result int) {
	if result < 0 {
		refused(call, result, "a system call that the runtime needs has failed")
	}
}

// outOfMemory is given the result of mmap, which tells a full memory from, say, the limit on locked pages.
func outOfMemory(result int) {
	const message = "out of memory"
	if result == -linux.ENOMEM {
		throw(message)
	}
	refused("mmap", result, message)
}

//go:nosplit
//go:noinline
func refused(call string, result int, message string) {
	systemstack(func() {
		print("runtime: ", call, " failed with errno ", -result, "\n")
		fatal(message)
	})
}
