// Answers for mote size, read from the model of a finished link.

package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/reach"
)

// A Use is what some bytes of the file are for.
type Use struct {
	Section string // an ELF section, or "tables", "headers", "padding" or "debug"
	Symbol  string // in parentheses if it is a description
	Bytes   int
}

// A Step is a symbol in the chain that leads to another.
type Step struct {
	Symbol string
	Reason string // how the one before leads to it, unless by a plain reference
}

// A Report describes an executable.
type Report struct {
	Uses     []Use  // they add up to its size
	Chain    []Step // if a symbol was asked about
	NotFound string // why there is no chain

	// The functions that let reflect call any exported method, and how much smaller the file would be if none did.
	Reflecting      []string
	ReflectionBytes int
}

// Inquire is Link for mote size. If why is not empty, the report says only why the symbol of that name is linked.
func Inquire(opts Options, why string) (*Report, error) {
	opts.rules.Explain = why != ""
	l, err := runToFile(opts)
	if err != nil {
		return nil, err
	}
	r := new(Report)
	if why != "" {
		r.explain(l, why)
	} else if r.Uses = l.account(); len(l.search.Reflecting()) > 0 {
		if err := r.measureReflection(l); err != nil {
			return nil, err
		}
	}
	return r, nil
}

type nowhere struct{}

func (nowhere) WriteAt(bytes []byte, _ int64) (int, error) { return len(bytes), nil }

// measureReflection links again, as if the calls were not there. The callers that are still live then are the causes.
func (r *Report) measureReflection(l *linker) error {
	opts := l.Options
	opts.rules.IgnoreMethodCalls, opts.verbose, opts.dumpCauses = true, false, false
	without, err := run(opts, nowhere{})
	if err != nil {
		return err
	}
	r.ReflectionBytes = int(l.file.size) - int(without.file.size)
	for _, function := range without.search.Reflecting() {
		r.Reflecting = append(r.Reflecting, function.Name)
	}
	return nil
}

func (l *linker) account() (uses []Use) {
	rest := int(l.file.size)
	claim := func(section, symbol string, bytes int) {
		uses, rest = append(uses, Use{section, symbol, bytes}), rest-bytes
	}
	claimAll := func(section string, symbols []*object.Symbol) {
		for _, s := range symbols {
			if name := family(s); s.Addr < l.fileVariablesEnd || s.Addr >= l.executable.addr {
				if name == "" {
					name = funcs.ShortName(s.Label())
				}
				claim(section, name, s.Size)
			}
		}
	}
	claim("headers", "(ELF headers and notes)", int(l.variablesStart-l.writable.addr))
	claimAll(".data", l.variables)
	claimAll(".text", l.code)
	claimAll(".go.buildinfo", []*object.Symbol{l.buildInfo})
	claimAll(".rodata", l.constants)
	for _, part := range l.tables.Parts {
		if part.Functions == nil {
			claim("tables", "("+part.Name+")", len(part.Bytes))
		}
		for i, function := range part.Functions {
			claim("tables", funcs.ShortName(function.Label()), part.Sizes[i])
		}
	}
	claim("debug", "(pclntab)", len(l.debug.loaded))
	for _, s := range l.debug.sections {
		claim("debug", "(symbols and DWARF)", len(s.bytes))
	}
	sections := l.file.sections
	claim("headers", "(section headers)", len(sections)*sectionHeaderSize+len(sections[len(sections)-1].bytes))
	claim("padding", "(alignment)", rest)
	return slices.DeleteFunc(uses, func(u Use) bool { return u.Bytes == 0 })
}

func (r *Report) explain(l *linker, name string) {
	symbol, err := l.findLive(name)
	if err != nil {
		r.NotFound = err.Error()
		return
	}
	for _, link := range l.search.Why(symbol) {
		// A function and the wrapper for its other calling convention share a name.
		if len(r.Chain) == 0 || r.Chain[len(r.Chain)-1].Symbol != link.Symbol.Label() {
			r.Chain = append(r.Chain, Step{link.Symbol.Label(), link.Note})
		}
	}
}

// findLive accepts a name as the compiler or the report spells it.
func (l *linker) findLive(name string) (*object.Symbol, error) {
	var instance *object.Symbol
	var similar []string
	for _, s := range l.live {
		switch {
		case s.Name == name || s.Label() == name:
			return s, nil
		case funcs.ShortName(s.Label()) == name:
			if instance == nil || s.Name < instance.Name {
				instance = s
			}
		case strings.HasPrefix(s.Name, reach.StubPrefix):
		case strings.HasSuffix(s.Name, "."+name) || strings.HasSuffix(s.Name, "/"+name):
			similar = append(similar, s.Name)
		}
	}
	if instance != nil {
		return instance, nil
	}
	if len(similar) > 0 {
		slices.Sort(similar)
		return nil, fmt.Errorf("no symbol %s in the program; it has %s", name, strings.Join(similar[:min(len(similar), 5)], ", "))
	}
	return nil, fmt.Errorf("no symbol %s in the program: it is unused, inlined everywhere, or spelt otherwise in mote size's list", name)
}

// printCauses serves -dumpdep, with a line "A -> B" for each live B. A is "_" for a root.
func (l *linker) printCauses() {
	var out strings.Builder
	for _, s := range l.search.Live() {
		from := "_"
		if chain := l.search.Why(s); len(chain) > 1 {
			from = chain[len(chain)-2].Symbol.Name
		}
		if s.Name != "" {
			fmt.Fprintf(&out, "%s -> %s\n", from, s.Name)
		}
	}
	fmt.Fprint(l.Log, out.String())
}
