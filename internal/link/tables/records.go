// Function records, and the tables of sources, files and phrases that they refer to.
//
// Batches of functions are described in parallel, then what they share is numbered, and then they are encoded in parallel.

package tables

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/runtime/goroutine/table"
)

// A record is a function's description before it is encoded.
type record struct {
	source
	head   bitWriter // from the attributes up to the section of positions
	rows   []row
	scopes []scopeRecord // from number 1 on
}

// A batch is the description of some functions in a row.
type batch struct {
	records []record
	sources tally[source]     // of their scopes
	files   tally[string]     // of the functions themselves
	digest  [sha256.Size]byte // of all their names and lines, whatever the options

	first         int   // the number of functions before these
	sourceOffsets []int // where each of the sources has its record
	encoded       []byte
	sizes         []int // of each record there
}

// A describer holds the function at hand, and memory that serves one function after another.
type describer struct {
	Options
	*batch
	f         funcs.Func
	stops     stops
	numbering tally[source] // which becomes the batch's

	head, section, maps, oneMap bitWriter
	points                      []point
	usedMaps, calls             []int
	distinctMaps                []byte
	listed                      []bool
	scopes                      []scope
	latestScopes                []int // the number last used for the function itself, and for each inlined call
	rows                        []row
	scopeRecords                []scopeRecord
	buffer                      []byte
	digested                    map[sourceFile]bool
}

type sourceFile struct {
	object *object.File
	index  int
}

var describers = sync.Pool{New: func() any { return &describer{digested: map[sourceFile]bool{}} }}

func describe(functions []*object.Symbol, opts Options) *batch {
	d := describers.Get().(*describer)
	defer describers.Put(d)
	d.Options, d.batch, d.buffer = opts, &batch{records: make([]record, len(functions))}, d.buffer[:0]
	clear(d.digested)
	d.numbering.reset()
	for i, function := range functions {
		d.describe(function, &d.records[i])
		d.files.add(d.records[i].file, 1)
	}
	d.sources = tally[source]{items: slices.Clone(d.numbering.items), counts: slices.Clone(d.numbering.counts)}
	d.digest = sha256.Sum256(d.buffer)
	return d.batch
}

// describe works out all of a record that does not depend on other functions.
func (d *describer) describe(function *object.Symbol, r *record) {
	defer function.Def.File.Blame()
	f := &d.f
	f.Load(function)
	d.noteForDigest(function.Def)
	r.source = d.sourceOf(scope{-1, f.File.At(0)})
	r.attributes = funcAttributes(f)

	d.stops.find(f, function)
	if d.EveryPosition {
		d.stops.everyPosition(f)
	} else if table.Flags(r.attributes)&table.Hidden != 0 && !d.Debug { // only those who debug the runtime want its lines
		d.stops.positions = d.stops.positions[:0]
	}
	d.findPositions(r)

	w, s := &d.head, &d.section
	w.reset()
	w.startRecord(r.attributes, f.ArgsSize)
	s.frameSection(f)
	w.section(s)
	d.mapSection(s)
	w.section(s)
	s.objectSection(f)
	w.section(s)
	s.deferSection(f)
	w.section(s)
	d.boundsSection(s)
	w.section(s)
	r.head = bitWriter{slices.Clone(w.bytes), w.len}
}

func (w *bitWriter) startRecord(attributes uint8, argsSize int) {
	w.put(uint64(attributes), 8)
	w.number((argsSize+7)/8, table.ArgWords)
}

func (d *describer) noteForDigest(function object.Definition) {
	notes := append(d.buffer, d.f.Name...)
	notes = append(append(notes, function.Aux(object.AuxLine).Data()...), function.Aux(object.AuxFile).Data()...)
	for _, run := range d.f.File {
		if file := (sourceFile{function.File, run.Value}); !d.digested[file] {
			d.digested[file], notes = true, append(notes, d.f.FileName(run.Value)...)
		}
	}
	for _, inline := range d.f.Inlines {
		notes = binary.AppendUvarint(append(notes, inline.Name...), uint64(inline.Call))
	}
	d.buffer = notes
}

// Functions are the descriptions of all of a program's, which Build encodes.
type Functions struct {
	batches []*batch
	sources []byte
	files   []byte
	*Phrasebook

	strip       bool
	fileOffsets map[string]int
}

// Describe takes the functions in order of address. Unless their names are stripped, those have been counted.
func Describe(code []*object.Symbol, names *Phrasebook, opts Options) *Functions {
	batches := parallel.Batches(code, func(functions []*object.Symbol) *batch { return describe(functions, opts) })
	return &Functions{batches: batches, Phrasebook: names, strip: opts.Strip}
}

