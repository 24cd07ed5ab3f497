//go:build mote

// Select.
//
// It first looks without locks, and tries a random one of the cases that seem ready. To take the default, or to
// block, it has to see all cases unready at one instant, so then it locks every channel, in address order.

package runtime

import "unsafe"

// The compiler passes an array of these, sends first.
type scase struct {
	c    *hchan
	elem unsafe.Pointer
}

type selection struct {
	cases []scase
	sends int
	order []uint16 // scratch: indices of cases
}

func block() { goparkunlock(nil, waitEmptySelect) }

// selectgo returns the index of the chosen case, or -1 for the default, and whether a value was received.
func selectgo(cases *scase, order *uint16, _ *uintptr, sends, receives int, block bool) (int, bool) {
	n := sends + receives
	s := selection{sliceAt[scase](unsafe.Pointer(cases), n), sends, sliceAt[uint16](unsafe.Pointer(order), n)}
	hasTimers := false
	for _, sc := range s.cases {
		if sc.c != nil {
			sc.c.checkBubble("select on synctest channel")
			if sc.c.timer != nil {
				hasTimers = true
				sc.c.timer.beforeReceive(false)
			}
		}
	}

	var result outcome
	chosen := s.pickReady()
	if chosen >= 0 {
		c := s.cases[chosen].c
		c.lock.lock()
		result = s.try(chosen)
		c.lock.unlock()
		result.finish()
	}
	if !result.done {
		s.eachTimer(hasTimers && block, func(t *timer) { t.beforeReceive(true) })
		chosen, result = s.decide(block)
		s.eachTimer(hasTimers && block, (*timer).afterWait)
	}
	if result.closed && chosen < sends {
		panic(plainError("send on closed channel"))
	} else if result.closed {
		s.cases[chosen].c.zero(s.cases[chosen].elem)
	}
	return chosen, chosen >= sends && !result.closed
}

func (s *selection) eachTimer(needed bool, visit func(*timer)) {
	for i := 0; needed && i < len(s.cases); i++ {
		if c := s.cases[i].c; c != nil && c.timer != nil {
			visit(c.timer)
		}
	}
}

// pickReady returns one of the cases that can proceed, each as likely as the others, or -1.
func (s *selection) pickReady() int {
	chosen, count := -1, uint32(0)
	for i, sc := range s.cases {
		if sc.c != nil && (i < s.sends && sc.c.canSend() || i >= s.sends && sc.c.canRecv()) {
			if count++; count == 1 || cheaprandn(count) == 0 {
				chosen = i
			}
		}
	}
	return chosen
}

func (s *selection) try(i int) outcome {
	if i < s.sends {
		return s.cases[i].c.trySend(s.cases[i].elem)
	}
	return s.cases[i].c.tryRecv(s.cases[i].elem)
}

func (s *selection) queue(i int) *waitq {
	if i < s.sends {
		return &s.cases[i].c.sendq
	}
	return &s.cases[i].c.recvq
}

// decide locks every channel, and then completes a case, takes the default or waits.
func (s *selection) decide(block bool) (int, outcome) {
	s.sortChannels()
	for _, i := range s.order {
		s.cases[i].c.lock.lock()
	}
	// A try fails only by clearing out abandoned waiters, so this ends.
	for chosen := s.pickReady(); chosen >= 0; chosen = s.pickReady() {
		if result := s.try(chosen); result.done {
			s.unlockAll()
			result.finish()
			return chosen, result
		}
	}
	if !block {
		s.unlockAll()
		return -1, outcome{}
	}
	return s.wait()
}

// sortChannels leaves in order one case for each distinct channel, by address. It is a Shell sort,
// which for a few cases is an insertion sort, and copes with reflect's tens of thousands.
func (s *selection) sortChannels() {
	order := s.order[:0]
	for i, sc := range s.cases {
		if sc.c != nil {
			order = order[:len(order)+1]
			order[len(order)-1] = uint16(i)
		}
	}
	key := func(i uint16) uintptr { return addressOf(s.cases[i].c) }
	for gap := len(order); gap > 1; {
		gap = gap/3 | 1
		for i := gap; i < len(order); i++ {
			for j := i; j >= gap && key(order[j]) < key(order[j-gap]); j -= gap {
				order[j], order[j-gap] = order[j-gap], order[j]
			}
		}
	}
	distinct := min(1, len(order))
	for _, i := range order {
		if key(i) != key(order[distinct-1]) {
			order[distinct] = i
			distinct++
		}
	}
	s.order = order[:distinct]
}

//go:nosplit
func (s *selection) unlockAll() {
	for _, i := range s.order {
		s.cases[i].c.lock.unlock()
	}
}

// wait joins every channel's queue, parks, and leaves the queues of the cases that lost.
func (s *selection) wait() (chosen int, result outcome) {
	gp := getg()
	reason, place := waitSelect|waitInBubble, &gp.sudog // case i has the ith sudog of the chain
	for i, sc := range s.cases {
		if i > 0 {
			if place.more == nil {
				place.more = newSudog(gp)
			}
			place = place.more
		}
		if sc.c != nil {
			place.elem, place.isSelect, place.success = sc.elem, true, false
			s.queue(i).enqueue(place)
			if sc.c.bubble == nil {
				reason = waitSelect
			}
		}
	}
	beginPark(reason)
	s.unlockAll()
	finishPark()

	place = &gp.sudog
	for i, sc := range s.cases {
		if place == gp.wokenBy {
			chosen, result = i, outcome{done: true, closed: !place.success}
		} else if sc.c != nil {
			sc.c.lock.lock()
			if place.queued {
				s.queue(i).remove(place)
			}
			sc.c.lock.unlock()
		}
		place = place.more
	}
	gp.selectDone.Store(0)
	if len(s.cases) > keptSudogs {
		releaseSudogs(gp)
	}
	return chosen, result
}

// A reflectCase is package reflect's runtimeSelect.
type reflectCase struct {
	direction int
	_         *_type
	scase
}

//go:linkname reflect_rselect reflect.rselect
func reflect_rselect(cases []reflectCase) (chosen int, received bool) {
	const send, receive, otherwise = 1, 2, 3
	if len(cases) == 0 {
		block()
	}
	sorted, origins := make([]scase, 0, len(cases)), make([]int, 0, len(cases))
	sends, fallback := 0, -1
	for direction := send; direction <= receive; direction++ {
		sends = len(sorted)
		for i, rc := range cases {
			if rc.direction == direction {
				sorted, origins = append(sorted, rc.scase), append(origins, i)
			} else if rc.direction == otherwise {
				fallback = i
			}
		}
	}
	order := make([]uint16, len(sorted))
	chosen, received = selectgo(unsafe.SliceData(sorted), unsafe.SliceData(order), nil, sends, len(sorted)-sends, fallback < 0)
	if chosen < 0 {
		return fallback, false
	}
	return origins[chosen], received
}
