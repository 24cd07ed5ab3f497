// Choosing objects for the heap profile, at no cost to the fast path.
//
// Lay end to end all the runs that a cache opens, and put marks along them at exponentially distributed
// distances. An object is chosen if a mark falls in it. A run with a mark is cut short before that
// object, so its allocation takes the slow path, where the sampler is asked. The distribution has no
// memory, so the marks in slots that go unused do not change the odds of the others.

package heap

// A Sampler belongs to one cache.
type Sampler struct {
	gap uintptr          // bytes up to the next mark
	due [classCount]bool // the class's run was cut short
}

// Chooses is called for each object that is large or the first of its run, once it has been taken.
// nextGap draws the distance between two marks.
func (s *Sampler) Chooses(h *Heap, c *Cache, object uintptr, nextGap func() uintptr) bool {
	b := h.blockOf(object)
	chosen := s.due[b.class] || s.advance(b.slotSize, nextGap) < b.slotSize

	run := &c.Runs[b.class] // empty if the object is large
	rest := run.end - run.next
	unmarked := s.advance(rest, nextGap)
	if s.due[b.class] = unmarked < rest; s.due[b.class] {
		h.cutRun(c, run, unmarked)
	}
	return chosen
}

// advance moves on by size bytes or to the next mark, and returns how far that was.
func (s *Sampler) advance(size uintptr, nextGap func() uintptr) uintptr {
	gap := s.gap
	if gap < size {
		s.gap = nextGap()
		return gap
	}
	s.gap -= size
	return size
}

// Restart forgets the marks, and sends the next allocation of every class down the slow path.
func (s *Sampler) Restart(h *Heap, c *Cache, gap uintptr) {
	*s = Sampler{gap: gap}
	for class := range c.Runs {
		if run := &c.Runs[class]; run.next != run.end {
			h.cutRun(c, run, 0)
		}
	}
}

// cutRun gives back to its block all of a run but the whole slots in its first keep bytes.
func (h *Heap) cutRun(c *Cache, run *Run, keep uintptr) {
	b := h.blockOf(run.next)
	b.cursor = b.slotOf(run.next + keep)
	cut := run.end - b.objectAt(b.cursor)
	run.end -= cut
	c.Taken -= uint64(cut)
}
