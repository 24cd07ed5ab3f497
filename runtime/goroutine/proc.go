//go:build mote

// Goroutines: their birth, their death and their reuse.
//
// A g is never freed. It lives outside the heap, and when its goroutine ends it waits on a free list with its stack.
// The collector finds it in allgs, and knows which of its fields point into the heap (see scanG).

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/sched/runq"
)

// getg returns the current g: a goroutine, or the g0 or gsignal that stands for a thread's own stack.
func getg() *g

// A gStatus has the values that debuggers know.
type gStatus uint32

const (
	_Gidle     gStatus = 0
	_Grunnable gStatus = 1
	_Grunning  gStatus = 2
	_Gsyscall  gStatus = 3
	_Gwaiting  gStatus = 4
	_Gdead     gStatus = 6
)

//go:nosplit
func (gp *g) status() gStatus { return gp.atomicstatus.value }

// casgstatus changes a goroutine's status. Whoever does so owns the goroutine, and the collector looks
// only at those that cannot run, so comparing and setting need not be one atomic step.
//
//go:nosplit
func casgstatus(gp *g, from, to gStatus) {
	if gp.atomicstatus.value != from {
		throw("goroutine has an unexpected status")
	}
	if tracing {
		traceStatus(gp, to)
	}
	gp.atomicstatus.value = to
}

var (
	allglock mutex
	allgs    []*g
	allglen  uintptr // published after the element, so readers need no lock
	lastGoid atomic.Uint64
)

// allgadd appends gp to allgs. It makes the room itself, as append would take that from the heap.
func allgadd(gp *g) {
	allglock.lock()
	list := allgs
	for len(list) >= cap(list) {
		list = copyAllgs(max(8, 2*len(list)))
	}
	allgs, gp.listed = append(list, gp), true
	allglen++
	allglock.unlock()
}

func copyAllgs(room int) []*g {
	array := persistentalloc(uintptr(room) * ptrSize)
	memmove(array, unsafe.Pointer(unsafe.SliceData(allgs)), allglen*ptrSize)
	return *(*[]*g)(unsafe.Pointer(&slice{array, len(allgs), room}))
}

// unlistDeadGs takes the dead out of allgs once they are most of it, so that a burst of goroutines
// does not slow every later collection. The world is stopped.
//
//go:noinline
func unlistDeadGs() {
	const few = 1024 // or the gs in daily use would keep coming back under allglock
	if int(allglen) < 2*goroutineCount()+few || profilingGoroutines.Load() {
		return
	}
	alive := allgs[:0]
	for _, gp := range allgs {
		if gp.listed = gp.status() != _Gdead; gp.listed {
			alive = append(alive, gp)
		}
	}
	allgs, allglen = alive, uintptr(len(alive))
}

// profilingGoroutines is set while a profile walks allgs.
var profilingGoroutines flag

func gAt(i uintptr) *g { return *(**g)(add(unsafe.Pointer(unsafe.SliceData(allgs)), i*ptrSize)) }

// eachGoroutine visits the goroutines that are not dead.
func eachGoroutine(visit func(*g)) {
	for i := range atomic.Loaduintptr(&allglen) {
		if gp := gAt(i); gp.status() != _Gdead {
			visit(gp)
		}
	}
}

// newproc is the go statement.
func newproc(fn *funcval) {
	parent, pc := getg(), sys.GetCallerPC()
	systemstack(func() {
		if fn == nil {
			fatal("go of nil func value")
		}
		needThreads()
		gp := spawn(fn, parent, pc)
		if gp.bubble != nil {
			gp.bubble.running.Add(1)
		}
		makeRunnable(gp)
	})
	collectForStack(0)
}

// spawn is newproc1 for any goroutine but the main one, which alone has no creator and never returns.
//
//go:noinline
func spawn(fn *funcval, callergp *g, callerpc uintptr) *g {
	return newproc1(fn, callergp, callerpc)
}

