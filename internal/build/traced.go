package build

// Builds whose runtime records events. They are made as with -debug, since events name code by address.

import (
	"os"
	"os/exec"
	"slices"
)

// Traced returns the same build with the runtime's tracing on.
func (b Build) Traced() *Build {
	b.userTags = append(slices.Clone(b.userTags), "motetrace")
	b.hooks.Mode.Debug = true
	return &b
}

// RunBeside is Run for a caller that has more to do afterwards. It also returns the program's path,
// unless that was not built. The program gets one more setting in its environment.
func (b *Build) RunBeside(setting string) (program string, err error) {
	if program, err = b.keptProgram(); err != nil || program == "" {
		return "", err
	}
	command := slices.Concat(b.hooks.Exec, []string{program}, b.args.Rest)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), setting)
	return program, runInForeground(cmd)
}
