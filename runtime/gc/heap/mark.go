// Marking. An object is marked when a pointer to it is found, and if it has pointers of its own it goes
// on the marker's stack. Between the stack and the scan lies a short queue, which gives a prefetch
// time to arrive.

package heap

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/base/vec"
)

const (
	prefetchDepth = 32
	scanBatch     = 256     // items between looks at other markers; else scarce work would be passed about more than done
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
	Credit   int32 // in concurrent mode, about how many more bytes Drain may scan
	stack    vec.Vec[Work]
	in, out  uint // the queue holds [out, in)
	queue    [prefetchDepth]Work
	root     uintptr // Mark's argument, as scan takes only words in memory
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
		m.root = p
		m.MarkWords(uintptr(unsafe.Pointer(&m.root)), 1)
	}
}

// MarkWords marks through those of the 64 words from addr that have a bit in mask.
func (m *Marker) MarkWords(addr uintptr, mask uint64) {
	m.stack.Reserve(64)
	m.scan(Work{addr, mask}, 0)
}

// scan is the collector's inner loop, and makes no calls. It scans the given words, and then up to budget more
// items for as long as they are of the same sort. The stack must have room for what they can add.
func (m *Marker) scan(work Work, budget int) {
	h := m.heap
	for {
		for mask := work.detail; mask != 0; mask &= mask - 1 {
			p := *wordAt(work.addr + uintptr(bits.TrailingZeros64(mask))*wordSize)
			if !h.Contains(p) {
				continue
			}
			owner := h.ownerOf(p)
			if owner == 0 {
				continue
			}
			b := h.blockAt(owner)
			slot := b.slotOf(p)
			word := b.markWord(slot)
			if *word>>(slot%64)&1 != 0 || slot >= b.slots {
				continue
			}
			if m.parallel {
				atomic.OrUint64(word, 1<<(slot%64)) // if two markers get here, both scan the object, which is harmless
			} else {
				*word |= 1 << (slot % 64)
			}
			if b.pointers != 0 {
				m.stack.PushReserved(b.work(slot))
			}
		}
		if budget--; budget < 0 {
			return
		}
		for m.in-m.out < prefetchDepth && !m.stack.Empty() { // top up the queue
			next := m.stack.Pop()
			prefetch(next.addr)
			m.queue[m.in%prefetchDepth] = next
			m.in++
		}
		if work = m.queue[m.out%prefetchDepth]; m.in == m.out || work.addr&typedRange != 0 {
			return
		}
		m.out++
	}
}

// work describes the object in a slot, for scanning.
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
	for start := m.out; m.in != m.out || !m.stack.Empty(); {
		if work := m.queue[m.out%prefetchDepth]; m.in != m.out && work.addr&typedRange != 0 {
			m.out++
			m.scanTyped(work.addr&^typedRange, uintptr(work.detail))
		}
		m.stack.Reserve(scanBatch * MaxSmall / wordSize) // scan takes only small objects from the queue
		m.scan(Work{}, scanBatch)
		if Concurrent {
			if m.Credit, start = m.Credit-int32(m.out-start)*itemCost, m.out; m.Credit <= 0 {
				return false
			}
		}
		if m.out-start >= scanBatch && atomic.LoadUint32(hungry) != 0 && m.stack.Len() > 1 {
			return false
		}
	}
	return true
}

func (m *Marker) scanTyped(start, end uintptr) {
	for end-start > scanSlice {
		middle := start + (end-start)/2&^(wordSize-1)
		m.stack.Push(Work{middle | typedRange, uint64(end)})
		end = middle
	}
	if Concurrent {
		m.Credit -= int32(end - start)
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
	if t.Size == wordSize { // an array of pointers
		for ; start < end; start += maskSpan {
			visit(start, lowBits(min(end-start, maskSpan)/wordSize))
		}
		return
	}
	element := object
	if start != object { // most scans start there, and need no division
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
