package hook

// What the tool hook does around the linker.

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/mote/mote/internal/object"
	"github.com/mote/mote/internal/pack"
	"github.com/mote/mote/internal/prune"
)

// link prunes, links and packs. The output is still in the go command's work
// directory, so a failure here leaves the user's files as they were.
func (c *Config) link(command []string) error {
	debug.SetGCPercent(400) // nearly all that is allocated stays in use until the process ends
	importcfg := valueOf(command, "-importcfg")
	config, err := os.ReadFile(importcfg)
	if err != nil {
		return err
	}
	if err := checkLink(config); err != nil {
		return err
	}
	flags := append([]string{"-linkmode=internal"}, pack.LinkFlags(c.Pack)...)
	if os.Getenv("GOROOT") != "" { // cleared by -trimpath
		// A program that looks for Go's sources or tools wants the stock ones.
		flags = append(flags, "-X=runtime.defaultGOROOT="+c.StockGOROOT)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(importcfg), "pruned")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if command, err = c.prune(command, config, scratch); err != nil {
		return err
	}
	mainArchive := len(command) - 1
	if err := c.toolCmd(slices.Insert(command, mainArchive, flags...)).Run(); err != nil {
		return err
	}
	return pack.File(valueOf(command, "-o"), c.Pack)
}

// prune returns the linker's command line for the pruned program, whose files it puts in scratch.
func (c *Config) prune(command []string, config []byte, scratch string) ([]string, error) {
	if cmp.Or(valueOf(command, "-strictdups"), "0") != "0" {
		return command, nil // the linker is to compare definitions as the compiler wrote them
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
	packages, err := prune.Packages(packages, prune.Options{GOROOT: c.StockGOROOT, Entry: entry, DWARF: c.Pack.Debug, Scratch: scratch})
	if err != nil {
		return nil, err
	}
	for _, pkg := range packages[1:] { // of two lines for a package, the later counts
		config = fmt.Appendf(config, "\npackagefile %s=%s", pkg.Path, pkg.File)
	}
	path := filepath.Join(scratch, "importcfg")
	return slices.Concat(command[:len(command)-1], []string{"-importcfg", path, packages[0].File}), os.WriteFile(path, config, 0o666)
}

// checkLink refuses programs that need a dynamic loader.
func checkLink(config []byte) error {
	const path = "runtime/cgo"
	ownTest := os.Getenv("TOOLEXEC_IMPORTPATH") == path+".test"
	if !ownTest && strings.Contains(string(config), "packagefile "+path+"=") {
		return fmt.Errorf("package %s needs cgo, which is not supported; drop the import, or use go build", path)
	}
	return nil
}
