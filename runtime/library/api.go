//go:build mote

// Facts about the build, and the small services that the standard library expects of a runtime.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

const (
	GOOS     string = "linux"
	GOARCH   string = "amd64"
	Compiler        = "gc"
)

// The linker sets these.
var buildVersion, modinfo, defaultGOROOT string

// Version returns the release of the Go toolchain that built the program.
func Version() string { return buildVersion }

// GOROOT returns the environment's GOROOT, or else that of the build.
//
// Deprecated: it means nothing once the program is copied to another machine. Ask the go command.
func GOROOT() string {
	if root := gogetenv("GOROOT"); root != "" {
		return root
	}
	return defaultGOROOT
}

// NumCgoCall returns 0, as mote has no cgo.
func NumCgoCall() int64 { return 0 }

// Breakpoint executes a breakpoint trap.
func Breakpoint() { breakpoint() }

func breakpoint()

//go:linkname debug_modinfo runtime/debug.modinfo
func debug_modinfo() string { return modinfo }

//go:linkname syscall_Getpagesize syscall.Getpagesize
func syscall_Getpagesize() int { return linux.PageSize }

//go:linkname syscall_Setenv syscall.runtimeSetenv
func syscall_Setenv(key, value string) {
	if key == "GODEBUG" {
		godebugChanged(value)
	}
}

//go:linkname syscall_Unsetenv syscall.runtimeUnsetenv
func syscall_Unsetenv(key string) { syscall_Setenv(key, "") }

//go:linkname syscall_Clearenv syscall.runtimeClearenv
func syscall_Clearenv(map[string]int) { godebugChanged("") }

// Package syscall refers to this for programs with cgo, and never calls it in others.
//
//go:linkname syscall_cgocaller syscall.cgocaller
func syscall_cgocaller(unsafe.Pointer, ...uintptr) uintptr {
	fatal("cgo is not supported")
	return 0
}

//go:linkname fcntl
func fcntl(fd, command, arg int32) (result, errno int32) {
	if result = int32(linux.Fcntl(int(fd), int(command), int(arg))); result < 0 {
		return -1, -result
	}
	return result, 0
}

// vgetrandom says that it is unsupported, so that callers make the system call.
//
//go:linkname vgetrandom
func vgetrandom([]byte, uint32) (n int, supported bool) { return -1, false }

//go:linkname sync_throw sync.throw
func sync_throw(message string) { throw(message) }

//go:linkname sync_fatal sync.fatal
func sync_fatal(message string) { fatal(message) }

//go:linkname mutex_throw internal/sync.throw
func mutex_throw(message string) { throw(message) }

//go:linkname mutex_fatal internal/sync.fatal
func mutex_fatal(message string) { fatal(message) }

//go:linkname rand_fatal crypto/rand.fatal
func rand_fatal(message string) { fatal(message) }

//go:linkname sysrand_fatal crypto/internal/sysrand.fatal
func sysrand_fatal(message string) { fatal(message) }

//go:linkname fips_fatal crypto/internal/fips140.fatal
func fips_fatal(message string) { fatal(message) }

//go:linkname fips_getIndicator crypto/internal/fips140.getIndicator
func fips_getIndicator() uint8 { return getg().fipsIndicator }

//go:linkname fips_setIndicator crypto/internal/fips140.setIndicator
func fips_setIndicator(indicator uint8) { getg().fipsIndicator = indicator }

//go:linkname fips_isBypassed crypto/fips140.isBypassed
func fips_isBypassed() bool { return getg().fipsBypass }

//go:linkname fips_setBypass crypto/fips140.setBypass
func fips_setBypass() { getg().fipsBypass = true }

//go:linkname fips_unsetBypass crypto/fips140.unsetBypass
func fips_unsetBypass() { getg().fipsBypass = false }

// Data-independent timing is a mode of arm64 processors, so here there is nothing to switch.
//
//go:linkname subtle_setDITEnabled crypto/subtle.setDITEnabled
func subtle_setDITEnabled() (wasEnabled bool) { return false }

//go:linkname subtle_setDITDisabled crypto/subtle.setDITDisabled
func subtle_setDITDisabled() {}
