// The table of names: which definition each name stands for.
//
// A large program defines over a million names. The table is cut into shards by hash, so that each core
// fills some without locks. Each shard sees the definitions in the same order, so the winners never vary.

package object

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"hash/maphash"
	"maps"
	"math/bits"
	"runtime"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/parallel"
)

type name struct {
	text string
	abi  ABI
}

// SymbolPrefix spells an import path as the names of symbols do, where the first dot after the last slash ends it.
func SymbolPrefix(path string) string {
	var prefix []byte
	lastElement := strings.LastIndexByte(path, '/') + 1
	for i, c := range []byte(path) {
		if c <= ' ' || c >= 0x7f || c == '%' || c == '"' || c == '.' && i >= lastElement {
			prefix = hex.AppendEncode(append(prefix, '%'), []byte{c})
		} else {
			prefix = append(prefix, c)
		}
	}
	return string(prefix)
}

type nameTable struct {
	files    []*File
	seed     maphash.Seed
	shards   []shard            // a power of two of them
	enlarged map[Definition]int // variables that a losing declaration makes larger
}

// A shard is a hash table with open addressing, never more than three quarters full.
type shard struct {
	slots    []slot
	enlarged map[Definition]int
	problems []string
}

// A slot is free if its hash is 0.
type slot struct{ hash, file, number uint32 }

func (t *nameTable) hash(n name) uint32 {
	return max(uint32(maphash.String(t.seed, n.text))+uint32(n.abi), 1)
}

// The low bits of a hash choose the shard, and the high ones the slot.
func (t *nameTable) shardOf(hash uint32) int { return int(hash) & (len(t.shards) - 1) }

// probe returns the slot with a hash for which matches is true, or else the free one where that belongs.
func (t *nameTable) probe(hash uint32, matches func(Definition) bool) *slot {
	slots := t.shards[t.shardOf(hash)].slots
	for i := int(uint64(hash) * uint64(len(slots)) >> 32); ; i++ {
		if i == len(slots) {
			i = 0
		}
		if s := &slots[i]; s.hash == 0 || s.hash == hash && matches(t.definition(s)) {
			return s
		}
	}
}

func (t *nameTable) definition(s *slot) Definition {
	if s.hash == 0 {
		return Definition{}
	}
	return Definition{t.files[s.file], s.number}
}

func (d Definition) name() name { return d.File.Package.privateName(name{d.Name(), d.ABI()}) }

func (t *nameTable) find(n name) Definition {
	return t.definition(t.probe(t.hash(n), func(d Definition) bool { return d.name() == n }))
}

func (t *nameTable) slotFor(d Definition) *slot {
	return t.probe(d.File.nameHashes[d.number], func(other Definition) bool { return other == d || other.name() == d.name() })
}

func (t *nameTable) winnerOver(d Definition) Definition { return t.definition(t.slotFor(d)) }

// fill enters every name, and returns complaints about those that are defined twice.
func (t *nameTable) fill(files []*File, opts Options) (problems []string) {
	const maxShards = 16
	t.files, t.seed, t.enlarged = files, maphash.MakeSeed(), map[Definition]int{}
	t.shards = make([]shard, 1<<(bits.Len(uint(min(runtime.GOMAXPROCS(0), maxShards)))-1))
	counts := make([][maxShards]int, len(files))
	parallel.Each(len(files), func(i int) { t.hashNames(files[i], opts, counts[i][:]) })
	parallel.Each(len(t.shards), func(i int) {
		names := 0
		for _, count := range counts {
			names += count[i]
		}
		t.shards[i] = shard{slots: make([]slot, names+names/3+1), enlarged: map[Definition]int{}}
		for _, f := range files {
			t.enterFile(i, f, opts)
		}
	})
	for _, s := range t.shards {
		maps.Copy(t.enlarged, s.enlarged)
		problems = append(problems, s.problems...)
	}
	slices.Sort(problems)
	return problems
}

func (t *nameTable) hashNames(f *File, opts Options, countByShard []int) {
	defer f.Blame()
	f.nameHashes = make([]uint32, f.first[blockNamedRefs])
	f.symbols = make([]*Symbol, f.first[blockNamedRefs+1])
	for _, block := range []int{blockDefs, blockNamedDefs} {
		for d := (Definition{f, f.first[block]}); d.number < f.first[block+1]; d.number++ {
			if kind := d.kind(); kind == Undefined || kind == DebugInfo && !opts.DebugInfo {
				continue
			}
			if n := d.name(); n.text != "" && n.abi != ABIStatic {
				f.nameHashes[d.number] = t.hash(n)
				countByShard[t.shardOf(f.nameHashes[d.number])]++
			}
		}
	}
}

func (t *nameTable) enterFile(shard int, f *File, opts Options) {
	defer f.Blame()
	for number, hash := range f.nameHashes {
		if hash == 0 || t.shardOf(hash) != shard {
			continue
		}
		d := Definition{f, uint32(number)}
		s := t.slotFor(d)
		if s.hash == 0 || t.shards[shard].prefers(d, t.definition(s), opts) {
			*s = slot{hash, f.index, d.number}
		}
	}
}

// prefers chooses between two definitions of a name, and reports whether the later one wins.
func (s *shard) prefers(later, earlier Definition, opts Options) bool {
	complain := func(problem string) {
		s.problems = append(s.problems, fmt.Sprintf("%s %s: in package %s and in package %s",
			later.Name(), problem, earlier.File.Package.Path, later.File.Package.Path))
	}
	// Each package that uses a type or instantiates a generic function has a copy of it.
	switch laterIsCopy, earlierIsCopy := later.flags()&duplicable != 0, earlier.flags()&duplicable != 0; {
	case laterIsCopy && earlierIsCopy:
		if opts.CompareCopies && later.kind() != DebugInfo && !bytes.Equal(later.Data(), earlier.Data()) {
			complain("has copies that differ")
		}
		return later.size() > earlier.size()
	case laterIsCopy || earlierIsCopy:
		return earlierIsCopy
	}
	// A variable without a value only declares a name, which assembly or a go:linkname may define.
	if !later.onlyDeclares() && !earlier.onlyDeclares() {
		complain("is defined twice")
		return false
	}
	winner, loser := earlier, later
	if earlier.onlyDeclares() && (!later.onlyDeclares() || later.size() > earlier.size() ||
		later.size() == earlier.size() && earlier.borrowsName() && !later.borrowsName()) {
		winner, loser = later, earlier
	}
	if size := max(loser.size(), s.enlarged[loser], s.enlarged[winner]); size > winner.size() && winner.kind() != Code {
		s.enlarged[winner] = size
	}
	return winner == later
}

func (d Definition) onlyDeclares() bool {
	return (d.kind() == Scalars || d.kind() == Pointers) && len(d.Data()) == 0
}

// borrowsName reports whether the name is not the defining package's own, as with assembly and go:linkname.
func (d Definition) borrowsName() bool { return d.number >= d.File.first[blockNamedDefs] }
