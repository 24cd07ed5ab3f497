// Abbreviations. An entry starts with a number, which stands for its tag and for the list of its attributes.

package dwarf

import (
	"debug/dwarf"
	"slices"
)

// How attributes are encoded.
const (
	formAddress, formData4, formString, formBlock1, formData1, formFlag = 0x01, 0x06, 0x08, 0x0a, 0x0b, 0x0c
	formSigned, formNumber, formEntry, formOffset, formAddressIndex     = 0x0d, 0x0f, 0x10, 0x17, 0x1b
)

// Go's own attributes.
const (
	attrKind dwarf.Attr = 0x2900 + iota
	attrKey
	attrElem
	attrEmbedded
	attrDescriptor
	attrPackageName
	attrDictionaryIndex
	attrClosureOffset
)

const endOfChildren = 0

// The numbers of our own entries, which are among those that the compiler does not use.
const (
	codeUnitEntry, dataUnitEntry = 1, 2
)

const (
	fieldEntry = 14 + iota
	parameterEntry
	variadicEntry
	lengthEntry
	unknownTypeEntry
	numberTypeEntry
	arrayTypeEntry
	chanTypeEntry
	funcTypeEntry
	interfaceTypeEntry
	mapTypeEntry
	pointerTypeEntry
	unsafePointerEntry
	sliceTypeEntry
	structTypeEntry
	nameEntry
)

type attribute struct {
	name dwarf.Attr
	form int
}

func abbreviations(version int) []byte {
	var s section
	define := func(number int, tag dwarf.Tag, hasChildren byte, attributes ...attribute) {
		s.number(number)
		s.number(int(tag))
		s.add(hasChildren)
		for _, a := range append(attributes, attribute{}) {
			s.number(int(a.name))
			s.number(a.form)
		}
	}
	defineCompilers(define, version)
	defineOurs(define, version)
	s.add(0)
	return s.bytes
}

type definer func(number int, tag dwarf.Tag, hasChildren byte, attributes ...attribute)

const leaf, parent = 0, 1

var (
	name     = attribute{dwarf.AttrName, formString}
	typeOf   = attribute{dwarf.AttrType, formEntry}
	isResult = attribute{dwarf.AttrVarParam, formFlag}
)

// defineCompilers has to match cmd/internal/dwarf, where these are the same in Go 1.26 and 1.27.
func defineCompilers(define definer, version int) {
	var (
		low, high          = attribute{dwarf.AttrLowpc, formAddress}, attribute{dwarf.AttrHighpc, formAddress}
		start, end         = low, high
		ranges             = attribute{dwarf.AttrRanges, formOffset}
		origin             = attribute{dwarf.AttrAbstractOrigin, formEntry}
		frame              = attribute{dwarf.AttrFrameBase, formBlock1}
		file, line         = attribute{dwarf.AttrDeclFile, formData4}, attribute{dwarf.AttrDeclLine, formNumber}
		callFile, callLine = attribute{dwarf.AttrCallFile, formData4}, attribute{dwarf.AttrCallLine, formNumber}
		external, wrapper  = attribute{dwarf.AttrExternal, formFlag}, attribute{dwarf.AttrTrampoline, formFlag}
		place, places      = attribute{dwarf.AttrLocation, formBlock1}, attribute{dwarf.AttrLocation, formOffset}
		captured           = attribute{attrClosureOffset, formNumber}
	)
	if version == 5 {
		start.form, end.form = formAddressIndex, formNumber
	}
	define(3, dwarf.TagSubprogram, parent, name, start, end, frame, file, line, external)
	define(4, dwarf.TagSubprogram, parent, name, start, end, frame, wrapper)
	define(5, dwarf.TagSubprogram, parent, name, attribute{dwarf.AttrInline, formData1}, line, external)
	define(6, dwarf.TagSubprogram, parent, origin, start, end, frame)
	define(7, dwarf.TagSubprogram, parent, origin, start, end, frame, wrapper)
	define(8, dwarf.TagInlinedSubroutine, parent, origin, start, end, callFile, callLine)
	define(9, dwarf.TagInlinedSubroutine, parent, origin, ranges, callFile, callLine)
	define(10, dwarf.TagVariable, leaf, name, place, typeOf, external)
	define(11, dwarf.TagConstant, leaf, name, typeOf, attribute{dwarf.AttrConstValue, formSigned})
	define(12, dwarf.TagLexDwarfBlock, parent, ranges)
	define(13, dwarf.TagLexDwarfBlock, parent, low, high)
	define(32, dwarf.TagTypedef, leaf, name, typeOf, attribute{attrDictionaryIndex, formNumber})
	define(33, dwarf.TagVariable, leaf, name, line, typeOf)
	define(34, dwarf.TagFormalParameter, leaf, name, isResult, typeOf)

	// The variables and then the parameters of a function with code: inlined, captured or plain, and each moving or not.
	number := 35
	for i, described := range [][]attribute{{name, line, typeOf}, {name, isResult, line, typeOf}} {
		for _, attributes := range [][]attribute{{origin}, append(slices.Clip(described), captured), described} {
			for _, location := range []attribute{places, place} {
				define(number, []dwarf.Tag{dwarf.TagVariable, dwarf.TagFormalParameter}[i], leaf, append(slices.Clip(attributes), location)...)
				number++
			}
		}
	}
}

