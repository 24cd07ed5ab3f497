// Entries for types, made from their descriptors in the objects, whether or not those are linked.
//
// Debuggers know Go's built-in types by the shapes that are given here. A string, slice or interface is a struct, and
// a map or channel points to a copy of the runtime's struct whose untyped pointers have been given their real types.

package dwarf

import (
	"reflect"
	"strings"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
)

// A typeEntry can be referred to before it is written.
type typeEntry struct {
	name   string
	user   *object.Package // the tool whose type it is, if any
	offset int
	write  func()
}

type types struct {
	*builder
	start   uint64          // of the descriptors
	user    *object.Package // the package whose names are being looked up
	entries map[typeKey]*typeEntry
	pending []*typeEntry
	uses    []typeUse
}

// A typeKey tells apart the types of one name that several main packages have.
type typeKey struct {
	name string
	user *object.Package
}

// A typeUse is a place that is to hold an entry's offset.
type typeUse struct {
	at    int
	entry *typeEntry
}

// writeTypeUnit writes the types that other entries have mentioned, and those that they lead to.
func (b *builder) writeTypeUnit(data []*object.Symbol) {
	t := &b.types
	for _, name := range known.DebuggersTypes {
		t.named(name)
	}
	for _, s := range data {
		if s.Is(object.Type) { // an interface or a generic function's dictionary may hold it
			t.user = s.Def.File.Package
			t.of(s.Descriptor())
		}
	}
	b.withUnitHeader("runtime", new(unit), func() {
		for i := 0; i < len(t.pending); i++ {
			e := t.pending[i]
			e.offset, t.user = len(b.info.bytes), e.user
			e.write()
		}
	})
	for _, use := range t.uses {
		le.PutUint32(b.info.bytes[use.at:], uint32(use.entry.offset))
	}
}

// entry returns the one of a name. If that is new, write will write it.
func (t *types) entry(name string, write func()) *typeEntry {
	key := typeKey{name: name}
	if t.user.HasOwn(name) {
		key.user = t.user
	}
	e := t.entries[key]
	if e == nil {
		e = &typeEntry{name: name, user: key.user, write: write}
		t.entries[key], t.pending = e, append(t.pending, e)
	}
	return e
}

func (t *types) descriptor(name string) object.Descriptor {
	return object.Descriptor{Definition: t.program.FindFor(t.user, typePrefix+name, object.ABI0)}
}

func (t *types) named(name string) *typeEntry {
	return t.entry(name, func() {
		if d := t.descriptor(name); d.Exists() {
			t.write(name, d)
		} else {
			t.info.number(unknownTypeEntry)
			t.info.text(name)
		}
	})
}

func nameOf(d object.Descriptor) string { return strings.TrimPrefix(d.Name(), typePrefix) }

func (t *types) of(d object.Descriptor) *typeEntry { return t.named(nameOf(d)) }

// pointerTo does without a descriptor, which the compiler may not have written.
func (t *types) pointerTo(target *typeEntry) *typeEntry {
	name := "*" + target.name
	if t.descriptor(name).Exists() {
		return t.named(name)
	}
	return t.entry(name, func() {
		t.begin(pointerTypeEntry, name, reflect.Pointer, 0)
		t.refer(target)
	})
}

func (t *types) refer(e *typeEntry) {
	t.uses = append(t.uses, typeUse{len(t.info.bytes), e})
	t.info.uint32(0)
}

// begin writes what the entries of all types start with.
func (t *types) begin(abbreviation int, name string, kind reflect.Kind, descriptor uint64) {
	t.info.number(abbreviation)
	t.info.text(name)
	t.info.add(byte(kind))
	if descriptor != 0 {
		descriptor -= t.start
	}
	t.info.address(descriptor)
}

// hasOwnName reports whether a type gets a typedef, as C's named types do, before the entry with its structure.
func hasOwnName(name string, kind reflect.Kind) bool {
	switch kind {
	case reflect.Func, reflect.Interface:
		return true
	case reflect.Array, reflect.Pointer, reflect.Slice, reflect.Struct:
		return name[0] != '[' && name[0] != '*' && !strings.HasPrefix(strings.TrimPrefix(name, "noalg."), "struct {")
	}
	return false
}

