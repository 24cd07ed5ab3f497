// What the pclntab says about a function. Offsets count bytes from its entry.

package linked

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// A Source is a function as it stands in the source, whether or not it was inlined.
type Source struct {
	Name      string // type arguments are shortened to "[...]", as in tracebacks
	StartLine int
	Wrapper   bool
}

// A Func is a function with code of its own.
type Func struct {
	Source
	Entry uint64
	Code  []byte // without the padding that follows it
	Size  int    // with the padding

	TopFrame, SPWrite, Assembly bool

	ArgsSize    int    // 0 if unknown
	DeferReturn int    // offset of the call of deferreturn, or 0
	Wrapped     uint64 // what the wrapper of a go or defer statement calls

	// Distances below varp of the open-coded defers' bit mask and closures, or 0.
	DeferBits, DeferSlots int

	SPDelta, Unsafe, MapIndex, Bounds, Line Table

	Locals, Args StackMaps
	Objects      []Object

	file, inline Table
	files        map[int]string
	inlines      []Inline
}

// An Inline is an inlined call.
type Inline struct {
	Source
	Call int // an offset whose position is that of the call
}

// InlineAt returns the innermost inlined call at an offset, or nil.
func (f *Func) InlineAt(offset int) *Inline {
	if i := f.inline.At(offset); i >= 0 {
		return &f.inlines[i]
	}
	return nil
}

// InlineChanges returns the offsets at which InlineAt gives another answer than just before.
func (f *Func) InlineChanges() (offsets []int) {
	for _, run := range f.inline {
		if run.End < len(f.Code) {
			offsets = append(offsets, run.End)
		}
	}
	return offsets
}

// Outermost returns an offset that has the position, in the function's own source, of the code at another.
func (f *Func) Outermost(offset int) int {
	for inline := f.InlineAt(offset); inline != nil; inline = f.InlineAt(offset) {
		offset = inline.Call
	}
	return offset
}

// FileAt returns the source file at an offset.
func (f *Func) FileAt(offset int) string {
	if name, ok := f.files[f.file.At(offset)]; ok {
		return name
	}
	return "?"
}

// A Table gives a value for each offset, as runs in ascending order.
type Table []Run

// A Run gives the value from the previous run's end up to its own.
type Run struct{ End, Value int }

// At returns the value at an offset, or -1 if there is none.
func (t Table) At(offset int) int {
	i := sort.Search(len(t), func(i int) bool { return t[i].End > offset })
	if i == len(t) {
		return -1
	}
	return t[i].Value
}

// A Mask has a bit for each word, set where it holds a pointer.
type Mask struct {
	Words int
	Bits  []byte
}

// Has reports whether a word holds a pointer.
func (m Mask) Has(word int) bool { return word < m.Words && m.Bits[word/8]>>(word%8)&1 != 0 }

// StackMaps are masks of equal length, selected by a Func's MapIndex.
type StackMaps []Mask

// At returns the mask for a value of MapIndex; -1 means the entry's.
func (s StackMaps) At(index int) Mask {
	if index = max(index, 0); index < len(s) {
		return s[index]
	}
	return Mask{}
}

// An Object is a variable in a frame that has pointers and whose address is taken.
type Object struct {
	Offset, Size int
	Pointers     Mask
	MaskAddr     uint64
}

// FuncAt returns the function that holds an address, or nil.
func (b *Binary) FuncAt(pc uint64) *Func {
	i, found := slices.BinarySearchFunc(b.Funcs, pc, func(f Func, pc uint64) int { return cmp.Compare(f.Entry, pc) })
	if !found {
		i--
	}
	if i < 0 || pc-b.Funcs[i].Entry >= uint64(b.Funcs[i].Size) {
		return nil
	}
	return &b.Funcs[i]
}

// ShortName replaces the type arguments in a symbol's name with "...".
func ShortName(name string) string {
	first, last := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']')
	if first < 0 || last < first {
		return name
	}
	return name[:first] + "[...]" + name[last+1:]
}
