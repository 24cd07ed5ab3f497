// The tables of a program, and the variables of package table that lead to them.

package pack

import (
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"slices"

	"github.com/mote/mote/internal/linked"
	"github.com/mote/mote/runtime/goroutine/table"
)

// A chunk is a run of bytes that may go anywhere in the file.
type chunk struct {
	name  string
	bytes []byte
	align uint64

	offset, addr uint64 // set by the layout
}

// tables collects chunks, and what remains to be filled in once they have addresses.
type tables struct {
	*linked.Binary
	chunks []*chunk
	fixups []func()
	values map[uint64][]byte // the variables' new contents, by address
	groups []*chunk
	funcs  *funcTables
}

// variable finds one of package table's variables, if the linker kept it.
func variable(b *linked.Binary, name string) (elf.Symbol, bool) {
	name = subsystems + "goroutine/table." + name
	s, ok := b.Symbol("vendor/" + name)
	if !ok {
		s, ok = b.Symbol(name)
	}
	return s, ok && s.Size <= 8 && uint64(len(b.From(s.Value))) >= s.Size
}

// set gives a variable its value, which is computed after the layout and only if the variable is live.
func (t *tables) set(name string, value func() uint64) {
	if s, ok := variable(t.Binary, name); ok {
		t.fixups = append(t.fixups, func() { t.values[s.Value] = binary.LittleEndian.AppendUint64(nil, value())[:s.Size] })
	}
}

func (t *tables) setNumber(name string, n uint64) { t.set(name, func() uint64 { return n }) }

func (t *tables) addChunk(name string, bytes []byte, align uint64) *chunk {
	c := &chunk{name: name, bytes: bytes, align: align}
	t.chunks = append(t.chunks, c)
	return c
}

// add emits a table if its variable is live. The variable gets the address and, if it has room, the count.
func (t *tables) add(name string, align uint64, encode func() (bytes []byte, count int)) {
	if _, ok := variable(t.Binary, name); ok {
		bytes, count := encode()
		c := t.addChunk(name, bytes, align)
		t.set(name, func() uint64 { return c.addr | uint64(count)<<32 })
	}
}

func (t *tables) addBytes(name string, bytes []byte) {
	t.add(name, 1, func() ([]byte, int) { return bytes, 0 })
}

func buildTables(b *linked.Binary, opts Options) *tables {
	t := &tables{Binary: b, values: map[uint64][]byte{}}
	t.add("initTasks", 8, t.initTasks)
	t.add("roots", 1, func() ([]byte, int) { return encodeRoots(b.Pointers, b.Periods) })
	t.add("itabs", 4, t.itabs)
	t.add("typelinks", 4, func() ([]byte, int) { return b.Typelinks, len(b.Typelinks) / 4 })
	t.funcs = encodeFuncs(b, opts)
	t.add("funcIndex", 4, t.funcIndex)
	t.addBytes("sources", t.funcs.sources)
	t.addBytes("files", t.funcs.files)
	if opts.Strip {
		t.setNumber("phrases", 0)
	} else {
		t.addBytes("phrases", t.funcs.bytes)
	}

	lastFunc, lastSection := b.Funcs[len(b.Funcs)-1], b.Loaded[len(b.Loaded)-1]
	t.setNumber("textStart", b.Loaded[0].Addr)
	t.setNumber("textEnd", lastFunc.Entry+uint64(lastFunc.Size))
	t.setNumber("typesStart", b.TypesStart)
	t.setNumber("typesEnd", b.TypesEnd)
	t.setNumber("typeDescriptorsLen", b.TypeDescriptorsLen)
	t.setNumber("imageStart", b.Loaded[0].Addr)
	t.setNumber("imageEnd", lastSection.Addr+lastSection.Size)
	t.set("buildID", func() uint64 { return buildID(b) })
	return t
}

// funcIndex adds the groups of records, and returns the index that will lead to them.
func (t *tables) funcIndex() ([]byte, int) {
	for records := range slices.Chunk(t.funcs.records, table.GroupSize) {
		t.groups = append(t.groups, t.addChunk("functions", slices.Concat(records...), 1))
	}
	index := make([]byte, 8*len(t.groups))
	t.fixups = append(t.fixups, func() {
		for i, group := range t.groups {
			binary.LittleEndian.PutUint64(index[8*i:], t.Funcs[i*table.GroupSize].Entry|group.addr<<32)
		}
	})
	return index, len(t.groups)
}

// ifLinked returns the addresses of those of the functions that the linker kept.
func (t *tables) ifLinked(names ...string) (addrs []uint64) {
	for _, name := range names {
		if symbol, ok := t.Symbol(name); ok {
			addrs = append(addrs, symbol.Value)
		}
	}
	return addrs
}

// initTasks also starts the measurements that a program can read. Nothing but their readers refers to
// these functions, so other programs have neither their code nor their cost.
func (t *tables) initTasks() (list []byte, count int) {
	before, after := t.ifLinked("runtime.startHeapProfile", "runtime.startMetrics"), t.ifLinked("runtime.startHeapProfile")
	for _, addr := range slices.Concat(before, t.Inits, after) {
		// The linker points the task of an initialiser that was pruned to unreachableMethod.
		if f := t.FuncAt(addr); f == nil || f.Name != "runtime.unreachableMethod" && !doesNothing(t.Binary, f) {
			list = binary.LittleEndian.AppendUint64(list, addr)
		}
	}
	return list, len(list) / 8
}

func (t *tables) itabs() (list []byte, count int) {
	byKey := func(a, b linked.Itab) int { return cmp.Or(cmp.Compare(a.Inter, b.Inter), cmp.Compare(a.Type, b.Type)) }
	for _, itab := range slices.SortedStableFunc(slices.Values(t.Itabs), byKey) {
		list = binary.LittleEndian.AppendUint32(list, uint32(itab.Addr))
	}
	return list, len(t.Itabs)
}

// buildID hashes what the linker gave the program to load. Neither option changes that.
func buildID(b *linked.Binary) uint64 {
	h := sha256.New()
	for _, s := range b.Loaded {
		h.Write(b.Contents(s))
	}
	return binary.LittleEndian.Uint64(h.Sum(nil))
}
