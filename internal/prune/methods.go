// Methods that are found at run time: through an itab, or by reflect.
//
// A boxed type's table keeps the entries that some interface could match, and only a method that some code calls
// through an interface keeps its code. We do all of the linker's work on methods, and leave it none.

package prune

import (
	"encoding/binary"
	"go/token"
	"reflect"
	"slices"

	"github.com/mote/mote/internal/object"
)

// A signature leaves out the package of an unexported name, which errs on the side of keeping.
type signature struct {
	name     string
	funcType *object.Symbol
}

type methods struct {
	listed      map[signature]bool      // by an interface to which values can be converted at run time
	inItab      map[*object.Symbol]bool // the code that the compiler's itabs point to
	called      map[signature]bool
	calledNames map[string]bool // by generic code, or by MethodByName with a constant
	anyExported bool            // reflect may call any
	tables      map[*object.Symbol][]method
}

func newMethods() methods {
	return methods{
		listed: map[signature]bool{}, inItab: map[*object.Symbol]bool{},
		called: map[signature]bool{}, calledNames: map[string]bool{}, tables: map[*object.Symbol][]method{},
	}
}

// An entry in a method table is four offsets.
const entryName, entryType, entryViaInterface, entryDirect, entryFields, entrySize = 0, 1, 2, 3, 4, 16

type method struct {
	signature
	entry []object.Reloc
}

// signatureAt reads the offsets of a name and a type, with which an entry of either kind of table starts.
func signatureAt(t *object.Symbol, at int) signature {
	return signature{nameText(t.TargetAt(at)), t.TargetAt(at + 4)}
}

// A name is a byte of flags, a length, and the text.
func nameText(name *object.Symbol) string {
	length, width := binary.Uvarint(name.Data[1:])
	return string(name.Data[1+width:][:length])
}

func (m *methods) noteInterface(t *object.Symbol) {
	for i := range t.Relocs {
		if r := &t.Relocs[i]; r.At > membersField && r.Target().Flags&object.Type != 0 {
			m.listed[signature{nameText(t.Relocs[i-1].Target()), r.Target()}] = true
		}
	}
}

func (m *methods) noteItab(itab *object.Symbol) {
	for i := range itab.Relocs {
		m.inItab[itab.Relocs[i].Target()] = true
	}
}

// firstEntry returns how many of a descriptor's relocations come before its method table, which is last.
func firstEntry(t *object.Symbol) int {
	if i := slices.IndexFunc(t.Relocs, func(r object.Reloc) bool { return r.Kind == object.Method }); i >= 0 {
		return i - entryType
	}
	return len(t.Relocs)
}

func methodTableAt(t *object.Symbol) int {
	return len(t.Data) - (len(t.Relocs)-firstEntry(t))/entryFields*entrySize
}

func (m *methods) of(t *object.Symbol) []method {
	table, known := m.tables[t]
	if !known {
		for entry := range slices.Chunk(t.Relocs[firstEntry(t):], entryFields) {
			table = append(table, method{signature{nameText(entry[entryName].Target()), entry[entryType].Target()}, entry})
		}
		m.tables[t] = table
	}
	return table
}

func (s *search) keepsEntry(m method) bool {
	describesPanic := (m.name == "Error" || m.name == "String") && s.methods.called[m.signature] // the runtime looks for these by name
	return s.facts.listsMethods || s.methods.listed[m.signature] || describesPanic
}

func (s *search) reachMethods() {
	s.eachType(func(t *object.Symbol) {
		if !s.needOf(t).has(boxed) {
			return
		}
		for _, m := range s.methods.of(t) {
			code := m.entry[entryViaInterface].Target()
			byInterface := s.methods.called[m.signature] || s.methods.calledNames[m.name]
			// Go's linker keeps a method whole or not at all, so reflect can call one that is kept for any reason.
			byReflect := s.facts.listsMethods && token.IsExported(m.name) && (s.methods.anyExported || byInterface)
			s.reach(m.entry[entryName].Target(), only(s.keepsEntry(m), sized))
			s.reach(code, only(byReflect || byInterface && (s.keepsEntry(m) || s.methods.inItab[code]), sized))
			s.reach(m.entry[entryDirect].Target(), only(byReflect, sized))
			s.reach(m.funcType, only(byReflect, boxed))
		}
	})
}

// cutMethods shortens a method table. The count of exported methods stays, for NumMethod.
func (s *search) cutMethods(t *object.Symbol) {
	table, start := s.methods.of(t), methodTableAt(t)
	if len(table) == 0 {
		return
	}
	t.Edit()
	t.Data, t.Relocs = t.Data[:start], slices.Clone(t.Relocs[:firstEntry(t)])
	for _, m := range table {
		if !s.needOf(t).has(boxed) {
			break
		} else if s.keepsEntry(m) {
			s.appendEntry(t, m)
		} else if code := m.entry[entryViaInterface]; s.isLive(code.Target()) { // an itab's pointers are weak
			code.Kind, code.At, code.Width = object.Keep, 0, 0
			t.Relocs = append(t.Relocs, code)
		}
	}
	slices.SortStableFunc(t.Relocs, func(a, b object.Reloc) int { return a.At - b.At })
	binary.LittleEndian.PutUint16(t.Data[methodCountAt(t, start):], uint16((len(t.Data)-start)/entrySize))
}

func (s *search) appendEntry(t *object.Symbol, m method) {
	const removed = 1<<32 - 1
	for _, r := range m.entry {
		if r.Kind, r.At = object.Offset, len(t.Data); s.isLive(r.Target()) {
			t.Relocs = append(t.Relocs, r)
		}
		t.Data = binary.LittleEndian.AppendUint32(t.Data, removed)
	}
}

// methodCountAt finds the count in the 16 bytes that only parameters or fields part from the table.
func methodCountAt(t *object.Symbol, table int) int {
	const funcSize, structSize, uncommonSize, countField = 56, 80, 16, 4
	switch kindOf(t) {
	case reflect.Func:
		return funcSize + countField
	case reflect.Struct:
		return structSize + countField
	}
	return table - uncommonSize + countField
}
