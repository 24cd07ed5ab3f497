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

// fill enters every name, and returns complaints about those that are defined twice.
func (t *nameTable) fill(files []*File, opts Options) (problems []string) {
	const maxShards = 16
	t.files, t.seed, t.enlarged = files, maphash.MakeSeed(), map[Definition]int{}
	t.shards = make([]shard, 1<<(bits.Len(uint(min(runtime.GOMAXPROCS(0), maxShards)))-1))
	named := make([][maxShards][]slot, len(files))
	parallel.Each(len(files), func(i int) { t.hashNames(files[i], opts, named[i][:]) })
	parallel.Each(len(t.shards), func(i int) {
		count := 0
		for j := range named {
			count += len(named[j][i])
		}
		t.shards[i] = shard{slots: make([]slot, count+count/3+1), enlarged: map[Definition]int{}}
		clear(t.shards[i].slots) // a fresh page that is read before it is written faults twice
		for j, f := range files {
			t.enter(&t.shards[i], f, named[j][i], opts)
		}
	})
	for _, s := range t.shards {
		maps.Copy(t.enlarged, s.enlarged)
		problems = append(problems, s.problems...)
	}
	slices.Sort(problems)
	return problems
}

// hasSharedName reports whether other objects can ask for a definition by name.
func (d Definition) hasSharedName() bool {
	return !d.hashed() && d.kind() != Undefined && d.Name() != "" && d.ABI() != ABIStatic
}

// hashNames lists, for each shard, the definitions with shared names.
func (t *nameTable) hashNames(f *File, opts Options, byShard [][]slot) {
	defer f.Blame()
	const recordsPerName = 6 // in most objects
	for i := range t.shards {
		byShard[i] = make([]slot, 0, int(f.first[blockNamedRefs])/recordsPerName/len(t.shards))
	}
	for _, block := range []int{blockDefs, blockNamedDefs} {
		for d := (Definition{f, f.first[block]}); d.number < f.first[block+1]; d.number++ {
			if (opts.DebugInfo || d.kind() != DebugInfo) && d.hasSharedName() {
				hash := t.hash(d.name())
				byShard[t.shardOf(hash)] = append(byShard[t.shardOf(hash)], slot{hash, f.index, d.number})
			}
		}
	}
}

func (t *nameTable) enter(into *shard, f *File, entries []slot, opts Options) {
	defer f.Blame()
	for _, entry := range entries {
		d := Definition{f, entry.number}
		switch s := t.probe(entry.hash, func(other Definition) bool { return other.name() == d.name() }); {
		case s.hash == 0:
			*s = entry
		case into.prefers(d, t.definition(s), opts):
			t.definition(s).lose()
			*s = entry
		default:
			d.lose()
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
