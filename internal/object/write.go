// Writing the archives that have changed.

package object

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
)

// Write puts each archive that has changed in dir, and returns where all the packages now are.
func (p *Program) Write(dir string) ([]Package, error) {
	p.emptyDuplicates()
	packages, errs := make([]Package, len(p.archives)), make([]error, len(p.archives))
	var writers sync.WaitGroup
	turns := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i, a := range p.archives {
		if packages[i] = a.Package; slices.ContainsFunc(a.members, func(m member) bool { return len(m.object.changed) > 0 }) {
			packages[i].File = filepath.Join(dir, fmt.Sprint(i, ".a"))
			turns <- struct{}{}
			writers.Go(func() {
				errs[i] = a.write(packages[i].File)
				<-turns
			})
		}
	}
	writers.Wait()
	return packages, cmp.Or(errs...)
}

// emptyDuplicates makes the linker choose the definitions that we have read, as it prefers the larger.
func (p *Program) emptyDuplicates() {
	for _, loser := range p.duplicates {
		winner := p.definitions[loser.abi][loser.text]
		if winner.object.symbols[winner.number] != nil && winner.duplicable() && loser.duplicable() && winner.weight() > 0 {
			loser.object.changed[loser.number] = &Symbol{Flags: duplicable}
		}
	}
}

func (a *archive) write(path string) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 64<<10) // it keeps the first error for Flush
	w.WriteString(archiveMagic)
	for _, m := range a.members {
		pieces := append([][]byte{m.preamble}, m.object.encode()...)
		length := totalLength(pieces)
		fmt.Fprintf(w, "%s%-10d%s", m.header[:memberLength], length, m.header[memberLengthEnd:])
		for _, piece := range pieces {
			w.Write(piece)
		}
		w.Write(make([]byte, length%2))
	}
	return errors.Join(w.Flush(), f.Close())
}

func totalLength(pieces [][]byte) (n int) {
	for _, piece := range pieces {
		n += len(piece)
	}
	return n
}

// encode returns the object in pieces, most of which are the old bytes.
func (o *object) encode() [][]byte {
	var blocks [blockEnd][][]byte
	for block := range blocks {
		blocks[block] = [][]byte{o.block(block)}
	}
	numbers := slices.Sorted(maps.Keys(o.changed))
	blocks[blockRelocIndex], blocks[blockRelocs] = o.splice(blockRelocIndex, blockRelocs, relocSize, numbers, encodeRelocs)
	blocks[blockDataIndex], blocks[blockData] = o.splice(blockDataIndex, blockData, 1, numbers, func(s *Symbol) []byte { return s.Data })
	records := o.encodeRecords(numbers)
	for block := blockDefs; block <= blockNamedRefs; block++ {
		blocks[block] = [][]byte{records[o.first(block)*symbolSize : o.first(block+1)*symbolSize]}
	}

	// Strings lie between the header and the blocks, and keep their offsets.
	header := slices.Clone(o.bytes[:headerSize])
	pieces := [][]byte{header, o.bytes[headerSize:o.offset(0)]}
	for _, s := range o.addedRefs {
		record := make([]byte, symbolSize)
		le.PutUint64(record, uint64(len(s.Name))|uint64(totalLength(pieces))<<32)
		copy(record[symbolABI:symbolKind], s.record()[symbolABI:])
		pieces, blocks[blockNamedRefs] = append(pieces, []byte(s.Name)), append(blocks[blockNamedRefs], record)
	}
	end := totalLength(pieces)
	for block, contents := range blocks {
		le.PutUint32(header[blockOffsets+4*block:], uint32(end))
		pieces, end = append(pieces, contents...), end+totalLength(contents)
	}
	le.PutUint32(header[blockOffsets+4*blockEnd:], uint32(end))
	return pieces
}

func (o *object) encodeRecords(changed []int) []byte {
	records := slices.Clone(o.bytes[o.offset(blockDefs):o.offset(blockNamedRefs+1)])
	for _, number := range changed {
		s, record := o.changed[number], records[number*symbolSize:]
		le.PutUint16(record[symbolFlags:], uint16(s.Flags))
		if len(s.Data) != len(o.data(number)) || s.object == nil {
			le.PutUint32(record[symbolLength:], uint32(len(s.Data)))
		}
	}
	return records
}

// splice returns a block and its index with new parts for the changed symbols.
func (o *object) splice(index, block, unit int, changed []int, part func(*Symbol) []byte) (newIndex, pieces [][]byte) {
	starts, old := slices.Clone(o.block(index)), o.block(block)
	copied, shift := 0, 0
	for number := range len(starts) / 4 {
		start := int(le.Uint32(starts[4*number:]))
		le.PutUint32(starts[4*number:], uint32(start+shift))
		if len(changed) > 0 && changed[0] == number {
			before, after := o.part(block, index, unit, number), part(o.changed[number])
			pieces = append(pieces, old[copied:start*unit], after)
			copied, shift, changed = start*unit+len(before), shift+(len(after)-len(before))/unit, changed[1:]
		}
	}
	return [][]byte{starts}, append(pieces, old[copied:])
}

func encodeRelocs(s *Symbol) []byte {
	b := make([]byte, 0, len(s.Relocs)*relocSize)
	for _, r := range s.Relocs {
		kind := uint16(r.Kind)
		if r.Weak {
			kind |= weakBit
		}
		b = le.AppendUint16(append(le.AppendUint32(b, uint32(r.At)), r.Width), kind)
		b = le.AppendUint32(le.AppendUint32(le.AppendUint64(b, uint64(r.Addend)), r.target.where), r.target.number)
	}
	return b
}
