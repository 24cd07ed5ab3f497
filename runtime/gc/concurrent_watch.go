//go:build mote

// Finalizers, cleanups and weak pointers beside the program: settleWatches in pieces.
//
// What an object with a finalizer points to counts as a root, so no marking is left for afterwards. The tables are then
// walked in the same order as there, while the program adds and removes records. Those are all of live objects, so the walk may miss them.

package runtime

import (
	"internal/runtime/sys"
	"unsafe"
)

// watchWalk belongs to the holder of cycle.stepping. It takes the shards in turn, so that each lock is mostly free.
// A table that grows meanwhile moves no record to a lower bucket, and tables shrink only at the end of a cycle.
var watchWalk struct {
	next [len(watchShards)]int // the bucket of each shard
	more bool                  // in the last round, some shard had buckets left
}

const watchPiece = 16 // buckets of each shard

func lockNextBuckets(shard int, kind watchKind) []*watch {
	s, first := &watchShards[shard], watchWalk.next[shard]
	s.lock.lock()
	t := &s.tables[kind]
	if first == 0 {
		t.peak = t.count
	}
	end := min(first+watchPiece, len(t.buckets))
	watchWalk.next[shard], watchWalk.more = end, watchWalk.more || end < len(t.buckets)
	for _, w := range t.buckets[end:min(end+watchPiece, len(t.buckets))] {
		sys.Prefetch(addressOf(w)) // for the next round, as the walk spends most of its time waiting for memory
	}
	return t.buckets[first:end]
}

// endRound follows a visit to every shard, and reports whether the walk is over.
func endRound() (done bool) {
	if done, watchWalk.more = !watchWalk.more, false; done {
		clear(watchWalk.next[:])
	}
	return done
}

//go:noinline
func (mk *marker) markForSomeFinalizers() (done bool) {
	for i := range watchShards {
		for _, w := range lockNextBuckets(i, watchFinalizer) {
			for ; w != nil; w = w.next {
				if mk.Credit -= int32(unsafe.Sizeof(watcher{})); !mheap.Marked(w.addr) {
					mk.MarkReferents(w.addr)
				}
			}
		}
		watchShards[i].lock.unlock()
	}
	return endRound()
}

//go:noinline
func settleSomeWatches(phase gcPhase) (done bool) {
	switch phase {
	case phaseWeak:
		eachOrphan(watchWeak, func(w *watch) {
			*w = watch{}
			collector.doomedBytes += uint64(unsafe.Sizeof(*w))
		})
	case phaseFinalizers: // a second one for another part of the same object waits for a later cycle
		eachOrphan(watchFinalizer, func(w *watch) {
			w.watcher().arg = add(nil, w.addr)
			collector.doomedBytes += uint64(mheap.Revive(w.addr))
			finalizerQueue.lockAndAdd(w)
		})
	case phaseCleanups:
		eachOrphan(watchCleanup, func(w *watch) { cleanupQueue.lockAndAdd(w) })
	case phaseBubbles:
		eachOrphan(watchBubble, func(*watch) {})
	}
	return endRound()
}

func (q *callQueue) lockAndAdd(w *watch) {
	collector.doomedBytes += uint64(unsafe.Sizeof(watcher{}))
	q.lock.lock()
	q.add(w)
	q.lock.unlock()
}

// strengthen returns a weak pointer's object. That is the one way to reach something that was unreachable when the cycle began.
func (w *watch) strengthen() unsafe.Pointer {
	mp := acquirem()
	// If the phase has ended by the time that the marks are read, they may have been swept, but then w is up to date.
	dead := currentPhase() == phaseWeak && mheap.Dead(w.addr) && currentPhase() == phaseWeak
	object := *(*unsafe.Pointer)(unsafe.Pointer(&w.addr))
	if dead {
		object = nil
	} else if writeBarrier.enabled {
		shade(uintptr(object))
	}
	releasem(mp)
	return object
}
