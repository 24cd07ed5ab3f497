//go:build mote

// Watchers: finalizers, cleanups and weak pointers, which all want to know when an object dies.
//
// They are heap records in a hash table. A record names its object by an integer, so the collector
// keeps the record and all that it needs alive, but not the object.

package runtime

import (
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
	"github.com/mote/mote/runtime/goroutine/table"
)

type watchKind uint8

const (
	watchFinalizer watchKind = iota
	watchCleanup
	watchWeak
	watchBubble // see synctest_associate
)

type watcher struct {
	next *watcher
	addr uintptr
	kind watchKind
	id   uint64 // tells an object's cleanups apart, or names its bubble

	call   func(*watcher) // runs a finalizer or cleanup
	fn     unsafe.Pointer // the program's function, or a weak pointer's handle
	arg    unsafe.Pointer // a cleanup's boxed argument, or a finalizer's object once it is due
	header unsafe.Pointer // the first word of arg as an interface, if fn takes one
}

var watchers struct {
	lock    mutex
	buckets []*watcher
	count   int
	kinds   uint // a bit for each that has ever been added
	lastID  uint64
}

// everWatched reports whether there has been a watcher of one of the kinds, each a bit.
func everWatched(kinds uint) bool { return watchers.kinds&kinds != 0 }

func bucketFor(addr uintptr) **watcher {
	// Pages are scattered, but neighbours in a page get neighbouring buckets, which spares cache misses.
	hash := (addr/heap.PageSize*goldenRatio)>>32 + addr/16
	return &watchers.buckets[hash&uintptr(len(watchers.buckets)-1)]
}

// addWatcher is called with the lock held, and with the object kept alive.
//
//go:noinline
func addWatcher(w *watcher) {
	watchers.kinds |= 1 << w.kind
	if size := len(watchers.buckets); watchers.count >= size || size > 64*(watchers.count+minBuckets) {
		resizeWatchers()
	}
	w.push(bucketFor(w.addr))
	watchers.count++
}

const minBuckets = 8

// resizeWatchers makes the number of buckets the next power of two above that of the records.
func resizeWatchers() {
	old := watchers.buckets
	watchers.buckets = make([]*watcher, minBuckets<<sys.Len64(uint64(watchers.count/minBuckets)))
	for _, list := range old {
		for list != nil {
			w := list
			list = w.next
			w.push(bucketFor(w.addr))
		}
	}
}

func (w *watcher) push(list **watcher) { w.next, *list = *list, w }

// findWatcher returns the link that points to a record, or nil. The lock is held.
func findWatcher(addr uintptr, kind watchKind, id uint64) **watcher {
	if watchers.count == 0 {
		return nil
	}
	for link := bucketFor(addr); *link != nil; link = &(*link).next {
		if w := *link; w.addr == addr && w.kind == kind && (kind != watchCleanup || w.id == id) {
			return link
		}
	}
	return nil
}

func removeWatcher(addr uintptr, kind watchKind, id uint64) {
	watchers.lock.lock()
	if link := findWatcher(addr, kind, id); link != nil {
		*link = (*link).next
		watchers.count--
	}
	watchers.lock.unlock()
}

// markFinalized marks what objects with finalizers point to. So a finalizer finds all that intact, and
// of two such objects the one that points to the other is finalized first.
//
//go:noinline
func markFinalized(marker *heap.Marker) {
	for _, w := range watchers.buckets {
		for ; w != nil; w = w.next {
			if w.kind == watchFinalizer {
				marker.MarkReferents(w.addr)
			}
		}
	}
}

// settleWatchers deals with the objects that marking did not reach. The order matters: a finalizer
// brings its object back to life, which weak pointers must not see, and which puts off its cleanups.
//
//go:noinline
func settleWatchers() {
	collector.watcherBytes = uint64(watchers.count)*uint64(unsafe.Sizeof(watcher{})) + uint64(len(watchers.buckets))*ptrSize
	eachOrphan(1<<watchWeak, func(w *watcher) { *(*uintptr)(w.fn) = 0 })

	// All are found before any is marked, as one tiny object may have several finalizers.
	var revived *watcher
	eachOrphan(1<<watchFinalizer, func(w *watcher) { w.next, revived = revived, w })
	marker := &getg().m.p.marker
	for revived != nil {
		w := revived
		revived, w.arg = w.next, add(nil, w.addr)
		marker.Mark(w.addr)
		finalizerQueue.add(w)
	}
	marker.drain()

	eachOrphan(1<<watchCleanup|1<<watchBubble, func(w *watcher) {
		if w.kind == watchCleanup {
			cleanupQueue.add(w)
		}
	})
}

// eachOrphan removes and visits the records of the given kinds whose objects are unmarked.
func eachOrphan(kinds uint, visit func(*watcher)) {
	if !everWatched(kinds) {
		return
	}
	for i := range watchers.buckets {
		for link := &watchers.buckets[i]; *link != nil; {
			if w := *link; kinds>>w.kind&1 != 0 && !mheap.Marked(w.addr) {
				*link = w.next
				watchers.count--
				visit(w)
			} else {
				link = &w.next
			}
		}
	}
}

// A weak pointer is a pointer to a handle, which holds an address that the collector does not follow.
// One address has one handle, so that weak pointers compare equal.
//
//go:linkname registerWeakPointer weak.runtime_registerWeakPointer
func registerWeakPointer(p unsafe.Pointer) unsafe.Pointer {
	if start, end := table.StaticData(); start <= uintptr(p) && uintptr(p) < end {
		return add(p, immortalHandle)
	}
	if objectBase(uintptr(p)) == 0 {
		fatal("weak pointer to memory that is not Go's")
	}
	watchers.lock.lock()
	var handle unsafe.Pointer
	if link := findWatcher(uintptr(p), watchWeak, 0); link != nil {
		handle = (*link).fn
	} else {
		handle = unsafe.Pointer(new(uintptr))
		*(*uintptr)(handle) = uintptr(p)
		addWatcher(&watcher{addr: uintptr(p), kind: watchWeak, fn: handle})
	}
	watchers.lock.unlock()
	KeepAlive(p)
	return handle
}

// A global never dies, so its handle is just its address plus this, which no heap address has.
const immortalHandle = 1 << 46

//go:linkname makeStrongFromWeak weak.runtime_makeStrongFromWeak
func makeStrongFromWeak(handle unsafe.Pointer) unsafe.Pointer {
	if uintptr(handle)&immortalHandle != 0 {
		return unsafe.Add(handle, -immortalHandle)
	}
	return *(*unsafe.Pointer)(handle)
}
