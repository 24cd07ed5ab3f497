package hook

// The tool hook. The go command keys its cache by each tool's answer to
// -V=full, so whatever we add to a tool's work is added to that answer. The
// compiler's answer names only flags: the runtime's sources are hashed by the
// go command, and a new mote recompiles nothing by itself.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/known"
)

const (
	noBarriers = "-wb=false" // the collector stops the world, unless the build has -lowpause
	asRuntime  = "-+"        // no hidden allocation, preemption or instrumentation; overrides -N
	inlined    = "-l=0"      // overrides -l, which would overflow the runtime's nosplit chains

	// The linker drops the initialiser of an unused map only if the compiler has set it apart,
	// which by default it does for large ones. Two small maps in package unicode hold 12 KB.
	smallMapsApart = "-d=wrapglobalmapctl=2"
)

// runtimeRules give the compiler's extra flags for the packages of known.InRuntime, and for
// internal/abi, which their nosplit functions call. The compiler has its own list for -+, which has Go's packages but not ours.
var runtimeRules = []struct {
	path  string // an import path, or with a final slash all below it
	flags []string
}{
	{"runtime", []string{inlined}},
	{"internal/abi", []string{inlined}},
	{known.StockParts, []string{inlined}},
	{known.Subsystems + "gc/heap", []string{asRuntime, inlined, noBarriers}}, // the barrier itself calls it
	{known.Subsystems, []string{asRuntime, inlined}},
}

// runtimeFlags returns nil for a package that has no rule.
func runtimeFlags(importPath string) []string {
	for _, rule := range runtimeRules {
		if importPath == rule.path || strings.HasSuffix(rule.path, "/") && strings.HasPrefix(importPath, rule.path) {
			return rule.flags
		}
	}
	return nil
}

func (c *Config) runTool(command []string) error {
	tool, env := filepath.Base(command[0]), os.Environ()
	switch {
	case slices.Contains([]string{"asm", "compile", "link"}, tool) && slices.Equal(command[1:], []string{"-V=full"}):
		return c.identify(tool, command)
	case tool == "link" && c.Box.ID == Noting:
		return c.Box.note(command)
	case tool == "link":
		if err := c.link(command); err != nil {
			return err
		}
		return c.Output.Protect(os.Getenv("TOOLEXEC_IMPORTPATH"))
	case tool == "compile":
		command = c.compileCommand(command)
	case tool == "cover":
		command = coverCommand(command)
	case tool == "go": // "go tool covdata", which go first builds, and for that needs the stock runtime
		env = slices.DeleteFunc(env, func(setting string) bool { return strings.HasPrefix(setting, "GOROOT=") })
		env = append(env, "GOROOT="+c.StockGOROOT)
	}
	return Become(slices.Concat(c.Toolexec, command), env)
}

// compileCommand puts our flags after the user's, since the last setting of a flag counts.
func (c *Config) compileCommand(command []string) []string {
	at := slices.Index(command, "-importcfg")
	if at < 0 {
		return command
	}
	importPath, flags := valueOf(command, "-p"), []string{c.barrierFlag()}
	if importPath == "unicode" {
		flags = append(flags, smallMapsApart)
	}
	return slices.Concat(command[:at], flags, runtimeFlags(importPath), command[at:])
}

func (c *Config) barrierFlag() string {
	if c.LowPause {
		return "-wb=true"
	}
	return noBarriers
}

// coverCommand keeps coverage counters out of the runtime, as the go command does under -race.
func coverCommand(command []string) []string {
	importPath, _, _ := strings.Cut(os.Getenv("TOOLEXEC_IMPORTPATH"), " ")
	if at := slices.Index(command, "-mode"); at > 0 && runtimeFlags(importPath) != nil {
		command[at+1] = "regonly"
	}
	return command
}

// identify answers -V=full. Not starting the tool, unless the user's own
// -toolexec may have something to say, wins back the time that mote adds to a build.
func (c *Config) identify(tool string, command []string) error {
	id := tool + " version " + c.GoVersion
	ask := func(command []string) error {
		cmd := c.toolCmd(command)
		cmd.Stdout = nil
		out, err := cmd.Output()
		id = strings.TrimSpace(string(out))
		return err
	}
	var err error
	switch {
	case len(c.Toolexec) == 0:
	case tool == LinkerName:
		err = asLinker(command, ask)
	default:
		err = ask(command)
	}
	if err != nil {
		return err
	}
	switch tool {
	case "compile":
		id += fmt.Sprint(" mote ", c.barrierFlag(), smallMapsApart, runtimeRules)
	case "link":
		id += fmt.Sprintf(" mote %s %+v", c.LinkerID, c.Mode) + c.Box.ID
	}
	_, err = fmt.Println(id)
	return err
}

func (c *Config) toolCmd(command []string) *exec.Cmd {
	command = slices.Concat(c.Toolexec, command)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}

// valueOf returns the last value that a tool's command line gives to a flag, or "".
func valueOf(command []string, flag string) string {
	for i, word := range slices.Backward(command) {
		if value, ok := strings.CutPrefix(word, flag+"="); ok {
			return value
		}
		if word == flag && i+1 < len(command) {
			return command[i+1]
		}
	}
	return ""
}
