// Package timerheap orders timers by deadline, in a heap with four children to a node.
//
// Entries repeat the deadline, so that comparing them touches no timer. The caller does the locking.
package timerheap

import "github.com/mote/mote/runtime/base/vec"

const arity = 4

// A Node is the heap's part of a timer. It must not move while it is in a heap.
type Node struct {
	position int // index + 1, or 0 outside a heap
}

func (n *Node) Queued() bool { return n.position != 0 }

type entry struct {
	when int64
	node *Node
}

type Heap struct{ entries vec.Vec[entry] }

func (h *Heap) Len() int { return h.entries.Len() }

// At returns node i and its deadline. Node 0 is the earliest.
func (h *Heap) At(i int) (*Node, int64) {
	e := h.entries.At(i)
	return e.node, e.when
}

// Set adds n, or changes its deadline.
func (h *Heap) Set(n *Node, when int64) {
	if !n.Queued() {
		h.entries.Push(entry{})
		n.position = h.Len()
	}
	h.settle(entry{when, n}, n.position-1)
}

// Remove takes n out, if it is in.
func (h *Heap) Remove(n *Node) {
	if !n.Queued() {
		return
	}
	if last := h.entries.Pop(); last.node != n {
		h.settle(last, n.position-1)
	}
	n.position = 0
	if h.entries.Empty() {
		h.entries.Reset()
	}
}

// Free removes every node and gives back the heap's memory.
func (h *Heap) Free() {
	for !h.entries.Empty() {
		h.entries.Pop().node.position = 0
	}
	h.entries.Free()
}

// settle moves the hole at index i up or down until e fits in it.
func (h *Heap) settle(e entry, i int) {
	for i > 0 {
		parent := (i - 1) / arity
		if h.entries.At(parent).when <= e.when {
			break
		}
		h.place(*h.entries.At(parent), i)
		i = parent
	}
	for {
		earliest, when := i, e.when
		for child := arity*i + 1; child < min(arity*(i+1)+1, h.Len()); child++ {
			if w := h.entries.At(child).when; w < when {
				earliest, when = child, w
			}
		}
		if earliest == i {
			break
		}
		h.place(*h.entries.At(earliest), i)
		i = earliest
	}
	h.place(e, i)
}

func (h *Heap) place(e entry, i int) {
	*h.entries.At(i) = e
	e.node.position = i + 1
}