func (t *Functions) encodeAll(code []*object.Symbol) {
	var inlined tally[source]
	functions := 0
	for _, b := range t.batches {
		b.first, functions = functions, functions+len(b.records)
		for i, s := range b.sources.items {
			b.sourceOffsets = append(b.sourceOffsets, int(inlined.add(s, b.sources.counts[i])))
		}
	}
	order := inlined.byFrequency()
	if !t.strip {
		t.encodeNames(inlined.items)
	}
	offsets := make([]int, len(order))
	for i, encoded := range slices.Concat(parallel.Batches(order, func(numbers []int) [][]byte { return t.encodeSources(inlined.items, numbers) })...) {
		offsets[order[i]], t.sources = len(t.sources), append(t.sources, encoded...)
	}
	parallel.Each(len(t.batches), func(i int) {
		b := t.batches[i]
		for j, number := range b.sourceOffsets {
			b.sourceOffsets[j] = offsets[number]
		}
		t.encodeBatch(b, code[b.first:])
	})
}

// encodeNames chooses the phrases and writes the table of files. The functions' own names have been counted.
func (t *Functions) encodeNames(inlined []source) {
	var files tally[string]
	for _, s := range inlined {
		t.count(s.name)
		files.add(s.file, 1)
	}
	for _, b := range t.batches {
		for i, file := range b.files.items {
			files.add(file, b.files.counts[i])
		}
	}
	for _, file := range files.items {
		t.count(file)
	}
	t.choose()
	t.fileOffsets = make(map[string]int, len(files.items))
	for _, number := range files.byFrequency() {
		file := files.items[number]
		t.fileOffsets[file], t.files = len(t.files), t.encode(t.files, file)
	}
}

// encodeBatch takes the functions from the batch's first to the program's last.
func (t *Functions) encodeBatch(b *batch, code []*object.Symbol) {
	d := describers.Get().(*describer) // for its memory
	defer describers.Put(d)
	body, positions, w, encoded := &d.head, &d.section, &d.maps, d.buffer[:0]
	var name []byte
	b.sizes = make([]int, len(b.records))
	for i := range b.records {
		r, codeSize := &b.records[i], code[i].Size
		if i+1 < len(code) {
			codeSize = int(code[i+1].Addr - code[i].Addr)
		}
		body.reset()
		body.append(r.head)
		positions.positionSection(r, b, t.strip)
		body.section(positions)
		name = t.finishRecord(body, name[:0], r.source)

		// A record starts with its own size, which takes room too, so that is raised until it holds.
		for size := 0; ; {
			w.reset()
			w.number(codeSize, table.FuncSize)
			w.number(size, table.RecordSize)
			needed := (w.len+body.len+7)/8 + len(name)
			if needed == size {
				break
			}
			size = needed
		}
		w.append(*body)
		encoded, b.sizes[i] = append(append(encoded, w.bytes...), name...), len(w.bytes)+len(name)
	}
	b.encoded, d.buffer = slices.Clone(encoded), encoded
}

// finishRecord writes the file and the start line, and appends the name, which goes in the bytes after those.
func (t *Functions) finishRecord(w *bitWriter, name []byte, s source) []byte {
	if t.strip {
		return name
	}
	w.number(t.fileOffsets[s.file], table.FileOffset)
	w.number(s.startLine, table.StartLine)
	return t.encode(name, s.name)
}

// encodeSources returns the records of some inlined functions.
func (t *Functions) encodeSources(all []source, numbers []int) [][]byte {
	records := make([][]byte, len(numbers))
	var w bitWriter
	var name []byte
	for i, number := range numbers {
		w.reset()
		w.startRecord(all[number].attributes, 0)
		w.put(0, int(table.Sections))
		name = t.finishRecord(&w, name[:0], all[number])
		records[i] = slices.Concat(w.bytes, name)
	}
	return records
}

// A tally numbers distinct items as they come, and counts them.
type tally[T comparable] struct {
	items   []T
	counts  []int
	numbers map[T]int32
}

func (t *tally[T]) reset() {
	t.items, t.counts = t.items[:0], t.counts[:0]
	clear(t.numbers)
}

func (t *tally[T]) add(item T, count int) int32 {
	number, seen := t.numbers[item]
	if !seen {
		if t.numbers == nil {
			t.numbers = map[T]int32{}
		}
		number = int32(len(t.items))
		t.numbers[item], t.items, t.counts = number, append(t.items, item), append(t.counts, 0)
	}
	t.counts[number] += count
	return number
}

// byFrequency returns the items' numbers, the commonest first, so that those get the shortest codes.
func (t *tally[T]) byFrequency() []int {
	order := make([]int, len(t.items))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(t.counts[b], t.counts[a]), cmp.Compare(a, b)) })
	return order
}
