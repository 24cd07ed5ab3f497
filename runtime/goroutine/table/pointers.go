// Where a frame's pointers are: stack maps for the variables that the compiler
// tracks, and stack objects for those whose address is taken.

package table

// StackMaps returns the live pointers at the entry, at DeferReturn, or at the last byte
// of a call. The locals end at varp, and the arguments start at argp.
//
//go:nosplit
func (f Func) StackMaps(pc uintptr) (locals, args Bitmap) {
	c, end := f.record.section(MapSection)
	if c == end {
		return
	}
	localWords := c.number(MapWords)
	argWords := c.number(MapWords)
	count := c.number(MapCount)
	width := localWords + argWords
	if pc != f.entry { // the entry's map is the first
		runs := c + cursor(count*width)
		c += cursor(width * runs.step(end, pc-f.entry, MapIndex))
	}
	locals = c.bitmap(localWords)
	return locals, c.bitmap(argWords)
}

// An Object is a variable in a frame that has pointers and whose address is taken.
type Object struct {
	Offset   int32 // from varp if negative, else from argp
	Size     uint32
	Pointers Bitmap
}

// Objects iterates over a frame's objects in order of address.
type Objects struct {
	next, end cursor
	offset    int32 // where the previous object ended
}

// Objects returns the function's stack objects.
//
//go:nosplit
func (f Func) Objects() Objects {
	start, end := f.record.section(ObjectSection)
	return Objects{next: start, end: end}
}

// Empty reports whether no object is left.
func (o Objects) Empty() bool { return o.next == o.end }

// Next returns the next object, if there is one.
//
//go:nosplit
func (o *Objects) Next() (Object, bool) {
	if o.Empty() {
		return Object{}, false
	}
	c := &o.next
	offset := o.offset + 8*int32(c.signed(ObjectOffset))
	size := 8 * c.number(ObjectSize)
	o.offset = offset + int32(size)
	words := c.number(MapWords)
	if words > MaxInlineMask {
		return Object{offset, uint32(size), Bitmap{Addr: c.take(32), Words: words}}, true
	}
	return Object{offset, uint32(size), c.bitmap(words)}, true
}
