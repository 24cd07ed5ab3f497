// From an address to a function's record, and the frame layout in that record.
//
// Records lie in groups. The index leads to a group, and each record starts with the
// size of its code and its own size, which lead to the next one.

package table

// A record describes a function: a byte of attributes, the size of the arguments,
// the sections, and then, unless stripped, the file, start line and name.
type record cursor

func (r record) attributes() uint8 { return uint8(cursor(r).peek()) }

func (r record) afterAttributes() cursor { return cursor(r) + 8 }

// section returns the bounds of a section, which are equal if it is absent.
//
//go:nosplit
func (r record) section(wanted Section) (start, end cursor) {
	c := r.afterAttributes()
	c.number(ArgWords)
	for s := Section(0); ; s++ {
		var size cursor
		if c.take(1) != 0 {
			size = cursor(c.number(SectionSize))
		}
		if s == wanted {
			return c, c + size
		}
		c += size
	}
}

// A Func is a function that has code of its own.
type Func struct {
	entry  uintptr
	record record
}

// Find returns the function that holds pc, or the zero Func if none does.
//
//go:nosplit
func Find(pc uintptr) Func {
	entry, addr := funcIndex.floor(pc)
	if pc < entry || pc >= uintptr(textEnd) {
		return Func{}
	}
	for {
		c := cursorAt(addr)
		size := c.number(FuncSize)
		addr += c.number(RecordSize)
		if pc-entry < size {
			return Func{entry, record(c)}
		}
		entry += size
	}
}

// Valid reports whether Find found a function. The methods below Entry need one.
func (f Func) Valid() bool { return f.entry != 0 }

// Entry returns the address of the first instruction.
func (f Func) Entry() uintptr { return f.entry }

// Kind returns the function's kind.
func (f Func) Kind() Kind { return Kind(f.record.attributes() & KindMask) }

// Is reports whether the function has any of the flags.
func (f Func) Is(flags Flags) bool { return Flags(f.record.attributes())&flags != 0 }

// ArgsSize returns the size of the argument area in whole words' bytes, or 0 if unknown.
//
//go:nosplit
func (f Func) ArgsSize() uintptr {
	c := f.record.afterAttributes()
	return 8 * c.number(ArgWords)
}

// SPDelta returns how far SP lies below the return address before the instruction at pc runs.
//
//go:nosplit
func (f Func) SPDelta(pc uintptr) uintptr {
	c, end := f.record.section(FrameSection)
	if c == end {
		return 0
	}
	frame := 8 * c.number(FrameWords)
	next := f.entry // the first address that no operation has covered
	for c < end {
		op := c.number(FrameOp)
		delta, order := frame, FrameRun
		var onlyBP, bare uintptr // the lengths of the stretches that follow the run
		switch {
		case op == OpReturn:
			bare = 1
		case op == OpPrologue:
			delta, order, onlyBP = 0, PrologueSize, SubSize(frame)
		case op >= OpExplicit:
			delta = op - OpExplicit
		}
		if next += c.number(order); pc < next {
			return delta
		}
		if next += onlyBP; pc < next {
			return 8
		}
		if next += bare; pc < next {
			break
		}
	}
	return 0
}

// defers reads the defer section; each result is 0 if the function has no such thing.
//
//go:nosplit
func (f Func) defers() (resume, bits, slots uintptr) {
	c, end := f.record.section(DeferSection)
	if c < end {
		resume = f.entry + c.number(DeferOffset)
	}
	if c < end {
		bits = c.number(DeferOffset)
		slots = c.number(DeferOffset)
	}
	return resume, bits, slots
}

// DeferReturn returns where the function resumes after a recovered panic, or 0.
func (f Func) DeferReturn() uintptr {
	resume, _, _ := f.defers()
	return resume
}

// OpenDefers returns how far below varp lie the byte that marks the pending
// open-coded defers and the first of their closures.
func (f Func) OpenDefers() (bits, slots uintptr, ok bool) {
	_, bits, slots = f.defers()
	return bits, slots, bits != 0
}

// Bounds returns the compiler's description of the failed bounds check whose call ends at pc.
//
//go:nosplit
func (f Func) Bounds(pc uintptr) int {
	c, end := f.record.section(BoundsSection)
	return int(c.step(end, pc-f.entry, BoundsCode))
}

// step looks an offset up in a list of runs, each with a length and a value.
// Offsets beyond the last run have the value 0.
//
//go:nosplit
func (c cursor) step(end cursor, offset uintptr, order Order) uintptr {
	if c == end {
		return 0
	}
	offset >>= c.number(StepShift) & 63
	for next := uintptr(0); c < end; {
		next += 1 + c.number(StepRun)
		if value := c.number(order); offset < next {
			return value
		}
	}
	return 0
}