// newproc1 makes a runnable goroutine that will call fn. It runs on the system stack.
func newproc1(fn *funcval, callergp *g, callerpc uintptr) *g {
	pp := getg().m.p
	// One that will wait behind many gets its stack only when it runs, and so can have that of one which has
	// ended by then. A long loop of go statements then takes little memory.
	stackSize := uintptr(stackMin)
	if hasGoroutines && pp.runq.Len() >= longQueue {
		stackSize = 0
	} else if hasHeap && callergp == &g0 {
		stackSize = mainStack
	}
	newg := gfget(pp, stackSize)
	if newg == nil {
		newg = malg(stackSize)
		casgstatus(newg, _Gidle, _Gdead) // so that no one who finds it in allgs looks at its stack
	}
	if !newg.listed {
		allgadd(newg)
	}
	if newg.stack.lo != 0 {
		newg.prepareStack(fn)
	} else {
		newg.postponeStack(fn)
	}

	newg.parentGoid, newg.gopc, newg.startpc = callergp.goid, callerpc, fn.fn
	newg.labels, newg.fipsBypass, newg.bubble = callergp.labels, callergp.fipsBypass, callergp.bubble
	if newg.bubble != nil {
		newg.bubble.members.Add(1)
	}
	newg.goid = pp.nextGoid()
	pp.started++
	if lowPause {
		newg.scanned = cycle.epoch // its creator has been scanned, and it starts with nothing more
	}
	casgstatus(newg, _Gdead, _Grunnable)
	return newg
}

// longQueue is more goroutines than most programs ever have waiting for one P.
const longQueue = 32

// malg allocates a g, and its stack unless the size is 0.
func malg(stackSize uintptr) *g {
	gp := persistentNew[g]()
	if gp.sudog.g = gp; stackSize != 0 {
		gp.stack = stackalloc(stackSize)
	}
	return gp
}

// firstFrameWords lie above a goroutine's first return address, as goexit's frame.
const firstFrameWords = 4

// prepareStack makes it seem that goexit has called fn.
func (gp *g) prepareStack(fn *funcval) {
	gp.stackguard0 = gp.stack.guard()
	gp.sched = gobuf{sp: gp.stack.hi - firstFrameWords*ptrSize, pc: abi.FuncPCABI0(goexit) + 1, g: gp}
	gostartcallfn(&gp.sched, fn)
}

// unusedStack is what prepareStack would write. All goroutines that wait for a stack share it, so that they can be unwound like any other.
var unusedStack [1 + firstFrameWords]uintptr

//go:noinline
func (gp *g) postponeStack(fn *funcval) {
	if unusedStack[0] == 0 {
		unusedStack[0] = abi.FuncPCABI0(goexit) + 1
	}
	gp.stack.hi, gp.chores.stack = addressOf(&unusedStack)+unsafe.Sizeof(unusedStack), true
	gp.sched = gobuf{sp: addressOf(&unusedStack), pc: fn.fn, g: gp, ctxt: unsafe.Pointer(fn)}
}

// takeFirstStack prefers that of the goroutine that has just ended, which is still in the cache.
func (gp *g) takeFirstStack(pp *p) {
	if dead := pp.gFree.head; dead != nil && dead.stack.lo != 0 {
		gp.stack, dead.stack = dead.stack, stack{}
	} else {
		gp.stack = stackalloc(stackMin)
	}
	gp.chores.stack = false
	gp.prepareStack((*funcval)(gp.sched.ctxt))
}

func gostartcallfn(buf *gobuf, fn *funcval) { gostartcall(buf, fn.fn, unsafe.Pointer(fn)) }

// gostartcall changes buf as a CALL of code would: the old pc becomes the return address.
func gostartcall(buf *gobuf, code uintptr, closure unsafe.Pointer) {
	buf.sp -= ptrSize
	*wordAt(buf.sp) = buf.pc
	buf.pc, buf.ctxt = code, closure
}