func (t *types) write(name string, d object.Descriptor) {
	defer d.File.Blame()
	s, kind := &t.info, d.Kind()
	if hasOwnName(name, kind) {
		s.number(nameEntry)
		s.text(name)
		s.uint32(len(s.bytes) + 4)
	}
	begin := func(abbreviation int) { t.begin(abbreviation, name, kind, d.Addr()) }
	beginSized := func(abbreviation int) {
		begin(abbreviation)
		s.number(d.Size())
	}
	switch kind {
	case reflect.Array:
		beginSized(arrayTypeEntry)
		t.refer(t.of(d.Elem()))
		s.number(lengthEntry)
		t.refer(t.named("uintptr"))
		s.number(d.Len())
		s.add(endOfChildren)
	case reflect.Chan:
		begin(chanTypeEntry)
		t.refer(t.pointerTo(t.channel(d)))
		t.refer(t.of(d.Elem()))
	case reflect.Func:
		beginSized(funcTypeEntry)
		t.signature(d)
	case reflect.Interface:
		begin(interfaceTypeEntry)
		t.refer(t.interfaceValue(d))
	case reflect.Map:
		begin(mapTypeEntry)
		t.refer(t.pointerTo(t.hashTable(d)))
		t.refer(t.of(d.Key()))
		t.refer(t.of(d.Elem()))
	case reflect.Pointer:
		begin(pointerTypeEntry)
		t.refer(t.of(d.Elem()))
	case reflect.UnsafePointer:
		begin(unsafePointerEntry)
	case reflect.Slice:
		beginSized(sliceTypeEntry)
		t.refer(t.of(d.Elem()))
		t.words(word{"array", t.pointerTo(t.of(d.Elem()))}, word{"len", t.named("int")}, word{"cap", t.named("int")})
	case reflect.String:
		beginSized(structTypeEntry)
		t.words(word{"str", t.named("*uint8")}, word{"len", t.named("int")})
	case reflect.Struct:
		beginSized(structTypeEntry)
		t.fields(d, nil)
	default:
		beginSized(numberTypeEntry)
		s.add(encoding(kind))
	}
}

func encoding(kind reflect.Kind) byte {
	const boolean, complexFloat, float, signed, unsigned = 2, 3, 4, 5, 7
	switch {
	case kind == reflect.Bool:
		return boolean
	case kind <= reflect.Int64:
		return signed
	case kind <= reflect.Uintptr:
		return unsigned
	case kind <= reflect.Float64:
		return float
	}
	return complexFloat
}

func (t *types) signature(d object.Descriptor) {
	list := func(parameters []object.Descriptor, areResults bool) {
		for _, p := range parameters {
			t.info.number(parameterEntry)
			t.info.flag(areResults)
			t.refer(t.of(p))
		}
	}
	in, out, variadic := d.Signature()
	if list(in, false); variadic {
		t.info.number(variadicEntry)
	}
	list(out, true)
	t.info.add(endOfChildren)
}

func (s *section) flag(set bool) {
	if s.add(0); set {
		s.bytes[len(s.bytes)-1] = 1
	}
}

func (t *types) field(name string, offset int, of *typeEntry, embedded bool) {
	t.info.number(fieldEntry)
	t.info.text(name)
	t.info.number(offset)
	t.refer(of)
	t.info.flag(embedded)
}

// retyped gives some fields of a struct other types, by name.
type retyped map[string]*typeEntry

func (t *types) fields(d object.Descriptor, changes retyped) {
	for f := range d.Fields() {
		of := changes[f.Name]
		if of == nil {
			of = t.of(f.Type)
		}
		t.field(f.Name, f.Offset, of, f.Embedded)
	}
	t.info.add(endOfChildren)
}

// A word is a field of a struct that has nothing narrower.
type word struct {
	name string
	of   *typeEntry
}

func (t *types) words(words ...word) {
	for i, w := range words {
		t.field(w.name, i*addressSize, w.of, false)
	}
	t.info.add(endOfChildren)
}

func (t *types) interfaceValue(d object.Descriptor) *typeEntry {
	if d.Members() == 0 {
		return t.named(known.EmptyInterfaceType)
	}
	return t.named(known.InterfaceType)
}

// variant returns a copy of one of the runtime's structs, with some fields changed.
func (t *types) variant(name, original string, changes retyped) *typeEntry {
	d := t.descriptor(original)
	if !d.Exists() {
		return t.named(original)
	}
	return t.entry(name, func() {
		t.begin(structTypeEntry, name, reflect.Struct, 0)
		t.info.number(d.Size())
		t.fields(d, changes)
	})
}

func (t *types) channel(d object.Descriptor) *typeEntry {
	elem := t.of(d.Elem())
	of := "<" + elem.name + ">"
	waiter := t.pointerTo(t.variant("sudog"+of, known.WaiterType, retyped{"elem": t.pointerTo(elem)}))
	queue := t.variant("waitq"+of, known.WaitQueueType, retyped{"first": waiter, "last": waiter})
	return t.variant("hchan"+of, known.ChannelType, retyped{"recvq": queue, "sendq": queue})
}

func (t *types) hashTable(d object.Descriptor) *typeEntry {
	of := "<" + nameOf(d.Key()) + "," + nameOf(d.Elem()) + ">"
	groups := t.variant("groupReference"+of, known.MapGroupsType, retyped{"data": t.pointerTo(t.of(d.Group()))})
	table := t.variant("table"+of, known.MapTableType, retyped{"groups": groups})
	return t.variant("map"+of, known.MapType, retyped{"dirPtr": t.pointerTo(t.pointerTo(table))})
}
