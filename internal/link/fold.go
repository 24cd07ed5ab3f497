// Folding the instances of a generic function that have come out the same.
//
// The compiler makes one for each shape of the type arguments, and often two shapes give equal code. Tracebacks
// show both as "F[...]", with the same lines, so only their addresses could tell them apart. Those that are only called can go.

package link

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
)

// A folding maps each instance that goes to the one that stands for it.
type folding map[*object.Symbol]*object.Symbol

func (f folding) survivor(s *object.Symbol) *object.Symbol {
	for s != nil && !s.Live && f[s] != nil {
		s = f[s]
	}
	return s
}

func (l *linker) foldInstances() error {
	if !l.compacts() {
		return nil
	}
	type likeness struct {
		name string
		size int
	}
	var groups [][]*object.Symbol // of those that may be equal
	numbers := map[likeness]int{}
	for _, s := range l.live {
		if s.Kind == object.Code && !s.Is(object.AddressTaken) && s.Def.File != nil && strings.Contains(s.Name, "[go.shape.") {
			key := likeness{funcs.ShortName(s.Name), s.Size}
			if _, seen := numbers[key]; !seen {
				numbers[key], groups = len(groups), append(groups, nil)
			}
			groups[numbers[key]] = append(groups[numbers[key]], s)
		}
	}

	folded := folding{}
	for before := -1; len(folded) > before; { // callers become equal once their callees are, which the search found later
		before = len(folded)
		for i := range slices.Backward(groups) {
			groups[i] = folded.foldGroup(groups[i])
		}
	}
	l.live = slices.DeleteFunc(l.live, func(s *object.Symbol) bool { return !s.Live })
	parallel.All(l.live, func(s *object.Symbol) {
		for i, r := range s.Relocs() {
			if r.Kind == object.Call && r.Target != nil && !r.Target.Live {
				s.Relocs()[i].Target = folded.survivor(r.Target)
			}
		}
	})
	return nil
}

// foldGroup returns the instances that stay.
func (f folding) foldGroup(group []*object.Symbol) []*object.Symbol {
	kept := group[:0]
	for _, s := range group {
		if i := slices.IndexFunc(kept, func(other *object.Symbol) bool { return f.same(s, other) }); i >= 0 {
			f[s], s.Live = kept[i], false
		} else {
			kept = append(kept, s)
		}
	}
	return kept
}

func (f folding) same(a, b *object.Symbol) bool {
	changesNothing := func(r object.Reloc) bool { return r.Width == 0 }
	return a.Flags == b.Flags && a.Align == b.Align && bytes.Equal(a.Data, b.Data) &&
		slices.EqualFunc(slices.DeleteFunc(slices.Clone(a.Relocs()), changesNothing), slices.DeleteFunc(slices.Clone(b.Relocs()), changesNothing),
			func(x, y object.Reloc) bool {
				if x.Target, y.Target = f.survivor(x.Target), f.survivor(y.Target); x.Target == a && y.Target == b { // each calls itself
					x.Target = b
				}
				return x == y
			}) &&
		reflect.DeepEqual(description(a), description(b))
}

// description returns all that the tables say about a function, with its files by name, as each object numbers them anew.
func description(function *object.Symbol) (f funcs.Func) {
	f.Load(function)
	var names []string
	for i, run := range f.File {
		names, f.File[i].Value = append(names, f.FileName(run.Value)), i
	}
	f.Files = names
	return f
}
