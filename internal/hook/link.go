package hook

// The tool hook's stand-in for Go's linker.

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/pprof"
	"slices"

	"github.com/mote/mote/internal/link"
)

// LinkerName is the name under which mote is started by the user's own -toolexec, which takes it for Go's linker.
const LinkerName = "link"

// An Inquiry asks the link for a report as well.
type Inquiry struct {
	File string // where to put it, as JSON; empty for no report
	Why  string // as for link.Inquire
}

// Linker is mote's main function when it is started under LinkerName.
func Linker(args []string) error {
	c, err := readConfig()
	if err != nil {
		return err
	}
	if slices.Equal(args, []string{"-V=full"}) {
		_, err := fmt.Println(LinkerName, "version", c.GoVersion)
		return err
	}
	return c.linkHere(args)
}

// asLinker calls use with a command line that starts with a link to mote, in place of Go's linker.
func asLinker(command []string, use func(command []string) error) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "mote-link-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	linker := filepath.Join(dir, LinkerName)
	if err := os.Symlink(self, linker); err != nil {
		return err
	}
	return use(append([]string{linker}, command[1:]...))
}

// link writes to the go command's work directory, so a failure here leaves the user's files as they were.
func (c *Config) link(command []string) error {
	if len(c.Toolexec) == 0 {
		return c.linkHere(command[1:])
	}
	return asLinker(command, func(command []string) error { return c.toolCmd(command).Run() })
}

func (c *Config) linkHere(args []string) error {
	if !c.Mode.Debug && c.Inquiry.File == "" {
		debug.SetGCPercent(-1) // nearly all that is allocated stays in use until the process ends
	}
	flags, err := parseLink(os.Getenv("TOOLEXEC_IMPORTPATH"), args)
	if err != nil {
		return err
	}
	if flags.CPUProfile != "" {
		stop, err := startProfile(flags.CPUProfile)
		if err != nil {
			return err
		}
		defer stop()
	}
	opts := link.Options{Mode: c.Mode, Flags: flags, GOROOT: c.StockGOROOT, SourceRoot: os.Getenv("GOROOT"), Log: os.Stdout}
	if err := c.Box.join(&opts); err != nil {
		return err
	}
	if c.Inquiry.File == "" {
		return link.Link(opts)
	}
	report, err := link.Inquire(opts, c.Inquiry.Why)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return os.WriteFile(c.Inquiry.File, encoded, 0o600)
}

// parseLink reads the command line that links a main package.
func parseLink(importPath string, args []string) (link.Flags, error) {
	const cgo = "runtime/cgo"
	flags, err := link.ParseFlags(args)
	if err == nil && flags.Imports(cgo) && importPath != cgo+".test" {
		err = fmt.Errorf("package %s needs cgo, which is not supported; drop the import, or use go build", cgo)
	}
	return flags, err
}

func startProfile(path string) (stop func(), err error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		f.Close()
	}, pprof.StartCPUProfile(f)
}
