//go:build mote

// Stealing work from other Ps.
//
// Moving a goroutine to another core costs more than many goroutines do between blocking. So a thief takes only
// work that has stood still while it watched. If all it sees is a queue that its owner keeps draining,
// as in a pipeline of channels, it goes to sleep, and the pipeline runs at the speed of one core's cache.

package runtime

import "internal/runtime/atomic"

const (
	staleTicks  = 8_000   // about 3 µs: work that waits this long is worth moving
	searchTicks = 100_000 // about what going to sleep and being woken would cost
)

// search looks for work on other Ps for a while.
func (mp *m) search() *g {
	pp := mp.p
	if !mp.searching {
		// One searcher for every two busy Ps is enough.
		if busy := procs.limit.Load() - sched.idleCount.Load() - 1; 2*sched.searching.Load() >= busy {
			return nil
		}
		mp.searching = true
		sched.searching.Add(1)
	}
	sawWork := false
	for start := cputicks(); uint64(cputicks()-start) < searchTicks; {
		pauseIfStopping()
		victim := findBacklog()
		sawWork = sawWork || victim != nil
		if victim == nil {
			spin(staleTicks / 8)
		} else if victim.backlogIsStale() {
			pp.steal(victim)
		}
		if gp := pp.takeAny(); gp != nil {
			sched.leftToMonitor.Store(false)
			return gp
		}
	}
	if sawWork {
		leaveToMonitor()
	}
	return nil
}

func (mp *m) stopSearching() {
	if mp.searching {
		mp.searching = false
		sched.searching.Add(-1)
	}
}

// findBacklog returns a random P with goroutines in its queue, or nil.
func findBacklog() *p {
	ps := allPs()
	first := int(cheaprandn(uint32(len(ps))))
	for i := range ps {
		if pp := ps[(first+i)%len(ps)]; pp.runq.Len() != 0 {
			return pp
		}
	}
	return nil
}

// backlogIsStale watches a P for a moment, and reports whether some goroutine waited all that time.
func (pp *p) backlogIsStale() bool {
	mark, tick := pp.runq.Mark(), atomic.Load(&pp.tick)
	spin(staleTicks)
	return pp.runq.Holds(mark) || atomic.Load(&pp.tick) == tick && pp.runq.Len() != 0
}

func (pp *p) steal(victim *p) {
	if !pp.runq.Steal(&victim.runq) {
		if gp := victim.runq.TakeNext(); gp != 0 {
			pp.runq.Put(gp)
		}
	}
}
