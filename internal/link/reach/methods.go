// Methods that are found at run time: through an itab, or by reflect.
//
// A boxed type's table keeps the entries that some interface could match, and only a method that some code calls
// through an interface keeps its code. A method is looked at again whenever something is learnt about its signature.

package reach

import (
	"go/token"

	"github.com/mote/mote/internal/link/object"
)

// A signature leaves out the package of an unexported name, which errs on the side of keeping.
type signature struct {
	name     string
	funcType *object.Symbol
}

// Uses are what the program does with the methods of one signature, or of one name.
type uses struct {
	caller  *object.Symbol // a function that calls them through an interface, or nil
	listed  bool           // by an interface to which values can be converted at run time
	methods []*method      // of the types that are boxed so far
}

type methods struct {
	bySignature map[signature]*uses
	byName      map[string]*uses        // generic code calls by name, as does MethodByName with a constant
	inItab      map[*object.Symbol]bool // the code that the compiler's itabs point to
	tables      map[*object.Symbol][]method
	reflecting  []*object.Symbol // the live functions that ask reflect for methods which the compiler cannot name
}

func newMethods() methods {
	return methods{
		bySignature: map[signature]*uses{}, byName: map[string]*uses{},
		inItab: map[*object.Symbol]bool{}, tables: map[*object.Symbol][]method{},
	}
}

func usesOf[K comparable](all map[K]*uses, key K) *uses {
	u := all[key]
	if u == nil {
		u = new(uses)
		all[key] = u
	}
	return u
}

// An entry in a method table is four offsets.
const entryName, entryType, entryViaInterface, entryDirect, entryFields, entrySize = 0, 1, 2, 3, 4, 16

type method struct {
	name                string
	owner               *object.Symbol
	entry               []object.Reloc
	bySignature, byName *uses
}

// signatureAt reads the offsets of a name and a type, with which an entry of an interface's table starts.
func signatureAt(t *object.Symbol, at int) signature {
	return signature{object.NameText(t.TargetAt(at).Data), t.TargetAt(at + 4)}
}

// firstEntry returns how many of a descriptor's relocations come before its method table, which is last.
func firstEntry(t *object.Symbol) int {
	relocs := t.Relocs()
	for len(relocs) >= entryFields && relocs[len(relocs)-1].Kind == object.Method {
		relocs = relocs[:len(relocs)-entryFields]
	}
	return len(relocs)
}

func methodTableAt(t *object.Symbol) int {
	return len(t.Data) - (len(t.Relocs())-firstEntry(t))/entryFields*entrySize
}

// noteBoxed starts to follow a type's methods, or looks at them again.
func (s *Search) noteBoxed(t *object.Symbol) {
	entries := t.Relocs()[firstEntry(t):]
	if len(entries) == 0 {
		return
	}
	table := s.methods.tables[t]
	if table == nil {
		table = make([]method, len(entries)/entryFields)
		s.methods.tables[t] = table
		for i := range table {
			m, entry := &table[i], entries[i*entryFields:][:entryFields]
			name := object.NameText(entry[entryName].Target.Data)
			*m = method{name, t, entry, usesOf(s.methods.bySignature, signature{name, entry[entryType].Target}), usesOf(s.methods.byName, name)}
			m.bySignature.methods, m.byName.methods = append(m.bySignature.methods, m), append(m.byName.methods, m)
		}
	}
	for i := range table {
		s.reachMethod(&table[i])
	}
}

func (s *Search) noteInterface(t *object.Symbol) {
	for _, r := range t.Relocs() {
		if r.At > object.TypeMembers && r.Kind == object.Offset && r.Target.Is(object.Type) {
			if u := usesOf(s.methods.bySignature, signatureAt(t, int(r.At)-4)); !u.listed {
				u.listed = true
				s.reachMethods(u)
			}
		}
	}
}

func (s *Search) noteItab(itab *object.Symbol) {
	for _, r := range itab.Relocs() {
		s.methods.inItab[r.Target] = true
	}
	if t := itab.TargetAt(object.ItabType); needOf(t).has(boxed) {
		s.noteBoxed(t)
	}
}

func (s *Search) noteCall(sig signature, caller *object.Symbol) {
	s.noteCaller(usesOf(s.methods.bySignature, sig), caller)
}

func (s *Search) noteCallByName(name string, caller *object.Symbol) {
	s.noteCaller(usesOf(s.methods.byName, name), caller)
}

func (s *Search) noteCaller(u *uses, caller *object.Symbol) {
	if u.caller == nil {
		u.caller = caller
		s.reachMethods(u)
	}
}

func (s *Search) noteReflection(function *object.Symbol) {
	if function.Is(object.ReflectMethod) {
		s.methods.reflecting = append(s.methods.reflecting, function)
	}
}

// Reflecting returns the live functions whose use of reflect's Method or MethodByName keeps all exported methods.
func (s *Search) Reflecting() []*object.Symbol { return s.methods.reflecting }

func (s *Search) keepsEntry(m *method) bool {
	describesPanic := (m.name == "Error" || m.name == "String") && m.bySignature.caller != nil // the runtime looks for these by name
	return s.facts.listsMethods || m.bySignature.listed || describesPanic
}

func (s *Search) reachMethods(u *uses) {
	for _, m := range u.methods {
		s.reachMethod(m)
	}
}

func (s *Search) reachMethod(m *method) {
	why := cause{from: m.owner}
	switch {
	case m.bySignature.caller != nil:
		why.note, why.subject = "%s calls such a method through an interface", m.bySignature.caller
	case m.byName.caller != nil:
		why.note, why.subject = "%s calls a method of this name", m.byName.caller
	case s.facts.callsAnyMethod && len(s.methods.reflecting) > 0:
		why.note, why.subject = "%s may call any exported method through reflect", s.methods.reflecting[0]
	}
	code := m.entry[entryViaInterface].Target
	byInterface := m.bySignature.caller != nil || m.byName.caller != nil || s.Unpruned
	// With stock Go a method is linked whole or not at all, so reflect can call one that is kept for any reason.
	byReflect := s.facts.listsMethods && token.IsExported(m.name) && (s.facts.callsAnyMethod || byInterface)
	s.reach(m.entry[entryName].Target, needIf(s.keepsEntry(m), present), cause{from: m.owner})
	s.reach(code, needIf(byReflect || byInterface && (s.keepsEntry(m) || s.methods.inItab[code]), present), why)
	s.reach(m.entry[entryDirect].Target, needIf(byReflect, present), why)
	s.reach(m.entry[entryType].Target, needIf(byReflect, boxed), why)
}

// cutMethods shortens a method table. The count of exported methods stays, for NumMethod.
func (s *Search) cutMethods(t *object.Symbol) {
	const removed = 1<<32 - 1
	start, table := methodTableAt(t), s.methods.tables[t]
	if start == len(t.Data) {
		return
	}
	data, relocs := append(make([]byte, 0, start+len(table)*entrySize), t.Data[:start]...), t.Relocs()[:firstEntry(t)] // the entries only move down
	for i := range table {
		if !s.keepsEntry(&table[i]) {
			continue
		}
		for field, r := range table[i].entry {
			if r.At = int32(len(data)); isLive(r.Target) || field == entryViaInterface && r.Target != nil {
				relocs = append(relocs, r)
			}
			data = le.AppendUint32(data, removed)
		}
	}
	le.PutUint16(data[t.Descriptor().MethodCountAt(start):], uint16((len(data)-start)/entrySize))
	t.SetData(data)
	t.SetRelocs(relocs)
}
