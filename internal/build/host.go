package build

// Hosts that can build programs but not run them.

import (
	"fmt"
	"runtime"
)

// Host names the system that mote itself runs on.
const Host = runtime.GOOS + "/" + runtime.GOARCH

// CannotRun is the error of a command that has to run the program, on a host other than the target.
func CannotRun(command, advice string) error {
	return fmt.Errorf("%s has to run a linux/amd64 program, and this host is %s; %s", command, Host, advice)
}

// checkHost refuses a command line that would start a program here, unless -exec says how.
func (b *Build) checkHost() error {
	dryRun, _ := b.settings.On("n")
	compileOnly, _ := b.settings.On("c")
	switch {
	case Host == "linux/amd64" || len(b.hooks.Exec) > 0 || dryRun:
	case b.verb == "run":
		return CannotRun("run", "use mote build, or name an emulator with -exec")
	case b.verb == "test" && !compileOnly:
		return CannotRun("test", "use mote test -c, or name an emulator with -exec")
	}
	return nil
}
