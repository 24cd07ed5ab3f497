// Boxes: executables that hold several main packages, called tools.
//
// A box is linked as one program, so the tools share all that they import. What would differ between their own
// executables is a few variables: the list of initialisers, the address of main, and the strings that the linker sets.
// Each tool gets a list of words to store before the runtime boots; see runtime/system/box.

package link

import (
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
)

// A Tool is a main package and the command line that would link it alone.
type Tool struct {
	Name, ImportPath string
	Flags
}

// Join makes the options those of a box. The flags that shape the whole file stay as they are.
func (opts *Options) Join(tools []Tool) (err error) {
	if len(tools) > object.MaxTools {
		return fmt.Errorf("-multi takes at most %d tools", object.MaxTools)
	}
	opts.tools, opts.entryName, opts.archives, opts.strings = tools, known.BoxEntry, map[string]string{}, nil
	for _, tool := range tools {
		if tool.entryName != known.Entry {
			return fmt.Errorf("-multi has an entry point of its own; remove -E from the -ldflags of %s", tool.ImportPath)
		}
		opts.limitLinknames = opts.limitLinknames && tool.limitLinknames
		for _, path := range slices.Sorted(maps.Keys(tool.archives)) {
			archive := tool.archives[path]
			if path == "main" {
				path = tool.ImportPath
			}
			if other := opts.archives[path]; other != "" && other != archive {
				return fmt.Errorf("package %s is compiled one way for %s and another for other tools, as with default.pgo; give -pgo=off, or one profile for all", path, tool.Name)
			}
			opts.archives[path] = archive
		}
	}
	opts.moduleInfo, err = joinModuleInfo(tools)
	return err
}

// joinModuleInfo describes the box to go version -m and to scanners: as the first tool, with the modules of all.
func joinModuleInfo(tools []Tool) (string, error) {
	const markSize = 16 // of the bytes that the go command puts at each end
	var joined *debug.BuildInfo
	var start, end string
	modules := map[string]*debug.Module{}
	for _, tool := range tools {
		text := tool.moduleInfo
		if len(text) < 2*markSize {
			continue
		}
		info, err := debug.ParseBuildInfo(text[markSize : len(text)-markSize])
		if err != nil {
			return "", fmt.Errorf("%s: %w", tool.ImportPath, err)
		}
		if joined == nil {
			joined, start, end = info, text[:markSize], text[len(text)-markSize:]
		}
		for _, m := range append(info.Deps, &info.Main) {
			modules[m.Path] = m
		}
	}
	if joined == nil {
		return "", nil
	}
	delete(modules, "")
	delete(modules, joined.Main.Path)
	joined.Deps = slices.SortedFunc(maps.Values(modules), func(a, b *debug.Module) int { return strings.Compare(a.Path, b.Path) })
	return start + joined.String() + end, nil
}

func (l *linker) toolPaths() (paths []string) {
	for _, tool := range l.tools {
		paths = append(paths, tool.ImportPath)
	}
	return paths
}

func (l *linker) mainOf(tool Tool) *object.Symbol {
	return l.program.FindFor(l.program.Package(tool.ImportPath), known.Main, object.ABIInternal).Symbol()
}

// redirectMain has the runtime call the main function of whichever tool was chosen.
func (l *linker) redirectMain() error {
	if len(l.tools) > 0 {
		l.program.Provide(known.Main, object.ABIInternal, l.program.Func(known.JumpToToolMain))
	}
	return nil
}

func (l *linker) reachTools() error {
	for _, tool := range l.tools {
		main := l.mainOf(tool)
		if main == nil {
			return fmt.Errorf("function main is undeclared in package %s", tool.ImportPath)
		}
		l.search.Keep(main, nil)
	}
	for _, tool := range l.tools {
		l.search.Narrow(l.program.Package(tool.ImportPath), l.entry, l.mainOf(tool))
	}
	return nil
}

// A record is a constant in the making.
type record struct {
	data   []byte
	relocs []object.Reloc
}

func (r *record) number(n int) { r.data = le.AppendUint64(r.data, uint64(n)) }

func (r *record) address(target *object.Symbol, offset int) {
	r.relocs = append(r.relocs, pointer(len(r.data), target, offset))
	r.number(0)
}

// A boxWriter makes the constants that describe the tools.
type boxWriter struct {
	*linker
	texts map[string]*object.Symbol
}

func (w boxWriter) constant(name string, r record) *object.Symbol {
	s := w.make(name, object.Constant, r.data)
	s.SetRelocs(r.relocs)
	s.Align = 8
	return s
}

func (w boxWriter) text(text string) *object.Symbol {
	if w.texts[text] == nil {
		w.texts[text] = w.make("go:box.string", object.Constant, []byte(text))
	}
	return w.texts[text]
}

// defineTools fills in the runtime's slice of box.Tool.
func (l *linker) defineTools() error {
	if len(l.tools) == 0 {
		return nil
	}
	w := boxWriter{l, map[string]*object.Symbol{}}
	var tools, slice record
	for _, tool := range l.tools {
		settings, err := w.settings(tool)
		if err != nil {
			return err
		}
		const settingSize = 16
		tools.address(w.text(tool.Name), 0)
		tools.number(len(tool.Name))
		tools.slice(w.constant("go:box.settings", settings), len(settings.data)/settingSize)
	}
	slice.slice(w.constant("go:box.tools", tools), len(l.tools))
	v := l.program.Lookup(known.BoxTools, object.ABI0)
	v.SetData(slice.data)
	v.SetRelocs(slice.relocs)
	return nil
}

func (r *record) slice(elements *object.Symbol, count int) {
	r.address(elements, 0)
	r.number(count)
	r.number(count)
}

// settings returns a tool's array of box.Setting.
func (w boxWriter) settings(tool Tool) (r record, err error) {
	pkg := w.program.Package(tool.ImportPath)
	r.address(w.program.Lookup(known.ToolMain, object.ABI0), 0)
	r.address(w.mainOf(tool), 0)

	var inits record
	for _, init := range w.search.Inits(pkg) {
		inits.address(init, 0)
	}
	// One of package table's lists is a word: the address, and above it the count.
	r.address(w.program.Lookup(known.TableVariable+known.InitTasks, object.ABI0), 0)
	r.address(w.constant("go:box.inits", inits), len(inits.relocs)<<32)

	values := maps.Clone(tool.strings)
	values[known.ModuleInfo] = tool.moduleInfo
	for _, name := range slices.Sorted(maps.Keys(values)) {
		v, err := stringVariable(w.program.FindFor(pkg, name, object.ABI0))
		if err != nil {
			return r, err
		} else if v != nil && v.Live {
			r.address(v, 0)
			r.address(w.text(values[name]), 0)
			r.address(v, 8)
			r.number(len(values[name]))
		}
	}
	return r, nil
}
