//go:build mote

// Interfaces: boxing values, finding method tables (itabs), assertions and type switches.
//
// Compiled code compares itabs by address, so each pair of interface and type has exactly one: the
// linker's if it made one, or else one built here at first need and never freed.

package runtime

import (
	"internal/abi"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

type (
	itab = abi.ITab

	// An eface is a value of an interface type without methods.
	eface struct {
		_type *_type
		data  unsafe.Pointer
	}

	// An iface is a value of an interface type with methods.
	iface struct {
		tab  *itab
		data unsafe.Pointer
	}
)

func efaceOf(v *any) *eface { return (*eface)(unsafe.Pointer(v)) }

func dynamicType(tab *itab) *_type {
	if tab == nil {
		return nil
	}
	return tab.Type
}

// The conv functions return the data word for a value that is not a pointer: the address of a copy.
// Nothing writes through that word, so common values share read-only copies.

func convT(t *_type, v unsafe.Pointer) unsafe.Pointer {
	p := mallocgc(t.Size_, t, true)
	memmove(p, v, t.Size_)
	return p
}

func convTnoptr(t *_type, v unsafe.Pointer) unsafe.Pointer {
	p := mallocgc(t.Size_, nil, false)
	memmove(p, v, t.Size_)
	return p
}

func convT16(v uint16) unsafe.Pointer { return boxInteger(v) }
func convT32(v uint32) unsafe.Pointer { return boxInteger(v) }

//go:linkname convT64
func convT64(v uint64) unsafe.Pointer { return boxInteger(v) }

func boxInteger[T uint16 | uint32 | uint64](v T) unsafe.Pointer {
	if v < T(len(staticuint64s)) {
		return smallInteger(uint8(v))
	}
	p := mallocgc(unsafe.Sizeof(v), nil, false)
	*(*T)(p) = v
	return p
}

// leanIntegers is staticuint64s filled in at first use, which takes no room in the file. Racing stores agree.
var leanIntegers [len(staticuint64s)]uint64

func smallInteger(v uint8) unsafe.Pointer {
	if !lean {
		return unsafe.Pointer(&staticuint64s[v])
	}
	if leanIntegers[v] != uint64(v) {
		leanIntegers[v] = uint64(v)
	}
	return unsafe.Pointer(&leanIntegers[v])
}

//go:linkname convTstring
func convTstring(s string) unsafe.Pointer {
	if s == "" {
		return unsafe.Pointer(&zeroVal)
	}
	p := new(string)
	*p = s
	return unsafe.Pointer(p)
}

//go:linkname convTslice
func convTslice(s []byte) unsafe.Pointer {
	if s == nil {
		return unsafe.Pointer(&zeroVal)
	}
	p := new([]byte)
	*p = s
	return unsafe.Pointer(p)
}

// itabs remembers every answer of findItab, in entries of type, interface and itab.
var itabs = (*typeCache)(unsafe.Pointer(&emptyInterfaceSwitchCache))

// findItab returns nil if t is nil or does not implement inter.
func findItab(inter *abi.InterfaceType, t *_type) *itab {
	if t == nil || t.TFlag&abi.TFlagUncommon == 0 {
		return nil // Only types with the uncommon part have methods.
	}
	entry := cacheEntry{addressOf(t), addressOf(inter)}
	known := loadCache(&itabs).find(&entry, 3)
	if known[0] != entry[0] || known[1] != entry[1] {
		// Threads that race here each build an itab, and all then use the one that was cached first.
		entry[2] = addressOf(makeItab(inter, t))
		known = addToCache(&itabs, &entry, 3)
	}
	return (*itab)(pointerAt(known[2]))
}

func makeItab(inter *abi.InterfaceType, t *_type) *itab {
	// The linker's itabs include some that only say "not implemented".
	linked := (*itab)(pointerAt(table.FindItab(addressOf(inter), addressOf(t))))
	if linked != nil && linked.Fun[0] != 0 {
		return linked
	}
	if matchMethods(inter, t, nil) != "" {
		return nil
	}
	tab := (*itab)(persistentalloc(unsafe.Offsetof(itab{}.Fun) + ptrSize*uintptr(len(inter.Methods))))
	tab.Inter, tab.Type, tab.Hash = inter, t, t.Hash
	matchMethods(inter, t, unsafe.Pointer(&tab.Fun))
	return tab
}

// matchMethods returns the name of the first method of inter that t lacks, or "".
// Unless code is nil, it stores there the address of each method that it finds.
func matchMethods(inter *abi.InterfaceType, t *_type, code unsafe.Pointer) (missing string) {
	var have []abi.Method
	var owner abi.Name
	if u := t.Uncommon(); u != nil {
		have, owner = u.Methods(), nameAtOffset(u.PkgPath)
	}
	// Both lists are in the same order, so one pass over each is enough.
	next := 0
	for i := range inter.Methods {
		want := &inter.Methods[i]
		for next < len(have) && !isMethod(&have[next], owner, want, inter.PkgPath) {
			next++
		}
		if next >= len(have) {
			return textAtOffset(want.Name)
		}
		if code != nil {
			*(*uintptr)(add(code, ptrSize*uintptr(i))) = uintptr(codeAtOffset(have[next].Ifn))
		}
	}
	return ""
}

// isMethod reports whether a type's method is the one that an interface wants.
// Each comes with the package of the type that lists it.
func isMethod(have *abi.Method, haveIn abi.Name, want *abi.Imethod, wantIn abi.Name) bool {
	if dataAtOffset(int32(have.Mtyp)) != dataAtOffset(int32(want.Typ)) || textAtOffset(have.Name) != textAtOffset(want.Name) {
		return false
	}
	name := nameAtOffset(have.Name)
	return name.IsExported() || namePackage(name, haveIn) == namePackage(nameAtOffset(want.Name), wantIn)
}

//go:linkname getitab
func getitab(inter *abi.InterfaceType, t *_type, canFail bool) *itab {
	tab := findItab(inter, t)
	if tab == nil && !canFail {
		missing := ""
		if t != nil {
			missing = matchMethods(inter, t, nil)
		}
		panic(onStack(&TypeAssertionError{nil, t, &inter.Type, missing}))
	}
	return tab
}

func assertE2I(inter *abi.InterfaceType, t *_type) *itab  { return getitab(inter, t, false) }
func assertE2I2(inter *abi.InterfaceType, t *_type) *itab { return findItab(inter, t) }

// typeAssert is called when an assertion to an interface meets a type that is not in its cache.
func typeAssert(site *abi.TypeAssert, t *_type) *itab {
	tab := getitab(site.Inter, t, site.CanFail)
	if t != nil {
		entry := cacheEntry{addressOf(t), addressOf(tab)}
		addToCache((**typeCache)(unsafe.Pointer(&site.Cache)), &entry, 2)
	}
	return tab
}

// interfaceSwitch is called when a type switch with interface cases meets a type that is not in its cache.
// It returns the first case that t implements, or the number of cases.
func interfaceSwitch(site *abi.InterfaceSwitch, t *_type) (chosen int, tab *itab) {
	for ; chosen < site.NCases; chosen++ {
		inter := *(**abi.InterfaceType)(add(unsafe.Pointer(&site.Cases), ptrSize*uintptr(chosen)))
		if tab = findItab(inter, t); tab != nil {
			break
		}
	}
	entry := cacheEntry{addressOf(t), uintptr(chosen), addressOf(tab)}
	addToCache((**typeCache)(unsafe.Pointer(&site.Cache)), &entry, 3)
	return chosen, tab
}
