// Facts about the whole program.
//
// The linker finds each variable below by its name, and stores a value or a table's address in it.
// If no live code reads a variable, its table is left out: a program pays only for what it asks.

package table

import "unsafe"

// unset is what each variable holds until then. It is not zero, so that the variable is in the file.
const unset = 1

// A list is a table of equal-sized entries.
type list struct{ addr, count uint32 }

var (
	funcIndex = list{addr: unset} // pairs: a group's first entry point, its first record
	initTasks = list{addr: unset}
	typelinks = list{addr: unset}
	itabs     = list{addr: unset}
	roots     = list{addr: unset}
	barriers  = list{addr: unset} // pairs: where a group's first barrier starts, its first bit in the lengths that follow the list

	sources uint32 = unset // records of inlined functions
	files   uint32 = unset
	phrases uint32 = unset // 0 in a stripped binary

	textStart, textEnd   uint32 = unset, unset
	imageStart, imageEnd uint32 = unset, unset
	buildID              uint64 = unset
)

// Stripped reports whether names and lines were left out.
func Stripped() bool { return phrases == 0 }

// BuildID identifies the linker's output. Stripping and debug information do not change it.
func BuildID() uint64 { return buildID }

// TextStart returns the address of the first function. The offsets in type descriptors count from there.
func TextStart() uintptr { return uintptr(textStart) }

// StaticData returns a range that holds all of the program's variables, code and constants.
func StaticData() (start, end uintptr) { return uintptr(imageStart), uintptr(imageEnd) }

// Typelinks returns the offsets from TextStart of the descriptors that reflect searches, sorted by type string.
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

// InBarrier reports whether pc lies between the test of a write barrier and the end of the stores that it guards.
func InBarrier(pc uintptr) bool {
	if pc >= uintptr(textEnd) {
		return false
	}
	next, bit := barriers.floor(pc)
	for c := cursorAt(uintptr(barriers.addr+8*barriers.count)) + cursor(bit); next <= pc; next += c.number(BarrierGap) {
		if next += c.number(BarrierSize); pc < next {
			return true
		}
	}
	return false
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
