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
	for f[s] != nil {
		s = f[s]
	}
	return s
}

func isInstance(s *object.Symbol) bool {
	return s.Kind == object.Code && s.Def.File != nil && strings.Contains(s.Name, "[go.shape.")
}

func (l *linker) foldInstances() error {
	if !l.compacts() {
		return nil
	}
	var calls []*object.Reloc
	addressTaken := map[*object.Symbol]bool{}
	for _, r := range slices.Concat(parallel.Batches(l.live, referencesToInstances)...) {
		if r.Kind == object.Call {
			calls = append(calls, r)
		} else {
			addressTaken[r.Target] = true
		}
	}

	type likeness struct {
		name string
		size int
	}
	var instances []*object.Symbol
	alike := map[likeness][]*object.Symbol{}
	for _, s := range l.live {
		if isInstance(s) && !addressTaken[s] {
			key := likeness{funcs.ShortName(s.Name), s.Size}
			instances, alike[key] = append(instances, s), append(alike[key], s)
		}
	}
	folded := folding{}
	for before := -1; len(folded) > before; { // callers become equal once their callees are
		before = len(folded)
		for _, s := range slices.Backward(instances) {
			others := alike[likeness{funcs.ShortName(s.Name), s.Size}]
			for i := 0; folded[s] == nil && others[i] != s; i++ {
				if folded[others[i]] == nil && folded.same(s, others[i]) {
					folded[s], s.Live = others[i], false
				}
			}
		}
	}
	for _, call := range calls {
		call.Target = folded.survivor(call.Target)
	}
	l.live = slices.DeleteFunc(l.live, func(s *object.Symbol) bool { return !s.Live })
	return nil
}

func referencesToInstances(symbols []*object.Symbol) (found []*object.Reloc) {
	for _, s := range symbols {
		for i, r := range s.Relocs() {
			if r.Width != 0 && r.Target != nil && isInstance(r.Target) {
				found = append(found, &s.Relocs()[i])
			}
		}
	}
	return found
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
