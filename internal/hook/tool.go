package hook

// The tool hook. The go command keys its cache by each tool's answer to
// -V=full, so whatever we add to a tool's work is added to that answer. The
// compiler's answer names only flags: the runtime's sources are hashed by the
// go command, and a new mote recompiles nothing by itself.

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mote/mote/internal/goroot"
	"github.com/mote/mote/internal/object"
	"github.com/mote/mote/internal/pack"
	"github.com/mote/mote/internal/prune"
)

const (
	noBarriers = "-wb=false" // the collector stops the world
	asRuntime  = "-+"        // no hidden allocation, preemption or instrumentation; overrides -N
	inlined    = "-l=0"      // overrides -l, which would overflow the runtime's nosplit chains

	// The linker drops the initialiser of an unused map only if the compiler has set it apart,
	// which by default it does for large ones. Two small maps in package unicode hold 12 KB.
	smallMapsApart = "-d=wrapglobalmapctl=2"
)

// runtimeRules give the compiler's extra flags for the packages that make up
// the runtime. The compiler has its own list for -+, which has Go's packages but not ours.
var runtimeRules = []struct {
	path  string // an import path, or with a final slash all below it
	flags []string
}{
	{"runtime", []string{inlined}},
	{"internal/abi", []string{inlined}},
	{"internal/runtime/", []string{inlined}},
	{"vendor/" + goroot.SubsystemPrefix, []string{asRuntime, inlined}},
}

// runtimeFlags returns nil for a package that is no part of the runtime.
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
	case tool == "link":
		return c.link(command)
	case tool == "compile":
		command = compileCommand(command)
	case tool == "cover":
		command = coverCommand(command)
	case tool == "go": // "go tool covdata", which go first builds, and for that needs the stock runtime
		env = slices.DeleteFunc(env, func(setting string) bool { return strings.HasPrefix(setting, "GOROOT=") })
		env = append(env, "GOROOT="+c.StockGOROOT)
	}
	return Become(slices.Concat(c.Toolexec, command), env)
}

// compileCommand puts our flags after the user's, since the last setting of a flag counts.
func compileCommand(command []string) []string {
	at := slices.Index(command, "-importcfg")
	if at < 0 {
		return command
	}
	importPath, flags := valueOf(command, "-p"), []string{noBarriers}
	if importPath == "unicode" {
		flags = append(flags, smallMapsApart)
	}
	return slices.Concat(command[:at], flags, runtimeFlags(importPath), command[at:])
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
	if len(c.Toolexec) > 0 {
		cmd := c.toolCmd(command)
		cmd.Stdout = nil
		out, err := cmd.Output()
		if err != nil {
			return err
		}
		id = strings.TrimSpace(string(out))
	}
	switch tool {
	case "compile":
		id += fmt.Sprint(" mote ", noBarriers, smallMapsApart, runtimeRules)
	case "link":
		id += fmt.Sprintf(" mote %s %+v", c.PackerID, c.Pack)
	}
	_, err := fmt.Println(id)
	return err
}

// link links and packs. The output is still in the go command's work
// directory, so a failure here leaves the user's files as they were.
func (c *Config) link(command []string) error {
	if err := checkLink(command); err != nil {
		return err
	}
	flags := append([]string{"-linkmode=internal"}, pack.LinkFlags(c.Pack)...)
	if os.Getenv("GOROOT") != "" { // cleared by -trimpath
		// A program that looks for Go's sources or tools wants the stock ones.
		flags = append(flags, "-X=runtime.defaultGOROOT="+c.StockGOROOT)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(valueOf(command, "-importcfg")), "pruned")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if command, err = c.prune(command, scratch); err != nil {
		return err
	}
	mainArchive := len(command) - 1
	if err := c.toolCmd(slices.Insert(command, mainArchive, flags...)).Run(); err != nil {
		return err
	}
	return pack.File(valueOf(command, "-o"), c.Pack)
}

// prune returns the linker's command line for the pruned program, whose files it puts in scratch.
func (c *Config) prune(command []string, scratch string) ([]string, error) {
	config, err := os.ReadFile(valueOf(command, "-importcfg"))
	if err != nil {
		return nil, err
	}
	mainArchive := command[len(command)-1]
	packages := []object.Package{{Path: "main", File: mainArchive}}
	for line := range strings.Lines(string(config)) {
		entry, isPackage := strings.CutPrefix(strings.TrimSpace(line), "packagefile ")
		if path, file, _ := strings.Cut(entry, "="); isPackage && file != mainArchive {
			packages = append(packages, object.Package{Path: path, File: file})
		}
	}
	entry := cmp.Or(valueOf(command, "-E"), "_rt0_amd64_linux")
	if packages, err = prune.Packages(c.StockGOROOT, packages, entry, scratch); err != nil {
		return nil, err
	}
	for _, pkg := range packages[1:] { // of two lines for a package, the later counts
		config = fmt.Appendf(config, "\npackagefile %s=%s", pkg.Path, pkg.File)
	}
	path := filepath.Join(scratch, "importcfg")
	return slices.Concat(command[:len(command)-1], []string{"-importcfg", path, packages[0].File}), os.WriteFile(path, config, 0o666)
}

// checkLink refuses programs that need a dynamic loader.
func checkLink(command []string) error {
	packages, err := os.ReadFile(valueOf(command, "-importcfg"))
	if err != nil {
		return err
	}
	for _, path := range []string{"plugin", "runtime/cgo"} {
		ownTest := os.Getenv("TOOLEXEC_IMPORTPATH") == path+".test"
		if !ownTest && strings.Contains(string(packages), "packagefile "+path+"=") {
			return fmt.Errorf("package %s needs cgo, which is not supported; drop the import, or use go build", path)
		}
	}
	return nil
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
