// Type descriptors, as package internal/abi lays them out. They are read as the compiler wrote them, whole.

package object

import (
	"encoding/binary"
	"iter"
	"reflect"
)

// The places of a descriptor's fields. Those from TypeHeaderSize on depend on its kind.
const (
	typePointerBytes = 8
	typeFlags        = 20
	typeKind         = 23
	TypeEqual        = 24
	TypeMask         = 32
	typeName         = 40
	TypePointerTo    = 44
	TypeHeaderSize   = 48

	typeElem     = 48
	ArraySliceOf = 56
	arrayLength  = 64
	MapKey       = 48
	mapElem      = 56
	MapGroup     = 64
	TypePackage  = 48 // of a struct or an interface
	TypeMembers  = 56 // the slice of its fields or methods
	memberCount  = 64
	funcCounts   = 48

	funcHeaderSize, structHeaderSize, uncommonSize, fieldSize = 56, 80, 16, 24

	ItabInterface, ItabType = 0, 8
)

const flagUncommon, flagExtraStar, flagRegularMemory, flagMaskOnDemand = 1 << 0, 1 << 1, 1 << 3, 1 << 4

// A Descriptor is the definition of a type.
type Descriptor struct{ Definition }

// Descriptor reads a symbol that has the flag Type.
func (s *Symbol) Descriptor() Descriptor { return Descriptor{s.Def} }

// Type returns the type of a variable. It does not exist for one that assembly defines.
func (d Definition) Type() Descriptor { return Descriptor{d.Aux(AuxType)} }

func (t Descriptor) word(at int) int        { return int(le.Uint64(t.Data()[at:])) }
func (t Descriptor) has(flag byte) bool     { return t.Data()[typeFlags]&flag != 0 }
func (t Descriptor) part(at int) Descriptor { return Descriptor{t.TargetAt(at)} }

// Kind says which of the methods below apply.
func (t Descriptor) Kind() reflect.Kind { return reflect.Kind(t.Data()[typeKind]) }

// Size is that of a value.
func (t Descriptor) Size() int { return t.word(0) }

// PointerWords returns the number of words in a value, up to its last pointer.
func (t Descriptor) PointerWords() int { return t.word(typePointerBytes) / 8 }

// IsRegularMemory reports whether values are compared and hashed as plain bytes.
func (t Descriptor) IsRegularMemory() bool { return t.has(flagRegularMemory) }

// MaskOnDemand reports whether the type is so large that its pointer mask must be made from its parts.
func (t Descriptor) MaskOnDemand() bool { return t.has(flagMaskOnDemand) }

// String returns the type as reflect prints it.
func (t Descriptor) String() string {
	text := NameText(t.TargetAt(typeName).Data())
	if t.has(flagExtraStar) {
		return text[1:]
	}
	return text
}

// Elem returns the element of an array, channel, map, pointer or slice.
func (t Descriptor) Elem() Descriptor {
	if t.Kind() == reflect.Map {
		return t.part(mapElem)
	}
	return t.part(typeElem)
}

// Key returns a map's key.
func (t Descriptor) Key() Descriptor { return t.part(MapKey) }

// Group returns the struct that holds eight entries of a map.
func (t Descriptor) Group() Descriptor { return t.part(MapGroup) }

// Len returns an array's length.
func (t Descriptor) Len() int { return t.word(arrayLength) }

// Members returns the number of a struct's fields or an interface's methods.
func (t Descriptor) Members() int { return t.word(memberCount) }

// afterUncommon skips the part that says where a type's methods are, if it has one.
func (t Descriptor) afterUncommon(at int) int {
	if t.has(flagUncommon) {
		return at + uncommonSize
	}
	return at
}

// MethodCountAt returns the place of the length of a method table, given where that starts.
// Only parameters or fields lie between the two.
func (t Descriptor) MethodCountAt(table int) int {
	const countField = 4
	switch t.Kind() {
	case reflect.Func:
		return funcHeaderSize + countField
	case reflect.Struct:
		return structHeaderSize + countField
	}
	return table - uncommonSize + countField
}

// A Field is one of a struct.
type Field struct {
	Name     string
	Type     Descriptor
	Offset   int
	Embedded bool
}

// Fields yields a struct's.
func (t Descriptor) Fields() iter.Seq[Field] {
	const embedded = 1 << 3
	return func(yield func(Field) bool) {
		for i := range t.Members() {
			at := t.afterUncommon(structHeaderSize) + i*fieldSize
			name := t.TargetAt(at).Data()
			if !yield(Field{NameText(name), t.part(at + 8), t.word(at + 16), name[0]&embedded != 0}) {
				return
			}
		}
	}
}

// Offsets returns the places of a struct's fields by name.
func (t Descriptor) Offsets() map[string]int {
	offsets := map[string]int{}
	for field := range t.Fields() {
		offsets[field.Name] = field.Offset
	}
	return offsets
}

// Signature returns a function's parameters and results.
func (t Descriptor) Signature() (in, out []Descriptor, variadic bool) {
	const variadicBit = 1 << 15
	inCount, outCount := int(le.Uint16(t.Data()[funcCounts:])), int(le.Uint16(t.Data()[funcCounts+2:]))
	all := make([]Descriptor, inCount+outCount&^variadicBit)
	for i := range all {
		all[i] = t.part(t.afterUncommon(funcHeaderSize) + 8*i)
	}
	return all[:inCount], all[inCount:], outCount&variadicBit != 0
}

// NameText reads the name of a type, field or method: a byte of flags, a length, and the text.
func NameText(name []byte) string {
	length, width := binary.Uvarint(name[1:])
	return view(name[1+width:][:length])
}
