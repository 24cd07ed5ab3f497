// Package hook is the part of mote that the go command calls back.
//
// As -toolexec it stands before the compiler, and in place of the linker. It
// sees their final arguments, so the user's -gcflags and -ldflags need no
// merging. As -exec it stands before a test binary or a
// program to be run.
package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/mote/mote/internal/cache"
	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/link"
	"github.com/mote/mote/internal/output"
)

// Verb is the first argument with which the go command starts mote.
const Verb = "hook"

// configVar carries the Config, as JSON, through the go command.
const configVar = "MOTE_HOOK"

// A Role says what the rest of a hook's arguments are.
type Role string

const (
	Tool Role = "tool" // a command line of the compiler, linker or another tool
	Test Role = "test" // a command line of a test binary
	Keep Role = "keep" // the path of a program that "go run" has linked

	Locate Role = "locate" // a command line of a tool, of which only the path is wanted
)

// Config is what mote tells its hooks.
type Config struct {
	GoVersion   string
	StockGOROOT string
	LinkerID    string // changes whenever the linker's output may
	Mode        link.Mode
	LowPause    bool // compile with write barriers
	Inquiry     Inquiry
	Toolexec    []string // the user's own -toolexec
	Exec        []string // the user's own -exec
	Overridden  []string // the names of the variables that mote sets for the go command
	UserEnv     []string // the user's settings of those, as NAME=value
	Cache       cache.Cache
	Box         Box
	Output      output.Place
	Reply       string // the file in which Keep leaves the program's lasting path, and Locate the tool's
}

// Setting returns the environment entry that hands c to the hooks.
func (c *Config) Setting() (string, error) {
	data, err := json.Marshal(c)
	return configVar + "=" + string(data), err
}

// Command returns the value for -toolexec or -exec that calls the hook.
func Command(role Role) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return goargs.Join(self, Verb, string(role))
}

var errNotFromGo = errors.New("only the go command, started by mote, calls mote " + Verb)

func readConfig() (*Config, error) {
	c := new(Config)
	if json.Unmarshal([]byte(os.Getenv(configVar)), c) != nil {
		return nil, errNotFromGo
	}
	return c, nil
}

// Main runs a hook. args are those after Verb.
func Main(args []string) error {
	c, err := readConfig()
	if err != nil || len(args) < 2 {
		return errNotFromGo
	}
	switch role, command := Role(args[0]), args[1:]; role {
	case Tool:
		return c.runTool(command)
	case Test:
		return c.runTest(command)
	case Keep:
		return c.keep(command[0])
	case Locate:
		return errors.Join(os.WriteFile(c.Reply, []byte(command[0]), 0o600), errors.New("the toolchain is found"))
	default:
		return fmt.Errorf("unknown hook %q", role)
	}
}

// Become replaces this process with the command, which so inherits its
// descriptors, its signals and the parent that awaits its status.
func Become(command, env []string) error {
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return fmt.Errorf("starting %s: %w", path, syscall.Exec(path, command, env))
}