// nextGoid takes ids in batches, to keep processors off the shared counter.
func (pp *p) nextGoid() uint64 {
	const batch = 16
	if pp.lastGoid%batch == 0 {
		pp.lastGoid = lastGoid.Add(batch) - batch
	}
	pp.lastGoid++
	return pp.lastGoid
}

// goexit is where a goroutine's function returns to.
func goexit()

// goexit1 ends the calling goroutine.
func goexit1() { mcall(goexit0) }

//go:noinline
func goexit0(gp *g) {
	if gp.bubble != nil {
		gp.bubble.leave(gp)
	}
	locked := gp.lockedm != nil
	destroy(gp)
	if locked && threads.started {
		exitThread() // the goroutine may have left the thread in a state that others must not meet
	}
	schedule()
}

// destroy turns the current goroutine into a free g. It runs on the system stack.
func destroy(gp *g) {
	mp := gp.m
	casgstatus(gp, _Grunning, _Gdead)
	gp._panic, gp._defer, gp.labels, gp.bubble, gp.lockedm, mp.lockedg = nil, nil, nil, nil, nil, nil
	gp.system, gp.paniconfault, gp.faulted, gp.fipsIndicator = false, false, false, 0
	dropg(gp)
	mp.p.ended++
	gfput(mp.p, gp)
}

// A gList is a stack of gs, linked by schedlink.
type gList struct {
	head *g
	size int
}

func (l *gList) push(gp *g) {
	gp.schedlink, l.head = l.head, gp
	l.size++
}

func (l *gList) pop() *g {
	gp := l.head
	if gp != nil {
		l.head = gp.schedlink
		l.size--
	}
	return gp
}

// freeGs evens out the processors' free lists, as goroutines may start on one and end on another.
var freeGs struct {
	lock mutex
	list gList // without stacks
}

const freeGBatch = 64

//go:noinline
func moveFreeGs(to, from *gList) {
	freeGs.lock.lock()
	for range min(freeGBatch, from.size) {
		gp := from.pop()
		gp.dropStack()
		to.push(gp)
	}
	freeGs.lock.unlock()
}

// gfput keeps a dead g for reuse.
func gfput(pp *p, gp *g) {
	if gp.stack.size() > maxIdleStack {
		gp.dropStack()
	}
	pp.gFree.push(gp)
	if pp.gFree.size > runq.Size+freeGBatch {
		moveFreeGs(&freeGs.list, &pp.gFree)
	}
}

func (gp *g) dropStack() {
	if gp.stack.lo != 0 {
		stackfree(gp.stack)
		gp.stack = stack{}
	}
}

// gfget returns a dead g, or nil. If it has no stack, it gets one unless the size is 0.
func gfget(pp *p, stackSize uintptr) *g {
	if pp.gFree.size == 0 && freeGs.list.size != 0 {
		moveFreeGs(&pp.gFree, &freeGs.list)
	}
	gp := pp.gFree.pop()
	if gp != nil && gp.stack.lo == 0 && stackSize != 0 {
		gp.stack = stackalloc(stackSize)
	}
	return gp
}

// dropIdleStacks frees those of the dead gs that Ps keep: all, or those of the Ps on which no goroutine has
// ended since the last time. The world is stopped.
func dropIdleStacks(all bool) {
	for _, pp := range allPs() {
		if pp.ended != pp.endedAtDrop && (all || pp.ended == pp.endedAtSweep) {
			for gp := pp.gFree.head; gp != nil; gp = gp.schedlink {
				gp.dropStack()
			}
			pp.endedAtDrop = pp.ended
		}
		pp.endedAtSweep = pp.ended
	}
}

// NumGoroutine returns the number of goroutines that exist.
func NumGoroutine() int {
	return max(goroutineCount()-int(systemGoroutines.Load()), 1) // other processors count on while we add
}

// goroutineCount includes the runtime's own.
func goroutineCount() (n int) {
	for _, pp := range allPs() {
		n += int(pp.started - pp.ended)
	}
	return n
}

// systemGoroutines counts those with g.system set.
var systemGoroutines atomic.Int32
