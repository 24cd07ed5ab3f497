// Type descriptors: which of their parts a program can read.
//
// A descriptor keeps its fields and parameters, which the linker turns into DWARF, but no longer links what
// they point to. Only the runtime, the map code, reflect, reflectlite and unique look inside descriptors.

package prune

import (
	"reflect"
	"strings"

	"github.com/mote/mote/internal/object"
)

// A need is a set of the uses that a program has for a type.
type need uint8

const (
	sized    need = 1                       // allocated or copied: its size and pointer mask
	compared need = sized | 2               // a map's key: its equality, and perhaps its parts to hash
	named    need = sized | 4               // in an assertion: its name, and an interface's methods
	boxed    need = compared | named | 1<<3 // in an interface value, where reflect can find it
)

func (n need) has(part need) bool { return n&part == part }

// Facts are what the program can do with types that are boxed. Each can only turn true.
type facts struct {
	hashes       bool // hash them, field by field
	inspects     bool // look at their fields
	constructs   bool // ask reflect for a pointer to one, a slice of them and so on, which may be in the binary
	listsMethods bool // ask reflect for their methods
	listsTypes   bool // go through all types, which some modules do by go:linkname
}

func (f *facts) noteUse(user, symbol *object.Symbol) {
	if symbol.Name == "reflect.typelinks" || symbol.Name == "reflect.typesByString" {
		f.listsTypes = f.listsTypes || !strings.HasPrefix(user.Name, "reflect.")
	}
}

func (s *search) learnFacts() {
	f := s.facts
	f.hashes = s.linksAny("runtime.typehash", "internal/runtime/maps.mapKeyError2")
	f.inspects = f.listsTypes || s.program.Has("reflect") || s.program.Has("unique") ||
		s.linksAny("internal/reflectlite.haveIdenticalUnderlyingType")
	f.constructs = f.listsTypes || s.linksAny("reflect.typelinks", "reflect.compiledTypelinks")
	// MethodByName calls Method, and Type.Method calls FuncOf. Value.Method matters where it is
	// a function value, since the compiler then neither flags its callers nor inlines it.
	f.listsMethods = f.listsTypes || s.methods.anyExported || s.linksAny("reflect.FuncOf", "reflect.StructOf", "reflect.Value.Method")
	if s.facts = f; f != s.visitedWith {
		s.visitedWith = f
		s.eachType(func(t *object.Symbol) { s.queue = append(s.queue, t) })
	}
}

func (s *search) eachType(visit func(*object.Symbol)) {
	for _, symbol := range s.live {
		if symbol.Flags&object.Type != 0 {
			visit(symbol)
		}
	}
}

// The layout of descriptors and itabs, as in package internal/abi.
const (
	flagsField, kindField                    = 20, 23
	equalField, maskField, pointerToField    = 24, 32, 44
	keyField, groupField                     = 48, 64
	sliceOfField, packageField, membersField = 56, 48, 56

	flagRegularMemory, flagMaskOnDemand = 1 << 3, 1 << 4

	itabTypeField = 8
)

func kindOf(t *object.Symbol) reflect.Kind { return reflect.Kind(t.Data[kindField]) }

// box records that a type, or an itab's, is converted to an interface. That alone does not link it.
func (s *search) box(t *object.Symbol) {
	if t.Flags&object.Itab != 0 {
		t = t.TargetAt(itabTypeField)
	}
	if s.state(t).boxed = true; s.isLive(t) {
		s.reach(t, boxed)
	}
}

func (s *search) visitType(t *object.Symbol) {
	n, table := s.needOf(t), methodTableAt(t)
	for i := range t.Relocs {
		if r := &t.Relocs[i]; !r.Weak && r.At < table && r.Target() != t {
			s.reach(r.Target(), s.needOfPart(t, n, r))
		}
	}
	if kindOf(t) == reflect.Interface && n.has(named) {
		s.methods.noteInterface(t)
	}
}

// needOfPart returns what is needed of that which a descriptor refers to, or 0 for nothing.
func (s *search) needOfPart(t *object.Symbol, n need, r *object.Reloc) need {
	kind, isBoxed := kindOf(t), n.has(boxed)
	switch {
	case r.At == maskField:
		return sized
	case r.At == packageField && kind == reflect.Struct && nameText(r.Target()) == "": // see the runtime's firstName
		return sized
	case r.At == equalField:
		return only(n.has(compared), sized)
	case r.At == pointerToField, r.Kind == object.Keep: // a named map keeps its unnamed twin, to share the hash function
		return only(isBoxed && s.facts.constructs, boxed)
	case kind == reflect.Interface && r.Target().Flags&object.Type != 0: // signatures are only compared, by address
		return only(n.has(named), sized) | only(isBoxed && s.facts.listsMethods, boxed)
	case r.Kind == object.Offset, r.At == packageField && (kind == reflect.Struct || kind == reflect.Interface): // names
		return only(n.has(named), sized)
	case r.At == sliceOfField && kind == reflect.Array:
		return only(isBoxed && s.facts.inspects, boxed)
	case kind == reflect.Struct, kind == reflect.Array: // fields and their names, or the element
		flags := t.Data[flagsField]
		hashed := n.has(compared) && s.facts.hashes && flags&flagRegularMemory == 0 && t.TargetAt(equalField) != nil
		return only(isBoxed && s.facts.inspects, boxed) | only(hashed, compared) | only(flags&flagMaskOnDemand != 0, sized)
	case kind == reflect.Map && r.At >= groupField: // the group and the hash function
		return sized
	case kind == reflect.Map && r.At == keyField:
		return compared | only(isBoxed, boxed)
	}
	// What remains is an element, a parameter or a result.
	return only(kind == reflect.Map || kind == reflect.Chan, sized) | only(isBoxed, boxed)
}

func only(condition bool, n need) need {
	if condition {
		return n
	}
	return 0
}

// boxConstructible finds the types that reflect may be asked to make from boxed ones. It has to return
// the descriptor in the binary, if there is one, since types are compared by address.
func (s *search) boxConstructible() {
	if !s.facts.constructs {
		return
	}
	s.eachType(func(t *object.Symbol) {
		if s.facts.listsTypes || s.isConstructible(t) {
			s.reach(t, boxed)
		}
	})
}

// isConstructible reports whether a type is boxed, or can be made in any number of steps from some that are.
// The steps between need not be live. Only a defined type can contain itself, and that cannot be made.
func (s *search) isConstructible(t *object.Symbol) bool {
	if isBoxed := s.needOf(t).has(boxed); isBoxed || t.Flags&object.Typelink == 0 {
		return isBoxed
	}
	for i := range t.Relocs {
		r := &t.Relocs[i]
		derived := kindOf(t) == reflect.Map && r.At == groupField || kindOf(t) == reflect.Array && r.At == sliceOfField
		if part := r.Target(); r.Kind == object.Address && !derived && part != t && part != nil &&
			part.Flags&object.Type != 0 && !s.isConstructible(part) {
			return false
		}
	}
	return true
}

func (s *search) cutType(t *object.Symbol) {
	if t.Flags&object.Typelink != 0 && !s.needOf(t).has(boxed) {
		t.Edit()
		t.Flags &^= object.Typelink
	}
	s.cutMethods(t)
}
