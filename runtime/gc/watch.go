//go:build mote

// Watches: finalizers, cleanups and weak pointers, which all want to know when an object dies.
//
// They are heap records in hash tables. A record names its object by an integer, so the collector
// keeps the record and all that it needs alive, but not the object.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
)

type watchKind uint8

const (
	watchFinalizer watchKind = iota
	watchCleanup
	watchWeak
	watchBubble // see synctest_associate
	watchKinds
)

// A watch starts each record. For a weak pointer it is all there is.
type watch struct {
	addr uintptr
	next *watch
}

// A watcher is the record of the other kinds.
type watcher struct {
	watch
	id uint64 // tells an object's cleanups apart, or names its bubble

	call   func(*watcher) // runs a finalizer or cleanup
	fn     unsafe.Pointer // the program's function
	arg    unsafe.Pointer // a cleanup's boxed argument, or a finalizer's object once it is due
	header unsafe.Pointer // the first word of arg as an interface, if fn takes one
}

func (w *watch) watcher() *watcher { return (*watcher)(unsafe.Pointer(w)) }
func (w *watch) push(list **watch) { w.next, *list = *list, w }

type watchTable struct {
	buckets []*watch
	count   int
	peak    int // the count when the last collection began, which the program may well reach again
}

// A watchShard has the records for every 16th stretch of 64 pages. Ps allocate from different stretches, and so seldom share its lock.
type watchShard struct {
	lock   mutex
	lastID uint64
	tables [watchKinds]watchTable
}

var (
	watchShards  [16]watchShard
	watchedKinds atomic.Uint32 // a bit for each that has ever been added
)

func shardIndex(addr uintptr) uintptr { return addr / heap.BaseAlign % uintptr(len(watchShards)) }

func lockShard(addr uintptr) *watchShard {
	s := &watchShards[shardIndex(addr)]
	s.lock.lock()
	return s
}

// everWatched reports whether there has been a watch of one of the kinds, each a bit.
func everWatched(kinds uint32) bool { return watchedKinds.Load()&kinds != 0 }

func (t *watchTable) bucketFor(addr uintptr) **watch {
	// Pages are scattered, but neighbours in a page get neighbouring buckets, which spares cache misses.
	hash := (addr/heap.PageSize*goldenRatio)>>32 + addr/16
	return &t.buckets[hash&uintptr(len(t.buckets)-1)]
}

// add is called with the lock held, and with the object kept alive.
//
//go:noinline
func (s *watchShard) add(kind watchKind, w *watch) {
	if !everWatched(1 << kind) {
		watchedKinds.Or(1 << kind)
	}
	t := &s.tables[kind]
	if t.count >= len(t.buckets) {
		t.resize()
	}
	t.insert(w)
}

func (t *watchTable) insert(w *watch) {
	w.push(t.bucketFor(w.addr))
	t.count++
}

const minBuckets = 8

// resize makes the number of buckets the next power of two above that of the records.
func (t *watchTable) resize() {
	old := t.buckets
	t.buckets = make([]*watch, minBuckets<<sys.Len64(uint64(t.count/minBuckets)))
	for _, list := range old {
		for list != nil {
			w := list
			list = w.next
			w.push(t.bucketFor(w.addr))
		}
	}
}

// shrinkWatchTables follows each collection, so that the next one does not walk buckets that records have left.
//
//go:noinline
func shrinkWatchTables() {
	const sparse = 16 // buckets to a record
	for i := range watchShards {
		s := &watchShards[i]
		s.lock.lock()
		for kind := range watchKinds {
			if t := &s.tables[kind]; len(t.buckets) > sparse*(max(t.count, t.peak)+minBuckets) {
				t.resize()
			}
		}
		s.lock.unlock()
	}
}

// find returns the link that points to a record, or nil. An id of 0 matches any. The lock is held.
func (s *watchShard) find(kind watchKind, addr uintptr, id uint64) **watch {
	t := &s.tables[kind]
	if t.count == 0 {
		return nil
	}
	for link := t.bucketFor(addr); *link != nil; link = &(*link).next {
		if w := *link; w.addr == addr && (id == 0 || w.watcher().id == id) {
			return link
		}
	}
	return nil
}

func removeWatch(kind watchKind, addr uintptr, id uint64) {
	s := lockShard(addr)
	if link := s.find(kind, addr, id); link != nil {
		*link = (*link).next
		s.tables[kind].count--
	}
	s.lock.unlock()
}

// settleWatches deals with the objects that marking did not reach. The order matters: a finalizer
// brings its object back to life, which weak pointers must not see, and which puts off its cleanups.
//
//go:noinline
func settleWatches(mk *marker) {
	// A finalizer finds intact all that its object points to. So of two such objects, the one that points to the other goes first.
	var unreached, due *watch
	eachOrphan(watchFinalizer, func(w *watch) { w.push(&unreached) })
	reachable := uint64(0)
	if unreached != nil {
		reachable = mheap.MarkedBytes()
	}
	for w := unreached; w != nil; w = w.next {
		mk.MarkReferents(w.addr)
		mk.drain()
	}
	for unreached != nil { // all are sorted before any is marked, as one tiny object may have several finalizers
		w := unreached
		if unreached = w.next; mheap.Marked(w.addr) {
			watchShards[shardIndex(w.addr)].tables[watchFinalizer].insert(w)
		} else {
			w.push(&due)
		}
	}

	records := uintptr(0) // in bytes
	eachOrphan(watchWeak, func(w *watch) { *w, records = watch{}, records+unsafe.Sizeof(*w) })
	for due != nil {
		w := due
		due, w.watcher().arg = w.next, add(nil, w.addr)
		mk.Mark(w.addr)
		finalizerQueue.add(w)
		records += unsafe.Sizeof(watcher{})
	}
	mk.drain()
	eachOrphan(watchCleanup, func(w *watch) {
		cleanupQueue.add(w)
		records += unsafe.Sizeof(watcher{})
	})
	eachOrphan(watchBubble, func(*watch) {})

	if collector.doomedBytes = uint64(records); reachable != 0 {
		collector.doomedBytes += mheap.MarkedBytes() - reachable
	}
}

// eachOrphan removes and visits the records whose objects are unmarked. With -lowpause it gets only to the next few.
func eachOrphan(kind watchKind, visit func(*watch)) {
	if !everWatched(1 << kind) {
		return
	}
	for i := range watchShards {
		t := &watchShards[i].tables[kind]
		buckets := t.buckets
		if lowPause {
			buckets = lockNextBuckets(i, kind)
		} else {
			t.peak = t.count
		}
		for j := range buckets {
			for link := &buckets[j]; *link != nil; {
				if w := *link; mheap.Marked(w.addr) {
					link = &w.next
				} else {
					*link = w.next
					t.count--
					visit(w)
				}
			}
		}
		if lowPause {
			watchShards[i].lock.unlock()
		}
	}
}
