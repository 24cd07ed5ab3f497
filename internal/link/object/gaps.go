// Where a function's bytes have gone, once the linker has taken some out.

package object

import "math/bits"

// Gaps are the bytes that were removed from a function's code. All that the compiler says about a function
// counts in the old offsets. Nil stands for no gaps.
type Gaps []gapGroup

type gapGroup struct {
	removed uint32 // a bit for each byte
	before  uint32 // how many are removed from earlier groups
}

const gapGroupSize = 32

// Reset makes room for code of the given size, with no gap yet.
func (g *Gaps) Reset(size int) { *g = append((*g)[:0], make(Gaps, size/gapGroupSize+1)...) }

// Remove adds a range of bytes. It does not show in Moved until Count is called.
func (g Gaps) Remove(start, end int) {
	for at := uint(start); at < uint(end); {
		count := min(uint(end)-at, gapGroupSize-at%gapGroupSize)
		g[at/gapGroupSize].removed |= (1<<count - 1) << (at % gapGroupSize)
		at += count
	}
}

// Count brings Moved up to date.
func (g Gaps) Count() {
	for i := 1; i < len(g); i++ {
		g[i].before = g[i-1].before + uint32(bits.OnesCount32(g[i-1].removed))
	}
}

// Moved returns the new offset of a byte or, if that was removed, of the next that was not.
func (g Gaps) Moved(offset int) int {
	if g == nil || offset <= 0 {
		return offset
	}
	at := min(uint(offset), uint(len(g))*gapGroupSize-1)
	group := g[at/gapGroupSize]
	return offset - int(group.before) - bits.OnesCount32(group.removed&(1<<(at%gapGroupSize)-1))
}

type shortening struct {
	gaps  Gaps
	stops []Stop
}

// Gaps returns what has been removed from a function.
func (s *Symbol) Gaps() Gaps {
	if s.shortened == nil {
		return nil
	}
	return s.shortened.gaps
}

// Shorten replaces a function's code with one that lacks some bytes, and moves its relocations to match.
func (s *Symbol) Shorten(code []byte, gaps Gaps, stops []Stop) {
	s.SetData(code)
	s.shortened = &shortening{gaps, stops}
	for i, r := range s.Relocs() {
		s.relocs[i].At = int32(gaps.Moved(int(r.At)))
	}
}

// AddrAt returns the address of what the compiler put at an offset in the symbol, such as a case of a switch.
func (s *Symbol) AddrAt(offset int) uint64 {
	if s.Kind == Code {
		offset = s.Gaps().Moved(offset)
	}
	return s.Addr + uint64(offset)
}
