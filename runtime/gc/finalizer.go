//go:build mote

// Finalizers and cleanups, as programs see them. How the collector finds them due is in watch.go.
//
// Each kind has a goroutine that exists only while calls are due, so a finalizer that blocks holds up no cleanup.

package runtime

import (
	"internal/abi"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

// A callQueue is filled under its lock, or while the world is stopped, when no one holds that.
type callQueue struct {
	lock    mutex
	due     *watch
	running bool // it has a goroutine

	queued, executed uint64 // calls in all; only that goroutine counts the second
}

var finalizerQueue, cleanupQueue callQueue

func (q *callQueue) add(w *watch) {
	w.push(&q.due)
	q.queued++
}

//go:noinline
func yieldToFinalizers() { Gosched() }

// startFinalizers is called after each collection.
//
//go:noinline
func startFinalizers() {
	finalizerQueue.start(runFinalizers)
	cleanupQueue.start(runCleanups)
}

func runFinalizers() { finalizerQueue.run() }
func runCleanups()   { cleanupQueue.run() }

func (q *callQueue) start(body func()) {
	q.lock.lock()
	if q.due != nil && !q.running {
		q.running = true
		systemGoroutines.Add(1)
		systemstack(func() {
			needThreads()
			gp := spawn(*(**funcval)(unsafe.Pointer(&body)), getg(), 0)
			gp.system = true
			makeRunnable(gp)
		})
	}
	q.lock.unlock()
}

// run takes all that is due at once, so that later calls cannot keep overtaking an earlier one.
func (q *callQueue) run() {
	gp := getg()
	for w := q.takeDue(); w != nil; w = q.takeDue() {
		for ; w != nil; w = w.next {
			gp.system = false // tracebacks have to show a call that is stuck
			w.watcher().call(w.watcher())
			gp.system = true
			q.executed++
		}
	}
	systemGoroutines.Add(-1)
}

// takeDue empties the queue. If it returns nil, the goroutine has to end.
func (q *callQueue) takeDue() *watch {
	q.lock.lock()
	due := q.due
	q.due, q.running = nil, due != nil
	q.lock.unlock()
	return due
}

// awaitIdle reports whether all due calls were made within the timeout. The tests of sync and unique need it.
func (q *callQueue) awaitIdle(timeout int64) bool {
	for deadline := deadlineAfter(nanotime(), timeout); q.executed < q.queued && nanotime() < deadline; {
		timeSleep(100 * microsecond)
	}
	return q.executed == q.queued
}

//go:linkname unique_awaitCleanups unique.runtime_blockUntilEmptyCleanupQueue
func unique_awaitCleanups(timeout int64) bool { return cleanupQueue.awaitIdle(timeout) }

//go:linkname sync_awaitCleanups sync_test.runtime_blockUntilEmptyCleanupQueue
func sync_awaitCleanups(timeout int64) bool { return cleanupQueue.awaitIdle(timeout) }

// SetFinalizer arranges for finalizer(obj) to be called, on a goroutine of its own, some time after the
// object that obj points to has become unreachable. A nil finalizer cancels that. See the standard
// documentation for the rules; [AddCleanup] is easier to use well.
//
//go:noinline
func SetFinalizer(obj any, finalizer any) {
	object, fn := efaceOf(&obj), efaceOf(&finalizer)
	if object._type == nil {
		fatal("runtime.SetFinalizer: first argument is nil")
	}
	if object._type.Kind() != abi.Pointer {
		fatal(joinText("runtime.SetFinalizer: first argument is ", typeString(object._type), ", not pointer"))
	}
	addr := uintptr(object.data)
	if !inHeap(addr, "runtime.SetFinalizer: pointer not in allocated block", fatal) {
		return
	}
	// Stock Go packs tiny objects without pointers together, and so cannot refuse a pointer into one.
	if elem := object._type.Elem(); objectBase(addr) != addr && (elem.Pointers() || elem.Size_ >= 16) {
		fatal("runtime.SetFinalizer: pointer not at beginning of allocated block")
	}
	if fn._type == nil {
		removeWatch(watchFinalizer, addr, 0)
	} else {
		addFinalizer(addr, newFinalizer(object._type, fn))
	}
	KeepAlive(obj) // this may be its last use, and a finalizer must not come due while it is being removed
}

func addFinalizer(addr uintptr, w *watcher) {
	w.addr = addr
	s := lockShard(addr)
	if s.find(watchFinalizer, addr, 0) != nil {
		fatal("runtime.SetFinalizer: finalizer already set")
	}
	s.add(watchFinalizer, &w.watch)
	s.lock.unlock()
}

// inHeap tells a heap object from a global, which never dies. It complains of anything else.
func inHeap(addr uintptr, complaint string, complain func(string)) bool {
	if start, end := table.StaticData(); start <= addr && addr < end {
		return false
	}
	if objectBase(addr) == 0 {
		complain(complaint)
	}
	return true
}

// A Cleanup is a pending call that [AddCleanup] arranged.
type Cleanup struct {
	id   uint64
	addr uintptr
}

// AddCleanup arranges for cleanup(arg) to be called, on another goroutine, some time after the object that
// ptr points into has become unreachable. So neither cleanup nor arg may refer to that object.
func AddCleanup[T, S any](ptr *T, cleanup func(S), arg S) Cleanup {
	ptr, cleanup = abi.Escape(ptr), abi.Escape(cleanup)
	var argPointer unsafe.Pointer
	if kind := abi.TypeFor[S]().Kind(); kind == abi.Pointer || kind == abi.UnsafePointer {
		argPointer = *(*unsafe.Pointer)(unsafe.Pointer(&arg))
	}
	box := new(S)
	*box = arg
	w := &watcher{call: callCleanup[S], fn: *(*unsafe.Pointer)(unsafe.Pointer(&cleanup)), arg: unsafe.Pointer(box)}
	return addCleanup(unsafe.Pointer(ptr), argPointer, w)
}

func callCleanup[S any](w *watcher) { (*(*func(S))(unsafe.Pointer(&w.fn)))(*(*S)(w.arg)) }

//go:noinline
func addCleanup(ptr, argPointer unsafe.Pointer, w *watcher) Cleanup {
	if ptr == nil {
		panic("runtime.AddCleanup: ptr is nil")
	}
	if ptr == argPointer {
		panic("runtime.AddCleanup: ptr is equal to arg, cleanup will never run")
	}
	if !inHeap(uintptr(ptr), "runtime.AddCleanup: ptr not in allocated block", panicText) {
		return Cleanup{}
	}
	object := objectBase(uintptr(ptr))
	if objectBase(uintptr(argPointer)) == object {
		panic("runtime.AddCleanup: ptr is within arg, cleanup will never run")
	}
	if objectBase(uintptr(w.fn)) != 0 {
		mheap.EachPointer(uintptr(w.fn), func(captured uintptr) {
			if objectBase(captured) == object {
				panic("runtime.AddCleanup: cleanup function closes over ptr, cleanup will never run")
			}
		})
	}

	s := lockShard(uintptr(ptr))
	s.lastID++
	w.addr, w.id = uintptr(ptr), s.lastID
	s.add(watchCleanup, &w.watch)
	s.lock.unlock()
	KeepAlive(ptr)
	return Cleanup{w.id, uintptr(ptr)}
}

func panicText(text string) { panic(text) }

// Stop cancels the call, unless the object has been found unreachable already.
func (c Cleanup) Stop() {
	if c.id != 0 {
		removeWatch(watchCleanup, c.addr, c.id)
	}
}
