// Function records, and the tables of sources, files and phrases that they refer to.

package pack

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/mote/mote/internal/linked"
	"github.com/mote/mote/runtime/goroutine/table"
)

// A record is a function's description before it is laid out.
type record struct {
	source
	argsSize  int
	sections  [table.Sections]bitWriter
	positions positions
}

// funcTables are the encoded descriptions of all functions.
type funcTables struct {
	records [][]byte // one for each of the binary's Funcs
	sources []byte
	files   []byte
	phrasebook

	strip       bool
	fileOffsets map[string]int
}

func encodeFuncs(b *linked.Binary, opts Options) *funcTables {
	// A profiler samples any instruction, so a program that has one gets every position.
	_, profiles := b.Symbol("runtime.SetCPUProfileRate")
	records := make([]record, len(b.Funcs))
	inParallel(len(records), func(i int) { records[i] = describe(&b.Funcs[i], opts, profiles) })

	t := &funcTables{strip: opts.Strip, records: make([][]byte, len(records))}
	var inlined []source
	for _, r := range records {
		scopes, _ := r.positions.scopes()
		for _, s := range scopes {
			inlined = append(inlined, r.positions.source(s))
		}
	}
	inlined = byFrequency(inlined)
	if !opts.Strip {
		named := slices.Clone(inlined)
		for _, r := range records {
			named = append(named, r.source)
		}
		t.encodeNames(named)
	}

	sourceOffsets := map[source]int{}
	for _, s := range inlined {
		sourceOffsets[s] = len(t.sources)
		t.sources = append(t.sources, t.finish(bitWriter{}, &record{source: s})...)
	}
	inParallel(len(records), func(i int) {
		r := &records[i]
		r.sections[table.PositionSection] = r.positions.section(sourceOffsets)
		t.records[i] = t.encodeRecord(r, b.Funcs[i].Size)
	})
	return t
}

// describe works out all of a record that does not depend on other functions.
func describe(f *linked.Func, opts Options, everyPosition bool) record {
	stops := findStops(f)
	if everyPosition {
		stops.positions = everyOffset(f)
	} else if IsHidden(f.Name) && !opts.Debug { // only those who debug the runtime want its lines
		stops.positions = nil
	}
	r := record{argsSize: f.ArgsSize, positions: findPositions(f, stops.positions, opts.Strip)}
	r.source = r.positions.source(r.positions.own())
	r.attributes = funcAttributes(f)
	r.sections[table.FrameSection] = frameSection(f)
	r.sections[table.MapSection] = mapSection(f, stops.calls)
	r.sections[table.ObjectSection] = objectSection(f)
	r.sections[table.DeferSection] = deferSection(f)
	r.sections[table.BoundsSection] = boundsSection(f, stops.calls)
	return r
}

// encodeNames chooses the phrases and writes the table of files.
func (t *funcTables) encodeNames(sources []source) {
	var files []string
	for _, s := range sources {
		t.count(s.name)
		files = append(files, s.file)
	}
	files = byFrequency(files)
	for _, file := range files {
		t.count(file)
	}
	t.choose()
	t.fileOffsets = map[string]int{}
	for _, file := range files {
		t.fileOffsets[file] = len(t.files)
		t.files = append(t.files, t.encode(file)...)
	}
}

// encodeRecord puts the sizes of the code and of the record itself before a record.
// The second size takes room of its own, so it is raised until it holds.
func (t *funcTables) encodeRecord(r *record, codeSize int) []byte {
	for size := 0; ; {
		var w bitWriter
		w.number(codeSize, table.FuncSize)
		w.number(size, table.RecordSize)
		encoded := t.finish(w, r)
		if len(encoded) == size {
			return encoded
		}
		size = len(encoded)
	}
}

// finish writes a record after what w holds.
func (t *funcTables) finish(w bitWriter, r *record) []byte {
	w.put(uint64(r.attributes), 8)
	w.number((r.argsSize+7)/8, table.ArgWords)
	for _, section := range r.sections {
		if w.flag(section.len > 0); section.len > 0 {
			w.number(section.len, table.SectionSize)
			w.append(section)
		}
	}
	if t.strip {
		return w.bytes
	}
	w.number(t.fileOffsets[r.file], table.FileOffset)
	w.number(r.startLine, table.StartLine)
	return append(w.bytes, t.encode(r.name)...)
}

// byFrequency returns the distinct items, the commonest first, so that those get the shortest codes.
func byFrequency[T comparable](items []T) (distinct []T) {
	counts := map[T]int{}
	for _, item := range items {
		if counts[item]++; counts[item] == 1 {
			distinct = append(distinct, item)
		}
	}
	slices.SortStableFunc(distinct, func(a, b T) int { return cmp.Compare(counts[b], counts[a]) })
	return distinct
}

// inParallel calls work for 0 to n-1.
func inParallel(n int, work func(i int)) {
	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		wg.Go(func() {
			for i := first; i < n; i += workers {
				work(i)
			}
		})
	}
	wg.Wait()
}
