// The parts of the linker's moduledata that describe the program as a whole.

package linked

import "slices"

// A Module holds facts about the whole program.
type Module struct {
	TypesStart, TypesEnd uint64
	Typelinks            []byte   // Go 1.26: 32-bit offsets of the descriptors that reflect searches
	TypeDescriptorsLen   uint64   // Go 1.27: the size of those descriptors, which come first
	Itabs                []Itab   // in no order
	Inits                []uint64 // the package initialisers, in the order to run them

	Pointers []uint32 // address/8 of each pointer in a global variable, ascending
	Periods  []uint32 // lengths in words of the patterns that Pointers repeats at length
}

// An Itab is the method table of a type for an interface.
type Itab struct{ Addr, Inter, Type uint64 }

func (b *Binary) readModule() error {
	d := &decoder{Binary: b}
	b.TypesStart, b.TypesEnd = d.address("runtime.types"), d.address("runtime.etypes")
	if b.ELF.Section(".go.type") != nil {
		d.readTypesGo127()
	} else {
		d.readTypesGo126()
	}
	d.readInits()
	d.runGCProgram(d.address("runtime.gcdata"), d.address("runtime.data"), d.address("runtime.edata"))
	d.runGCProgram(d.address("runtime.gcbss"), d.address("runtime.bss"), d.address("runtime.ebss"))
	if !slices.IsSorted(b.Pointers) {
		d.failf("damaged tables: bss lies before data")
	}
	return d.err
}

func (d *decoder) addItab(addr uint64) Itab {
	s := d.at(addr)
	itab := Itab{addr, s.unsigned(8), s.unsigned(8)}
	d.Itabs = append(d.Itabs, itab)
	return itab
}

// readInits flattens the lists of tasks. The runtime's own, if it has one, goes first.
func (d *decoder) readInits() {
	seen := map[uint64]bool{}
	for _, name := range []string{"go:runtime.inittasks", "go:main.inittasks"} {
		list, _ := d.Symbol(name)
		tasks := d.at(list.Value)
		for n := list.Size / 8; n > 0 && d.err == nil; n-- {
			addr := tasks.unsigned(8)
			if seen[addr] {
				continue
			}
			seen[addr] = true
			task := d.at(addr + 4) // after its state
			for count := task.unsigned(4); count > 0 && d.err == nil; count-- {
				d.Inits = append(d.Inits, task.unsigned(8))
			}
		}
	}
}

// runGCProgram adds the pointers that a GC program finds between two addresses.
//
// An instruction is a byte: 0 stops, n below 128 is followed by a mask of n words, and
// 128+n repeats the last n words. Its count follows, after n itself if that did not fit.
func (d *decoder) runGCProgram(program, start, end uint64) {
	s := d.at(program)
	word, limit := start/8, (end+7)/8
	if last := d.Loaded[len(d.Loaded)-1]; end > last.Addr+last.Size+64 {
		d.failf("damaged tables: variables lie outside the image")
	}
	for op := s.unsigned(1); op != 0 && d.err == nil; op = s.unsigned(1) {
		n, count := op&0x7f, uint64(1)
		if op >= 0x80 {
			if n == 0 {
				n = s.uvarint()
			}
			count = s.uvarint()
		}
		if n == 0 || word > limit || n*count > limit-word || op >= 0x80 && n > word-start/8 {
			d.failf("damaged tables: a GC program leaves its section")
		} else if op >= 0x80 {
			d.repeatPointers(uint32(word), uint32(n), uint32(count))
		} else if mask := s.mask(n); d.err == nil {
			for i := range mask.Words {
				if mask.Has(i) {
					d.Pointers = append(d.Pointers, uint32(word)+uint32(i))
				}
			}
		}
		word += n * count
	}
}

// LongRepeat is the number of words from which a repetition is listed in Periods.
const LongRepeat = 512

// repeatPointers adds count copies of the pattern in the n words before word.
func (d *decoder) repeatPointers(word, n, count uint32) {
	first, _ := slices.BinarySearch(d.Pointers, word-n)
	pattern := d.Pointers[first:]
	if len(pattern) == 0 {
		return
	}
	for i := range count {
		for _, p := range pattern {
			d.Pointers = append(d.Pointers, p+(i+1)*n)
		}
	}
	if n*count >= LongRepeat && !slices.Contains(d.Periods, n) {
		d.Periods = append(d.Periods, n)
	}
}