func defineOurs(define definer, version int) {
	unit := []attribute{name, {dwarf.AttrLanguage, formData1}, {dwarf.AttrCompDir, formString}, {dwarf.AttrProducer, formString}, {attrPackageName, formString}}
	define(dataUnitEntry, dwarf.TagCompileUnit, parent, unit...)
	unit = append(unit, attribute{dwarf.AttrStmtList, formOffset}, attribute{dwarf.AttrLowpc, formAddress}, attribute{dwarf.AttrRanges, formOffset})
	if version == 5 {
		unit = append(unit, attribute{dwarf.AttrAddrBase, formOffset})
	}
	define(codeUnitEntry, dwarf.TagCompileUnit, parent, unit...)

	define(fieldEntry, dwarf.TagMember, leaf, name, attribute{dwarf.AttrDataMemberLoc, formNumber}, typeOf, attribute{attrEmbedded, formFlag})
	define(parameterEntry, dwarf.TagFormalParameter, leaf, isResult, typeOf)
	define(variadicEntry, dwarf.TagUnspecifiedParameters, leaf)
	define(lengthEntry, dwarf.TagSubrangeType, leaf, typeOf, attribute{dwarf.AttrCount, formNumber})
	define(unknownTypeEntry, dwarf.TagUnspecifiedType, leaf, name)
	define(nameEntry, dwarf.TagTypedef, leaf, name, typeOf)

	size, elem := attribute{dwarf.AttrByteSize, formNumber}, attribute{attrElem, formEntry}
	defineType := func(number int, tag dwarf.Tag, hasChildren byte, more ...attribute) {
		define(number, tag, hasChildren, append([]attribute{name, {attrKind, formData1}, {attrDescriptor, formAddress}}, more...)...)
	}
	defineType(numberTypeEntry, dwarf.TagBaseType, leaf, size, attribute{dwarf.AttrEncoding, formData1})
	defineType(arrayTypeEntry, dwarf.TagArrayType, parent, size, typeOf)
	defineType(chanTypeEntry, dwarf.TagTypedef, leaf, typeOf, elem)
	defineType(funcTypeEntry, dwarf.TagSubroutineType, parent, size)
	defineType(interfaceTypeEntry, dwarf.TagTypedef, leaf, typeOf)
	defineType(mapTypeEntry, dwarf.TagTypedef, leaf, typeOf, attribute{attrKey, formEntry}, elem)
	defineType(pointerTypeEntry, dwarf.TagPointerType, leaf, typeOf)
	defineType(unsafePointerEntry, dwarf.TagPointerType, leaf)
	defineType(sliceTypeEntry, dwarf.TagStructType, parent, size, elem)
	defineType(structTypeEntry, dwarf.TagStructType, parent, size)
}
