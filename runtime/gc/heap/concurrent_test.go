// With -tags motelowpause, every test that collects does it this way.

package heap

// collectInSteps allocates between the steps of marking and of sweeping. Exactly the objects that were
// reachable at the start, and those allocated since, have to survive.
func (m *model) collectInSteps() {
	m.checkAllocated()
	m.heap.BeginMarking()
	old := len(m.order)
	var marker Marker
	var pool Pool
	for range m.random.IntN(old/4 + 1) {
		// A guess may be any address, and counts only if it is in an object.
		guess := m.heap.base + uintptr(m.random.IntN(int(m.heap.mapped)))
		root := m.randomAddress()
		marker.MarkGuesses(&m.heap, []uintptr{root, guess})
		m.reach(root)
		if m.heap.isInUse(guess) {
			m.reach(guess)
		}
	}
	allocateSome := func() {
		for range m.random.IntN(20) {
			m.allocate()
			m.order[len(m.order)-1].reached = true
		}
	}
	for marker.GiveAll(&pool); !pool.Empty(); marker.GiveAll(&pool) {
		allocateSome()
		marker.Take(&pool, 1)
		marker.Credit = int32(m.random.IntN(100_000))
		marker.Drain(new(uint32))
	}

	for i := range m.caches {
		m.heap.Flush(&m.caches[i])
	}
	m.heap.EndMarking()
	var survivors []*object
	for _, o := range m.order {
		if m.heap.Dead(o.addr) == o.reached {
			m.Fatalf("%#x: dead and reached are both %v", o.addr, o.reached)
		} else if o.reached {
			survivors = append(survivors, o)
		} else {
			delete(m.objects, o.addr)
		}
	}
	dead, freed := uint64(len(m.order)-len(survivors)), Census{}
	m.order = survivors
	for done := false; !done; allocateSome() {
		_, done = m.heap.SweepSome(1+uintptr(m.random.IntN(3)), &freed)
	}
	if got := m.survivors.Objects; got != uint64(len(survivors)) || freed.Objects != dead {
		m.Fatalf("%d objects survived and %d died, want %d and %d", got, freed.Objects, len(survivors), dead)
	}
	for _, o := range m.order {
		m.check(o)
		o.reached = false
	}
	m.heap.Release(uintptr(m.random.IntN(4<<20)), 1+m.random.IntN(50))
}
