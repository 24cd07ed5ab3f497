// Facts about the whole program.
//
// The packer finds each variable below by its symbol's name and stores a value or a
// table's address in it. The linker drops a variable that no live code reads, and
// the packer then leaves its table out: a program pays only for what it asks.

package table

import "unsafe"

// unpacked is what each variable holds until then. It is not zero, so that the variable is in the file.
const unpacked = 1

// A list is a table of equal-sized entries.
type list struct{ addr, count uint32 }

var (
	funcIndex = list{addr: unpacked} // pairs: a group's first entry point, its first record
	initTasks = list{addr: unpacked} // always live, so it marks a program as having this runtime
	typelinks = list{addr: unpacked}
	itabs     = list{addr: unpacked}
	roots     = list{addr: unpacked}

	sources uint32 = unpacked // records of inlined functions
	files   uint32 = unpacked
	phrases uint32 = unpacked // 0 in a stripped binary

	textStart, textEnd   uint32 = unpacked, unpacked
	typesStart, typesEnd uint32 = unpacked, unpacked
	imageStart, imageEnd uint64 = unpacked, unpacked
	typeDescriptorsLen   uint32 = unpacked
	buildID              uint64 = unpacked
)

// Stripped reports whether names and lines were left out.
func Stripped() bool { return phrases == 0 }

// BuildID identifies the linker's output. Stripping and debug information do not change it.
func BuildID() uint64 { return buildID }

// TextStart returns the address of the first function.
func TextStart() uintptr { return uintptr(textStart) }

// TextAt resolves a method's text offset.
func TextAt(off int32) uintptr { return TextStart() + uintptr(off) }

// Types returns the range that name and type offsets refer to.
func Types() (start, end uintptr) { return uintptr(typesStart), uintptr(typesEnd) }

// StaticData returns a range that holds all of the program's code and variables.
func StaticData() (start, end uintptr) { return uintptr(imageStart), uintptr(imageEnd) }

// TypeDescriptorsLen returns how many bytes at the start of Types hold the descriptors
// that reflect searches, from Go 1.27 on.
func TypeDescriptorsLen() uintptr { return uintptr(typeDescriptorsLen) }

// Typelinks returns the offsets from the start of Types of the descriptors that reflect
// searches, sorted by type string. It is empty from Go 1.27 on.
func Typelinks() []int32 { return entries[int32](typelinks) }

// InitTasks returns the code addresses of the package initialisers, in the order to run them.
func InitTasks() []uintptr { return entries[uintptr](initTasks) }

// entries is unsafe.Slice without the checks, which could panic.
func entries[T any](l list) []T {
	header := [3]uintptr{uintptr(l.addr), uintptr(l.count), uintptr(l.count)}
	return *(*[]T)(unsafe.Pointer(&header))
}

// floor returns the last pair whose key is at most key, or else the first pair.
func (l list) floor(key uintptr) (found, value uintptr) {
	pair := uintptr(l.addr)
	for n := uintptr(l.count); n > 1; n -= n / 2 {
		if middle := pair + n/2*8; uint32At(middle) <= key {
			pair = middle
		}
	}
	return uint32At(pair), uint32At(pair + 4)
}

// FindItab returns the itab that the linker made for an interface and a type, or 0.
func FindItab(inter, typ uintptr) uintptr {
	low, high := uintptr(0), uintptr(itabs.count)
	for low < high {
		middle := (low + high) / 2
		itab := uint32At(uintptr(itabs.addr) + 4*middle)
		key := (*struct{ inter, typ uintptr })(at(itab))
		switch {
		case key.inter == inter && key.typ == typ:
			return itab
		case key.inter < inter || key.inter == inter && key.typ < typ:
			low = middle + 1
		default:
			high = middle
		}
	}
	return 0
}

// EachRoot calls visit for runs of words that together hold every pointer in a global variable.
func EachRoot(visit func(base uintptr, pointers Bitmap)) {
	c := cursorAt(uintptr(roots.addr))
	var base uintptr
	for range roots.count {
		base += 8 * c.number(RootWords)
		copies := 1 + c.number(RootRepeats)
		pointers := c.bitmap(c.number(RootWords))
		for range copies {
			visit(base, pointers)
			base += 8 * pointers.Words
		}
	}
}
