// Marking. An object is marked when a pointer to it is found, and if it has pointers of its own it goes
// on the marker's stack. Between the stack and the scan lies a short queue, which gives a prefetch
// time to arrive.

package heap

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/vec"
)

const (
	prefetchDepth = 8
	shareAfter    = 256     // items scanned; else scarce work would be passed about more than done
	scanSlice     = 8 << 10 // a longer range is split, to bound the stack and let others share it
	maskSpan      = 64 * wordSize
)

// Work is memory to scan: the words from addr that have a bit in detail or, if addr has the
// typedRange bit, the part of a typed object from addr up to address detail.
type Work struct {
	addr   uintptr
	detail uint64
}

const typedRange = 1

// A Marker is one thread's share of a collection.
type Marker struct {
	heap     *Heap
	parallel bool
	stack    vec.Vec[Work]
}

// ClearMarks begins a collection. Stopped.
func (h *Heap) ClearMarks() {
	h.eachBlock(func(b *block) { b.marks = [len(b.marks)]uint64{} })
}

// Begin readies m. If other markers will run, marks have to be set atomically.
func (m *Marker) Begin(h *Heap, parallel bool) { m.heap, m.parallel = h, parallel }

// End frees what a deep stack took.
func (m *Marker) End() { m.stack.Reset() }

// Mark marks the object around p. Pointers to anything else are ignored.
func (m *Marker) Mark(p uintptr) {
	if m.heap.Contains(p) {
		m.scan(unsafe.Pointer(&p), 1)
	}
}

// MarkWords marks through those of the 64 words from addr that have a bit in mask.
func (m *Marker) MarkWords(addr uintptr, mask uint64) { m.scan(unsafe.Add(nil, addr), mask) }

func (m *Marker) scan(words unsafe.Pointer, mask uint64) {
	h := m.heap
	for ; mask != 0; mask &= mask - 1 {
		p := *(*uintptr)(unsafe.Add(words, bits.TrailingZeros64(mask)*wordSize))
		b := h.blockOf(p)
		if b == nil {
			continue
		}
		slot := b.slotOf(p)
		word, bit := b.markWord(slot), uint64(1)<<(slot%64)
		if *word&bit != 0 || slot >= b.slots {
			continue
		}
		if m.parallel {
			atomic.OrUint64(word, bit) // if two markers get here, both scan the object, which is harmless
		} else {
			*word |= bit
		}
		if b.pointers != 0 {
			m.stack.Push(b.work(slot))
		}
	}
}

func (b *block) work(slot uint32) Work {
	object := b.objectAt(slot)
	if b.pointers == byType {
		return Work{object | typedRange, uint64(object + b.slotSize)}
	}
	return Work{object, b.pointers}
}

// MarkReferents marks what the object around p points to, but not the object itself.
func (m *Marker) MarkReferents(p uintptr) {
	if b := m.heap.blockOf(p); b.pointers != 0 {
		m.stack.Push(b.work(b.slotOf(p)))
	}
}

// Drain scans until nothing is left and returns true, or returns false early if *hungry is
// not zero and there is work to share.
func (m *Marker) Drain(hungry *uint32) bool {
	var queue [prefetchDepth]Work
	var in, out uint
	sharing := false
	for {
		for in-out < prefetchDepth && !m.stack.Empty() && !sharing {
			work := m.stack.Pop()
			prefetch(work.addr)
			queue[in%prefetchDepth] = work
			in++
		}
		if in == out {
			return m.stack.Empty()
		}
		work := queue[out%prefetchDepth]
		out++
		if work.addr&typedRange == 0 {
			m.scan(unsafe.Add(nil, work.addr), work.detail)
		} else {
			m.scanTyped(work.addr&^typedRange, uintptr(work.detail))
		}
		sharing = sharing || out > shareAfter && atomic.LoadUint32(hungry) != 0 && m.stack.Len() > 1
	}
}

func (m *Marker) scanTyped(start, end uintptr) {
	for end-start > scanSlice {
		middle := start + (end-start)/2&^(wordSize-1)
		m.stack.Push(Work{middle | typedRange, uint64(end)})
		end = middle
	}
	b := m.heap.blockOf(start)
	m.Mark(uintptr(unsafe.Pointer(b.typeOf(b.slotOf(start))))) // reflect makes types on the heap
	b.eachMask(start, end, m.MarkWords)
}

// eachMask visits the pointer bits of a typed object, in spans of up to 64 words. It visits the spans
// that begin from start up to end, so ranges that tile an object visit each span once.
func (b *block) eachMask(start, end uintptr, visit func(addr uintptr, mask uint64)) {
	slot := b.slotOf(start)
	t, object := b.typeOf(slot), b.objectAt(slot)
	if t.Size == wordSize {
		for ; start < end; start += maskSpan {
			visit(start, lowBits(min(end-start, maskSpan)/wordSize))
		}
		return
	}
	element := object
	if start != object {
		element = start - (start-object)%t.Size
	}
	for ; element < end && element+t.Size <= object+b.slotSize; element += t.Size {
		offset := roundUp(max(start, element)-element, maskSpan)
		for ; offset < t.PtrBytes && element+offset < end; offset += maskSpan {
			visit(element+offset, t.maskAt(offset))
		}
	}
}

// EachPointer visits the pointers in the object around p.
func (h *Heap) EachPointer(p uintptr, visit func(uintptr)) {
	words := func(addr uintptr, mask uint64) {
		for ; mask != 0; mask &= mask - 1 {
			visit(*wordAt(addr + uintptr(bits.TrailingZeros64(mask))*wordSize))
		}
	}
	b := h.blockOf(p)
	if object := b.objectAt(b.slotOf(p)); b.pointers == byType {
		b.eachMask(object, object+b.slotSize, words)
	} else {
		words(object, b.pointers)
	}
}

// A Pool holds work on its way from one marker to another. The caller does the locking.
type Pool struct{ work vec.Vec[Work] }

func (p *Pool) Empty() bool { return p.work.Empty() }

// Give moves every other item of m's stack to the pool. The bottom of a stack stands for far more
// work than its top, so that splits it more evenly than cutting it in two.
func (m *Marker) Give(p *Pool) {
	n := m.stack.Len()
	for i := range n {
		if work := *m.stack.At(i); i%2 == 0 {
			p.work.Push(work)
		} else {
			*m.stack.At(i / 2) = work
		}
	}
	for m.stack.Len() > n/2 {
		m.stack.Pop()
	}
}

// Take moves a share of the pool to m, leaving some for the given number of others.
func (m *Marker) Take(p *Pool, others int) {
	for range (p.work.Len() + others) / (others + 1) {
		m.stack.Push(p.work.Pop())
	}
	if p.Empty() {
		p.work.Reset()
	}
}
