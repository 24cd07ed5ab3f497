package hook

// The hooks that stand before the user's own programs, which must not see
// the environment that mote made for the go command.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mote/mote/internal/cache"
	"github.com/mote/mote/internal/goroot"
)

func (c *Config) runTest(command []string) error {
	if len(c.Exec) == 0 {
		command = withTestLog(command)
	}
	return Become(slices.Concat(c.Exec, command), c.userEnv())
}

// userEnv returns the environment that "go test" would have given a test.
func (c *Config) userEnv() []string {
	derivedBin := "PATH=" + filepath.Join(os.Getenv("GOROOT"), "bin")
	var env []string
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if rest, ok := strings.CutPrefix(setting, derivedBin); ok {
			setting = "PATH=" + filepath.Join(c.StockGOROOT, "bin") + rest
		}
		if name != configVar && !slices.Contains(c.Overridden, name) {
			env = append(env, setting)
		}
	}
	return append(env, c.UserEnv...)
}

// withTestLog lets the go command cache a test's result. For that it needs the
// list of files and variables that the test read, beside the binary, but it
// does not ask for one under -exec, which might run the test on another machine.
func withTestLog(command []string) []string {
	workDir := filepath.Dir(command[0])
	if _, err := os.Stat(filepath.Join(workDir, "importcfg.link")); err != nil {
		return command
	}
	for _, uncached := range []string{"-test.count", "-test.bench", "-test.fuzz"} {
		if valueOf(command, uncached) != "" {
			return command
		}
	}
	return slices.Insert(command, 1, "-test.testlogfile="+filepath.Join(workDir, "testlog.txt"))
}

// keep copies a program to where it outlives the go command. "go run" would
// stay between the user and the program, hiding its status and its signals.
func (c *Config) keep(program string) error {
	data, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	name := filepath.Base(program)
	dir, _, err := c.Cache.Ensure(cache.Programs, goroot.Files{name: data}.Sum(), func(dir string) error {
		return os.WriteFile(filepath.Join(dir, name), data, 0o777)
	})
	if err != nil {
		return err
	}
	return os.WriteFile(c.Reply, []byte(filepath.Join(dir, name)), 0o600)
}
