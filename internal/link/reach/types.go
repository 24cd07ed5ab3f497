// Type descriptors: which of their parts a program can read.
//
// Only the runtime, the map code, reflect, reflectlite and unique look inside descriptors.

package reach

import (
	"reflect"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
)

// A need is a set of the uses that a program has for a symbol. Only types and itabs can have more than the first.
type need uint8

const (
	present  need = 1                       // in the executable; for a type, just its size and pointer mask, to allocate or copy it
	compared need = present | 2             // a map's key: its equality, and perhaps its parts to hash
	named    need = present | 4             // in an assertion: its name, and an interface's methods
	boxed    need = compared | named | 1<<3 // in an interface value, where reflect can find it
)

func (n need) has(part need) bool { return n&part == part }

// Facts are what the program can do with types that are boxed. Each can only turn true.
type facts struct {
	hashes         bool // hash them, field by field
	inspects       bool // look at their fields
	constructs     bool // ask reflect for a pointer to one, a slice of them and so on, which may be in the binary
	listsMethods   bool // ask reflect for their methods
	callsAnyMethod bool // of those, any that is exported
	listsTypes     bool // go through all types, which some modules do by go:linkname
}

func (f *facts) noteUse(user, symbol *object.Symbol) {
	if symbol.Kind == object.Code && slices.Contains(known.TypeLists, symbol.Name) {
		f.listsTypes = f.listsTypes || !strings.HasPrefix(user.Name, "reflect.")
	}
}

func (s *Search) learnFacts() {
	f := s.facts
	f.listsTypes = f.listsTypes || s.Unpruned
	f.hashes = s.LinksAny(known.HashesFields)
	f.inspects = f.listsTypes || s.program.Has("reflect") || s.program.Has("unique") || s.LinksAny(known.ComparesFields)
	f.constructs = f.listsTypes || s.LinksAny(known.FindsTypes)
	f.callsAnyMethod = len(s.methods.reflecting) > 0 && !s.IgnoreMethodCalls
	f.listsMethods = f.listsTypes || f.callsAnyMethod || s.LinksAny(known.ListsMethods)
	if s.facts = f; f != s.visitedWith {
		s.visitedWith, s.queue = f, append(s.queue, s.types...)
	}
}

// box records that a function converts a type, or an itab's, to an interface. That alone does not link it.
func (s *Search) box(t, converter *object.Symbol) {
	if t.Is(object.Itab) {
		t = t.TargetAt(object.ItabType)
	}
	why := cause{from: converter, note: "converted to an interface"}
	s.record(step{t, true}, why)
	if t.Marks |= converted; t.Live {
		s.reach(t, boxed, why)
	}
}

func (s *Search) visitType(t *object.Symbol) {
	n, relocs, kind := needOf(t), t.Relocs(), t.Descriptor().Kind()
	for i := range relocs[:firstEntry(t)] {
		// The pointer to a type is weak if it has no methods: reflect can make it again.
		if r := &relocs[i]; !r.Weak && r.Target != nil && r.Target != t {
			s.reach(r.Target, s.needOfPart(t.Descriptor(), kind, n, r), cause{from: t})
		}
	}
	if kind == reflect.Interface && n.has(named) {
		s.noteInterface(t)
	}
	if n.has(boxed) {
		s.noteBoxed(t)
		s.noteKind(t, kind)
	}
}

// needOfPart returns what is needed of that which a descriptor refers to, or 0 for nothing.
func (s *Search) needOfPart(t object.Descriptor, kind reflect.Kind, n need, r *object.Reloc) need {
	isBoxed := n.has(boxed)
	switch {
	case r.At == object.TypeMask:
		return present
	case r.At == object.TypeEqual:
		return needIf(n.has(compared), present)
	case r.At == object.TypePointerTo, r.Kind == object.Keep: // a named map keeps its unnamed twin, to share the hash function
		return needIf(isBoxed && s.facts.constructs, boxed)
	case kind == reflect.Interface && r.Target.Is(object.Type): // signatures are only compared, by address
		return needIf(n.has(named), present) | needIf(isBoxed && s.facts.listsMethods, boxed)
	case r.Kind == object.Offset, r.At == object.TypePackage && (kind == reflect.Struct || kind == reflect.Interface): // names
		return needIf(n.has(named), present)
	case r.At == object.ArraySliceOf && kind == reflect.Array:
		return needIf(isBoxed && s.facts.inspects, boxed)
	case kind == reflect.Struct, kind == reflect.Array: // fields and their names, or the element
		hashed := n.has(compared) && s.facts.hashes && !t.IsRegularMemory() && t.TargetAt(object.TypeEqual).Exists()
		return needIf(isBoxed && s.facts.inspects, boxed) | needIf(hashed, compared) | needIf(t.MaskOnDemand(), present)
	case kind == reflect.Map && r.At >= object.MapGroup: // the group and the hash function
		return present
	case kind == reflect.Map && r.At == object.MapKey:
		return compared | needIf(isBoxed, boxed)
	}
	// What remains is an element, a parameter or a result.
	return needIf(kind == reflect.Map || kind == reflect.Chan, present) | needIf(isBoxed, boxed)
}

func needIf(condition bool, n need) need {
	if condition {
		return n
	}
	return 0
}

// boxConstructible finds the types that reflect may be asked to make from boxed ones. It has to return
// the descriptor in the binary, if there is one, since types are compared by address.
func (s *Search) boxConstructible() {
	if !s.facts.constructs {
		return
	}
	s.unboxed = slices.DeleteFunc(s.unboxed, func(t *object.Symbol) bool { return needOf(t).has(boxed) })
	for _, t := range s.unboxed {
		if s.facts.listsTypes || s.isConstructible(t) {
			s.reach(t, boxed, cause{note: "reflect may be asked to make it"})
		}
	}
}

// isConstructible reports whether a type is boxed, or can be made in any number of steps from some that are.
// The steps between need not be live. Only a defined type can contain itself, and that cannot be made.
func (s *Search) isConstructible(t *object.Symbol) bool {
	if isBoxed := needOf(t).has(boxed); isBoxed || !t.Is(object.Typelink) {
		return isBoxed
	}
	kind := t.Descriptor().Kind()
	for _, r := range t.Relocs() {
		derived := kind == reflect.Map && r.At == object.MapGroup || kind == reflect.Array && r.At == object.ArraySliceOf
		if part := r.Target; r.Kind == object.Address && !derived && part != t && part != nil &&
			part.Is(object.Type) && !s.isConstructible(part) {
			return false
		}
	}
	return true
}

// cutType leaves of a descriptor only what can be read.
func (s *Search) cutType(t *object.Symbol) {
	n, d := needOf(t), t.Descriptor()
	if !n.has(boxed) {
		t.Flags &^= object.Typelink
	}
	if n != present || d.MaskOnDemand() || d.Kind() == reflect.Map || d.Kind() == reflect.Chan {
		s.cutMethods(t)
		return
	}
	t.SetData(t.Data[:object.TypeHeaderSize])
	t.SetRelocs(slices.DeleteFunc(t.Relocs(), func(r object.Reloc) bool { return r.At >= object.TypeHeaderSize }))
}
