// Package link is mote's linker: it turns the compiler's archives into an executable.
//
// A compiled package is a set of symbols: functions, variables and constants, whose bytes have holes where they
// refer to other symbols. A relocation says what goes in such a hole. Linking is choosing the symbols that
// the program needs, giving each an address, and filling the holes. docs/linking.md has the overview.
//
// Data flows one way, through the passes that run lists, and all of them work on package object's model.
package link

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/mote/mote/internal/link/compact"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/internal/link/reach"
	"github.com/mote/mote/internal/link/tables"
)

// A Mode selects what an executable says about itself. It changes no address of code or variables.
type Mode struct {
	Debug bool // append symbols, DWARF and a pclntab
	Strip bool // leave names and lines out of the runtime's tables
}

// Options describe a link.
type Options struct {
	Mode
	Flags

	GOROOT     string // of the stock toolchain
	SourceRoot string // the GOROOT that the standard packages were compiled in, or "" with -trimpath
	Log        io.Writer

	rules reach.Options
	tools []Tool // if the executable is a box
}

// A linker holds what the passes have found so far.
type linker struct {
	Options
	program *object.Program
	entry   *object.Symbol
	search  *reach.Search
	live    []*object.Symbol // until the cut, only those that the linker has made

	stackIsBounded bool

	markers   map[known.Range]bounds
	buildInfo *object.Symbol

	layout
	names     tables.Phrasebook
	functions *tables.Functions
	imageSum  []byte
	tables    *tables.Tables
	debug     debugInfo
	file      elfFile
	out       io.WriterAt
}

// Link writes the executable. If it fails, it leaves the output file as it was.
func Link(opts Options) error {
	_, err := runToFile(opts)
	return err
}

// runToFile puts the file in its place only once it is whole.
func runToFile(opts Options) (*linker, error) {
	partial := opts.output + "~"
	f, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o777)
	if err != nil {
		return nil, err
	}
	defer os.Remove(partial)
	l, err := run(opts, f)
	if err := cmp.Or(err, f.Close()); err != nil {
		return nil, err
	}
	return l, os.Rename(partial, opts.output)
}

// A pass is a step of the link. Those that run together read nothing that another of them writes.
type pass struct {
	name string
	run  func() error
}

func run(opts Options, out io.WriterAt) (_ *linker, err error) {
	defer object.Catch(&err)
	l := &linker{Options: opts, out: out}
	for _, together := range [][]pass{
		{{"load", l.load}},
		{{"redirect main", l.redirectMain}},
		{{"set strings", l.setStrings}},
		{{"reach", l.reach}},
		{{"share stack checks", l.shareTrailers}},
		{{"keep masks", l.keepLongMasks}},
		{{"cut", l.cut}},
		{{"note uses", l.noteUses}},
		{{"fold", l.foldInstances}},
		{{"define tools", l.defineTools}},
		{{"define", l.define}},
		{{"sort", l.sort}},
		{
			{"count names", l.countNames},
			{"remove stack checks", l.removeChecks},
			{"check references", l.checkReferences},
			{"check linknames", l.checkLinknames},
			{"check stacks", l.checkStacks},
			{"forecast launch", l.forecastLaunch},
		},
		{{"compact", l.compact}},
		{{"lay out", l.layOut}},
		{{"relocate", l.relocate}},
		{{"seal FIPS module", l.sealFIPSModule}},
		{{"describe functions", l.describeFunctions}},
		{{"tables", l.addTables}, {"write code", l.writeCode}, {"hash image", l.hashImage}},
		{{"attach tables", l.attachTables}},
		{{"debug information", l.addDebugInfo}},
		{{"headers", l.addHeaders}},
		{{"write", l.writeRest}},
	} {
		errs := make([]error, len(together))
		parallel.Each(len(together), func(i int) { errs[i] = l.timed(together[i]) })
		if err := cmp.Or(errs...); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *linker) timed(p pass) error {
	start := time.Now()
	err := p.run()
	if l.verbose {
		fmt.Fprintf(l.Log, "%8.1f ms  %s\n", time.Since(start).Seconds()*1000, p.name)
	}
	return err
}

func (l *linker) load() (err error) {
	l.program, err = object.Load(l.archives, object.Options{
		GOROOT: l.GOROOT, SourceRoot: l.SourceRoot, Tools: l.toolPaths(),
		DebugInfo: l.Debug, CompareCopies: l.strictDups > 1,
	})
	if err != nil {
		return err
	}
	for _, name := range []string{known.Gates, known.ModuleData, known.TableVariable + known.InitTasks} {
		if l.program.Lookup(name, object.ABI0) == nil {
			return fmt.Errorf("the program was not compiled with mote's runtime: it has no %s", name)
		}
	}
	if l.entry = cmp.Or(l.program.Lookup(l.entryName, object.ABI0), l.program.Func(l.entryName)); l.entry == nil || l.entry.Kind != object.Code {
		return fmt.Errorf("the entry point %s is not a function of the program", l.entryName)
	}
	return nil
}

func (l *linker) reach() error {
	l.rules.Unpruned = !l.prune
	l.rules.Explain = l.rules.Explain || l.dumpCauses || l.trackingVariable != ""
	l.search = reach.Run(l.program, l.entry, l.rules)
	l.boundStack()
	if err := l.reachTools(); err != nil {
		return err
	}
	if l.dumpCauses {
		l.printCauses()
	}
	return nil
}

func (l *linker) cut() error {
	l.search.Cut()
	l.live = append(l.search.Live(), l.live...)
	return nil
}

// noteUses sets the flags that say how functions are referred to.
func (l *linker) noteUses() error {
	found := parallel.Batches(l.live, func(symbols []*object.Symbol) (uses []*object.Reloc) {
		for _, s := range symbols {
			for i, r := range s.Relocs() {
				if r.Width != 0 && (r.Kind != object.Call || s.Is(object.NoSplit)) && r.Target != nil && r.Target.Kind == object.Code {
					uses = append(uses, &s.Relocs()[i])
				}
			}
		}
		return uses
	})
	for _, r := range slices.Concat(found...) {
		if r.Kind == object.Call {
			r.Target.Flags |= object.NoSplitCallee
		} else {
			r.Target.Flags |= object.AddressTaken
		}
	}
	return nil
}

// sort puts the symbols in the order of the objects, which the layout keeps where it can, and in which they are quickest to read.
func (l *linker) sort() error {
	l.program.Sort(l.live)
	return nil
}

func (l *linker) countNames() error {
	if !l.Strip {
		l.names.Count(l.live)
	}
	return nil
}

// compacts is false for one who asks for aligned functions, since the padding within them then has a purpose.
func (l *linker) compacts() bool { return l.prune && l.funcAlign == 1 }

func (l *linker) compact() error {
	if l.compacts() {
		compact.Functions(l.live)
	}
	return nil
}
