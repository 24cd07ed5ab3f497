// Decoding of the pclntab, whose layout Go 1.26 and 1.27 share.

package linked

import (
	"fmt"
	"math"
	"slices"
)

const (
	pclntabMagic  = 0xfffffff1
	funcIDWrapper = 23
	noFuncData    = math.MaxUint32

	flagTopFrame, flagSPWrite, flagAssembly = 1, 2, 4
)

// The numbers of a function's PCDATA tables and FUNCDATA entries.
const (
	pcUnsafe, pcMapIndex, pcInline, pcBounds = 0, 1, 2, 4

	dataArgs, dataLocals, dataObjects, dataInlines, dataDefers, dataWrapped = 0, 1, 2, 3, 4, 7
)

// A pclntab knows the addresses that the offsets in function records count from.
type pclntab struct {
	decoder
	text, rodata, funcData                  uint64
	names, units, fileNames, runs, funcList uint64
	strings                                 map[uint64]string
}

func (b *Binary) readFuncs() error {
	p := pclntab{decoder: decoder{Binary: b}, strings: map[uint64]string{}}
	start := p.address("runtime.pclntab")
	p.text, p.rodata, p.funcData = p.address("runtime.text"), p.address("runtime.rodata"), p.address("go:func.*")
	header := p.at(start)
	if magic := header.unsigned(8) & math.MaxUint32; magic != pclntabMagic {
		p.failf("not a program of Go 1.26 or 1.27: its pclntab has version %#x", magic)
	}
	count := header.unsigned(8)
	header.bytes(16) // the number of files, and an unused word
	for _, table := range []*uint64{&p.names, &p.units, &p.fileNames, &p.runs, &p.funcList} {
		*table = start + header.unsigned(8)
	}

	list := p.at(p.funcList)
	entry := list.unsigned(4)
	for i := uint64(0); i < count && p.err == nil; i++ {
		record, end := list.unsigned(4), list.unsigned(4)
		if end < entry {
			p.failf("damaged tables: functions are out of order")
		}
		if f := p.readFunc(p.at(p.funcList+record), p.text+entry, end-entry); p.err != nil {
			return fmt.Errorf("function at %#x: %w", f.Entry, p.err)
		} else if f.Size > 0 {
			b.Funcs = append(b.Funcs, f)
		}
		entry = end
	}
	if len(b.Funcs) == 0 {
		p.failf("damaged tables: there are no functions")
	}
	return p.err
}

func (p *pclntab) readFunc(s *stream, entry, size uint64) Func {
	f := Func{Entry: entry, Size: int(size), Code: p.at(entry).bytes(size)}
	s.bytes(4) // the entry again
	f.Name = p.funcName(s.unsigned(4))
	f.ArgsSize = max(s.int32(), 0)
	f.DeferReturn = int(s.unsigned(4))
	f.SPDelta, f.file, f.Line = p.table(s.unsigned(4)), p.table(s.unsigned(4)), p.table(s.unsigned(4))
	tableCount, unit := s.unsigned(4), s.unsigned(4)
	f.StartLine = max(s.int32(), 0)
	f.Wrapper = s.unsigned(1) == funcIDWrapper
	flags := s.unsigned(2) // with a byte of padding
	f.TopFrame, f.SPWrite, f.Assembly = flags&flagTopFrame != 0, flags&flagSPWrite != 0, flags&flagAssembly != 0
	dataCount := s.unsigned(1)

	tables := map[uint64]*Table{pcUnsafe: &f.Unsafe, pcMapIndex: &f.MapIndex, pcInline: &f.inline, pcBounds: &f.Bounds}
	for i := uint64(0); i < tableCount && p.err == nil; i++ {
		if offset := s.unsigned(4); tables[i] != nil {
			*tables[i] = p.table(offset)
		}
	}
	for i := range dataCount {
		if offset := s.unsigned(4); offset != noFuncData {
			p.readFuncData(&f, i, p.at(p.funcData+offset))
		}
	}
	p.readFiles(&f, unit)
	if p.err == nil {
		p.check(&f)
	}
	return f
}

