//go:build mote

// What all profiles share: taking a call stack, adding up samples by stack, and naming frames for
// package runtime/pprof, which does the encoding.
//
// Taking a sample never uses the heap, so it neither disturbs what is measured nor starts a collection.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

const profileDepth = 128

// A callStack holds the innermost calls of a stack, in the form that Callers gives.
type callStack struct {
	depth int
	room  [profileDepth]uintptr
}

// pcs lets s stay on the stack, so the caller must copy what it keeps.
func (s *callStack) pcs() []uintptr {
	return sliceAt[uintptr](noescape(unsafe.Pointer(&s.room)), s.depth)
}

// addFrame adds the calls in a frame, and reports whether there is room for more.
func (s *callStack) addFrame(f *frame) bool {
	return s.depth < profileDepth && f.eachCall(func(pc uintptr, kind table.Kind) bool {
		if s.depth == 0 || !kind.IsWrapper() {
			s.room[s.depth] = pc + 1
			s.depth++
		}
		return s.depth < profileDepth
	})
}

// addFrames adds f and its callers. It reads nothing outside the given stack, whatever state that is in.
func (s *callStack) addFrames(f *frame, within stack) {
	for f.valid() && s.addFrame(f) && within.lo <= f.sp && f.fp <= within.hi {
		f.next()
	}
}

// addGoroutine adds the calls of a goroutine that is not running, or is on the system stack.
func (s *callStack) addGoroutine(gp *g) {
	var f frame
	if f.startAtTop(gp); gp.stack.contains(f.sp) { // else its stack is being moved
		s.addFrames(&f, gp.stack)
	}
}

// fromEntry returns the calls from the one by which the program entered the runtime. The path taken inside
// would only split records that belong together. A wrapper, such as a shared stack-check trailer, is no entry.
func (s *callStack) fromEntry() []uintptr {
	pcs := s.pcs()
	for len(pcs) > 1 && sourceOf(pcs[0]).Hidden() && (sourceOf(pcs[1]).Hidden() || sourceOf(pcs[0]).Kind().IsWrapper()) {
		pcs = pcs[1:]
	}
	return pcs
}

// withCallers hands fn the current goroutine's calls, on the system stack. They start skip calls beyond the entry.
func withCallers(skip int, fn func(pcs []uintptr)) {
	systemstack(func() {
		var s callStack
		if gp := getg().m.curg; gp != nil {
			s.addGoroutine(gp)
		}
		pcs := s.fromEntry()
		fn(pcs[min(skip, len(pcs)):])
	})
}

// sourceOf describes an address that Callers gave.
func sourceOf(pc uintptr) table.Site {
	if site := knownSite(pc); site != nil && site.fn.Entry() != pc {
		return site.sourceAt(pc - 1)
	}
	return table.Find(pc - 1).SiteAt(pc - 1)
}

// A stackTable has a tally for each call stack and size. Its entries are permanent, and outside the heap.
type stackTable[Tally any] struct {
	lock    mutex
	buckets *[stackBuckets]*stackEntry[Tally]
	newest  *stackEntry[Tally]
	count   int
}

type stackEntry[Tally any] struct {
	next, older *stackEntry[Tally] // in the bucket, and in the table
	pcs         []uintptr
	size        uintptr
	tally       Tally
}

const stackBuckets = 1 << 13

// profileBytes is the size of all stack tables.
var profileBytes atomic.Uint64

func profileAlloc(size uintptr) unsafe.Pointer {
	profileBytes.Add(int64(size))
	return persistentalloc(size)
}

// tally finds or makes an entry. The lock is held.
func (t *stackTable[Tally]) tally(pcs []uintptr, size uintptr) *Tally {
	if t.buckets == nil {
		t.buckets = (*[stackBuckets]*stackEntry[Tally])(profileAlloc(unsafe.Sizeof(*t.buckets)))
	}
	data, length := unsafe.Pointer(unsafe.SliceData(pcs)), uintptr(len(pcs))*ptrSize
	bucket := &t.buckets[memhash(noescape(data), size, length)%stackBuckets]
	for e := *bucket; e != nil; e = e.next {
		if e.size == size && len(e.pcs) == len(pcs) && memequal(unsafe.Pointer(unsafe.SliceData(e.pcs)), noescape(data), length) {
			return &e.tally
		}
	}
	e := (*stackEntry[Tally])(profileAlloc(unsafe.Sizeof(stackEntry[Tally]{})))
	e.next, e.older, e.size, e.pcs = *bucket, t.newest, size, sliceAt[uintptr](profileAlloc(length), len(pcs))
	copy(e.pcs, pcs)
	*bucket, t.newest = e, e
	t.count++
	return &e.tally
}

// A StackRecord describes one call stack.
type StackRecord struct {
	Stack0 [32]uintptr // ends at the first zero
}

// Stack returns the part of r.Stack0 that is in use.
func (r *StackRecord) Stack() []uintptr { return untilZero(r.Stack0[:]) }

func untilZero(pcs []uintptr) []uintptr {
	n := 0
	for n < len(pcs) && pcs[n] != 0 {
		n++
	}
	return pcs[:n]
}

func shortStack(pcs []uintptr) (short [32]uintptr) {
	copy(short[:], pcs)
	return short
}

//go:linkname pprof_makeProfStack
func pprof_makeProfStack() []uintptr { return make([]uintptr, profileDepth) }

//go:linkname pprof_frameStartLine runtime/pprof.runtime_FrameStartLine
func pprof_frameStartLine(f *Frame) int {
	if !table.Find(f.PC).Valid() {
		return 0
	}
	return sourceOf(f.PC + 1).StartLine()
}

//go:linkname pprof_frameSymbolName runtime/pprof.runtime_FrameSymbolName
func pprof_frameSymbolName(f *Frame) string { return f.Function }

// A stack that was cut short may end amid inlined calls. Package pprof needs the rest of that frame.
//
//go:linkname pprof_completeLastFrame runtime/pprof.runtime_expandFinalInlineFrame
func pprof_completeLastFrame(pcs []uintptr) []uintptr {
	if len(pcs) == 0 || !table.Find(pcs[len(pcs)-1]-1).Valid() {
		return pcs
	}
	pcs = pcs[:len(pcs):len(pcs)]
	for source := sourceOf(pcs[len(pcs)-1]); source.Inlined(); {
		if source = source.Parent(); !source.Kind().IsWrapper() {
			pcs = append(pcs, source.PC()+1)
		}
	}
	return pcs
}

//go:linkname pprof_setLabels runtime/pprof.runtime_setProfLabel
//go:noinline
func pprof_setLabels(labels unsafe.Pointer) { getg().labels = labels }

//go:linkname pprof_getLabels runtime/pprof.runtime_getProfLabel
func pprof_getLabels() unsafe.Pointer { return getg().labels }
