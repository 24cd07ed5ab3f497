// The command line that the go command gives to a linker, with the user's -ldflags in it.

package link

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
)

// Flags are a parsed command line.
type Flags struct {
	CPUProfile string // a file for a profile of the link itself

	output   string
	archives map[string]string // by import path
	strings  map[string]string // the values of variables, by name

	entryName        string
	codeAddress      uint64 // 0 leaves it to the layout
	funcAlign        int
	goNote, gnuNote  []byte
	moduleInfo       string
	trackingVariable string
	fipsObject       string
	strictDups       int

	limitLinknames, compressDWARF, prune, dumpCauses, verbose bool
}

// These ask for what mote does anyway, or matter only to an external or dynamic linker. Mote's own flags take the place of -s and -w.
var (
	idleSwitches = []string{"s", "w", "a", "n", "d", "aslr", "bindnow"}
	idleSettings = []string{"extld", "extldflags", "extar", "libgcc", "tmpdir", "installsuffix", "L"}
)

// ParseFlags reads the arguments, and the import configuration that they name. It refuses a flag that it cannot honour.
func ParseFlags(args []string) (Flags, error) {
	f := Flags{archives: map[string]string{}, strings: map[string]string{}}
	var importConfig, goBuildID, gnuBuildID string
	set := flag.NewFlagSet("link", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.StringVar(&f.output, "o", "a.out", "")
	set.StringVar(&importConfig, "importcfg", "", "")
	set.Func("X", "", f.setString)
	set.StringVar(&f.entryName, "E", known.Entry, "")
	set.Uint64Var(&f.codeAddress, "T", 0, "")
	set.IntVar(&f.funcAlign, "funcalign", 1, "")
	set.StringVar(&goBuildID, "buildid", "", "")
	set.StringVar(&gnuBuildID, "B", "", "")
	set.StringVar(&f.trackingVariable, "k", "", "")
	set.StringVar(&f.fipsObject, "fipso", "", "")
	set.IntVar(&f.strictDups, "strictdups", 0, "")
	set.StringVar(&f.CPUProfile, "cpuprofile", "", "")
	set.BoolVar(&f.limitLinknames, "checklinkname", true, "")
	set.BoolVar(&f.compressDWARF, "compressdwarf", true, "")
	set.BoolVar(&f.prune, "prune", true, "")
	set.BoolVar(&f.dumpCauses, "dumpdep", false, "")
	set.BoolVar(&f.verbose, "v", false, "")
	set.Func("buildmode", "", oneOf("exe"))
	set.Func("linkmode", "", oneOf("internal", "auto"))
	set.Func("H", "", oneOf("linux"))
	for _, name := range idleSwitches {
		set.Bool(name, false, "")
	}
	for _, name := range idleSettings {
		set.String(name, "", "")
	}

	if err := set.Parse(args); err != nil {
		if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: "); unknown {
			return f, fmt.Errorf("the linker flag %s is not supported; remove it from -ldflags, or use go build", name)
		}
		return f, fmt.Errorf("-ldflags: %w", err)
	}
	var err error
	f.goNote = goNote(goBuildID)
	switch f.gnuNote, err = gnuNote(gnuBuildID, goBuildID); {
	case err != nil:
		return f, err
	case set.NArg() != 1:
		return f, fmt.Errorf("-ldflags: the linker takes flags and one archive, not %q", set.Args())
	case f.funcAlign < 1 || f.funcAlign > pageSize || f.funcAlign&(f.funcAlign-1) != 0:
		return f, fmt.Errorf("-ldflags: -funcalign takes a power of two up to %d", pageSize)
	case f.strictDups != 0 && f.strictDups != 2:
		return f, errors.New("-ldflags: -strictdups has no level that only warns; use -strictdups=2")
	}
	return f, f.readImportConfig(importConfig, set.Arg(0))
}

func oneOf(allowed ...string) func(string) error {
	return func(value string) error {
		if !slices.Contains(allowed, value) {
			return fmt.Errorf("it is not supported, only %s", strings.Join(allowed, " or "))
		}
		return nil
	}
}

// setString reads "importpath.name=value".
func (f *Flags) setString(definition string) error {
	variable, value, hasValue := strings.Cut(definition, "=")
	dot := strings.LastIndexByte(variable, '.')
	if !hasValue || dot < 0 {
		return errors.New("it takes the form importpath.name=value")
	}
	f.strings[object.SymbolPrefix(variable[:dot])+variable[dot:]] = value
	return nil
}

func (f *Flags) readImportConfig(path, mainArchive string) error {
	config, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("reading the import configuration: %w", err)
	}
	for line := range strings.Lines(string(config)) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch importPath, archive, hasArchive := strings.Cut(strings.TrimSpace(rest), "="); {
		case verb == "" || verb[0] == '#':
		case verb == "packagefile" && hasArchive:
			if archive != mainArchive {
				f.archives[importPath] = archive
			}
		case verb == "modinfo":
			if f.moduleInfo, err = strconv.Unquote(rest); err != nil {
				return fmt.Errorf("%s: modinfo: %w", path, err)
			}
		default:
			return fmt.Errorf("%s: cannot use the line %q", path, strings.TrimSpace(line))
		}
	}
	f.archives["main"] = mainArchive
	return nil
}

// Imports reports whether the program has a package.
func (f *Flags) Imports(path string) bool { return f.archives[path] != "" }
