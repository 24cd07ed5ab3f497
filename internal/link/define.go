// The symbols whose contents come from the linker.

package link

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/runtime/goroutine/table"
)

var le = binary.LittleEndian

// make adds a symbol of the linker's own.
func (l *linker) make(name string, kind object.Kind, data []byte) *object.Symbol {
	s := object.Make(name, kind, data)
	l.live = append(l.live, s)
	return s
}

// setStrings checks the variables of -X, and takes away their old values before the search can follow those.
func (l *linker) setStrings() error {
	defaults := map[string]string{known.Version: l.program.Release.BuildVersion()}
	if l.SourceRoot != "" { // a program that looks for Go's sources or tools wants the stock ones
		defaults[known.GOROOT] = l.GOROOT
	}
	if l.trackingVariable != "" {
		defaults[l.trackingVariable] = ""
	}
	maps.Copy(defaults, l.strings)
	l.strings = defaults
	l.buildInfo = l.make("go:buildinfo", object.Constant, buildInfo(l.strings[known.Version], l.moduleInfo))
	for _, name := range slices.Sorted(maps.Keys(l.strings)) {
		if v, err := stringVariable(l.program.Find(name, object.ABI0)); err != nil {
			return err
		} else if v == nil {
			delete(l.strings, name)
		} else {
			v.SetRelocs(nil)
		}
	}
	return nil
}

// stringVariable returns the variable that -X names. If there is none, that is no error, so that one set of flags serves several programs.
func stringVariable(d object.Definition) (*object.Symbol, error) {
	if !d.Exists() || !d.Type().Exists() {
		return nil, nil
	} else if t := d.Type().Name(); t != "type:string" {
		return nil, fmt.Errorf("%s: cannot set with -X: not a var of type string (%s)", d.Name(), t)
	}
	return d.Symbol(), nil
}

const buildInfoAlign = 16

// buildInfo returns what go version -m reads. The module information is at its end.
func buildInfo(version, moduleInfo string) []byte {
	const magic, pointerSize, inlineStrings, headerSize = "\xff Go buildinf:", 8, 2, 32
	info := make([]byte, headerSize)
	copy(info, append([]byte(magic), pointerSize, inlineStrings))
	for _, text := range []string{version, moduleInfo} {
		info = append(binary.AppendUvarint(info, uint64(len(text))), text...)
	}
	return info
}

// keepLongMasks links those pointer masks of stack objects that are too long to be copied into the tables.
func (l *linker) keepLongMasks() error {
	found := parallel.Batches(l.search.Live(), func(symbols []*object.Symbol) (masks []object.Definition) {
		for _, s := range symbols {
			if s.Kind == object.Code {
				masks = append(masks, funcs.ObjectMasks(s.Def, table.MaxInlineMask)...)
			}
		}
		return masks
	})
	for _, mask := range slices.Concat(found...) {
		l.search.Keep(mask.Symbol(), nil)
	}
	return nil
}

func (l *linker) define() error {
	l.defineMarkers()
	if _, exists := l.strings[l.trackingVariable]; exists {
		l.strings[l.trackingVariable] = l.trackedFields()
	}
	for _, name := range slices.Sorted(maps.Keys(l.strings)) {
		if v := l.program.Lookup(name, object.ABI0); v.Live {
			setString(v, l.make(name+".str", object.Constant, []byte(l.strings[name])), 0)
		}
	}
	if v := l.program.Lookup(known.ModuleInfo, object.ABI0); v != nil && v.Live {
		setString(v, l.buildInfo, l.buildInfo.Size-len(l.moduleInfo))
	}
	l.defineModuleData()
	l.defineFIPSInfo()
	return nil
}

// setString points a variable to the bytes of a constant from an offset on.
func setString(v, bytes *object.Symbol, from int) {
	v.SetData(le.AppendUint64(make([]byte, 8), uint64(bytes.Size-from)))
	v.SetRelocs([]object.Reloc{pointer(0, bytes, from)})
}

func pointer(at int, target *object.Symbol, offset int) object.Reloc {
	return object.Reloc{At: int32(at), Width: 8, Kind: object.Address, Target: target, Addend: int64(offset)}
}

// bounds are the markers at the ends of a range.
type bounds struct{ start, end *object.Symbol }

// defineMarkers takes over those that the program has declared as variables, and makes the others.
func (l *linker) defineMarkers() {
	marker := func(name string) *object.Symbol {
		if s := l.program.Mentioned(name); s != nil && s.Live {
			s.Kind, s.Size = object.Marker, 0
			return s
		}
		return l.make(name, object.Marker, nil)
	}
	l.markers = map[known.Range]bounds{}
	for _, r := range known.Ranges {
		l.markers[r] = bounds{marker(r.Start), marker(r.End)}
	}
}

// defineModuleData fills in what delve reads to find the type in an interface. Nothing else needs it.
func (l *linker) defineModuleData() {
	v := l.program.Lookup(known.ModuleData, object.ABI0)
	code, types, fields := l.markers[known.Code], l.markers[known.Types], v.Def.Type().Offsets()
	v.Data = make([]byte, v.Size)
	v.SetRelocs([]object.Reloc{
		pointer(fields["text"], code.start, 0), pointer(fields["etext"], code.end, 0),
		pointer(fields["types"], types.start, 0), pointer(fields["etypes"], types.end, 0),
	})
}

// trackedFields serves GOEXPERIMENT=fieldtrack. It returns a line for each field tagged `go:"track"` that live code
// uses: its name and the chain of symbols that leads there, backwards, with tabs between them.
func (l *linker) trackedFields() string {
	lines := map[string]string{}
	for _, s := range l.live {
		for _, r := range s.Relocs() {
			if r.Kind != object.UsesField || lines[r.Target.Name] != "" {
				continue
			}
			line := strings.TrimPrefix(r.Target.Name, "go:track.")
			for _, link := range slices.Backward(l.search.Why(s)) {
				line += "\t" + link.Symbol.Name
			}
			lines[r.Target.Name] = line + "\n"
		}
	}
	return strings.Join(slices.Sorted(maps.Values(lines)), "")
}