func (p *pclntab) readFuncData(f *Func, number uint64, s *stream) {
	switch number {
	case dataArgs:
		f.Args = s.stackMaps()
	case dataLocals:
		f.Locals = s.stackMaps()
	case dataObjects:
		for n := s.unsigned(8); n > 0 && p.err == nil; n-- {
			o := Object{Offset: s.int32(), Size: int(s.unsigned(4))}
			words := s.unsigned(4) / 8
			o.MaskAddr = p.rodata + s.unsigned(4)
			o.Pointers = p.at(o.MaskAddr).mask(words)
			f.Objects = append(f.Objects, o)
		}
	case dataInlines:
		// The tree does not record its length, but the table that indexes it reaches every node.
		for _, run := range f.inline {
			for len(f.inlines) <= run.Value && p.err == nil {
				wrapper := s.unsigned(4)&0xff == funcIDWrapper
				name, call, start := p.funcName(s.unsigned(4)), s.int32(), max(s.int32(), 0)
				f.inlines = append(f.inlines, Inline{Source{name, start, wrapper}, call})
			}
		}
	case dataDefers:
		f.DeferBits, f.DeferSlots = int(s.uvarint()), int(s.uvarint())
	case dataWrapped:
		if offset := s.int32(); offset >= 0 {
			f.Wrapped = p.text + uint64(offset)
		}
	}
}

func (s *stream) mask(words uint64) Mask { return Mask{int(words), s.bytes((words + 7) / 8)} }

func (s *stream) stackMaps() (maps StackMaps) {
	count, words := s.unsigned(4), s.unsigned(4)
	for ; count > 0 && words > 0 && s.err == nil; count-- {
		maps = append(maps, s.mask(words))
	}
	return maps
}

// table decodes pairs of a zigzag change in value and a length. No change ends it.
func (p *pclntab) table(offset uint64) (t Table) {
	if offset == 0 {
		return nil
	}
	s := p.at(p.runs + offset)
	run := Run{Value: -1}
	for p.err == nil {
		change := int(s.uvarint())
		if change == 0 && t != nil {
			break
		}
		run.Value = int(int32(run.Value + (change>>1 ^ -(change & 1))))
		run.End += int(s.uvarint())
		t = append(t, run)
	}
	return t
}

func (p *pclntab) readFiles(f *Func, unit uint64) {
	f.files = map[int]string{}
	for _, run := range f.file {
		if _, seen := f.files[run.Value]; seen || run.Value < 0 {
			continue
		}
		if offset := p.at(p.units + 4*(unit+uint64(run.Value))).int32(); offset >= 0 {
			f.files[run.Value] = p.intern(p.fileNames + uint64(offset))
		}
	}
}

func (p *pclntab) funcName(offset uint64) string { return ShortName(p.intern(p.names + offset)) }

func (p *pclntab) intern(addr uint64) string {
	text, ok := p.strings[addr]
	if !ok {
		text = p.at(addr).cString()
		p.strings[addr] = text
	}
	return text
}

// check cuts the padding off a function's code and verifies what Func's users rely on.
func (p *pclntab) check(f *Func) {
	if n := len(f.SPDelta); n > 0 {
		described := f.SPDelta[n-1].End
		f.Code = f.Code[:min(described, f.Size)]
		if size := p.symbolSize(f.Entry); 0 < size && size < described {
			f.fitTrailer(size, described)
		}
	}
	for i, run := range f.SPDelta {
		// Only vfork takes its return address off the stack, and signals are blocked meanwhile.
		f.SPDelta[i].Value = max(run.Value, 0)
	}
	for _, o := range f.Objects {
		if o.Offset%8 != 0 || o.Size%8 != 0 {
			p.failf("damaged tables: a stack object is not aligned")
		}
	}
	for _, run := range f.inline {
		if run.Value >= len(f.inlines) {
			p.failf("damaged tables: the inline tree is missing")
		}
	}
	for i, inline := range f.inlines {
		// Callers come first in the tree, which rules out cycles. Go 1.27 leaves some calls in
		// package initialisers without a place, which makes them their own callers: they count as not inlined.
		if inline.Call < 0 || inline.Call >= len(f.Code) || f.inline.At(inline.Call) >= i {
			for j, run := range f.inline {
				if run.Value == i {
					f.inline[j].Value = -1
				}
			}
		}
	}
}

// fitTrailer mends the tables of a function whose last instructions package prune has replaced with a call and a jump.
// Those two get the values of the old jump, which has the position of the function's entry.
func (f *Func) fitTrailer(size, oldSize int) {
	const call, shortJump, jump, shortReach = 5, 2, 5, 128
	start := size - call - jump
	if size <= shortReach {
		start = size - call - shortJump
	}
	f.Code = f.Code[:size]
	for _, t := range []*Table{&f.SPDelta, &f.Unsafe, &f.MapIndex, &f.Bounds, &f.Line, &f.file, &f.inline} {
		if i := slices.IndexFunc(*t, func(run Run) bool { return run.End >= start }); i >= 0 {
			before, trailer := Run{start, (*t)[i].Value}, Run{size, t.At(oldSize - 1)}
			if *t = append((*t)[:i], before, trailer); before.Value == trailer.Value {
				*t = append((*t)[:i], trailer)
			}
		}
	}
}
