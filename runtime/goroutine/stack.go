//go:build mote

// Stacks grow and shrink by copying.
//
// That is safe because only the stack itself, and a few fields of its g, may point into it: whatever
// else could is moved to the heap by the compiler. The stack maps say which words to adjust.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

type stack struct{ lo, hi uintptr }

const (
	stackMin = 2 << 10

	// Below the guard there is room for a chain of nosplit functions, one small frame, and the extra call in asm/morestack_amd64.s.
	stackGuard = abi.StackNosplitBase + abi.StackSmall + ptrSize

	// A dead goroutine keeps a stack up to this size, so that the next one need not grow it again.
	maxIdleStack = maxListed
)

var maxStackSize uintptr = 1_000_000_000

func (s stack) size() uintptr           { return s.hi - s.lo }
func (s stack) guard() uintptr          { return s.lo + stackGuard }
func (s stack) contains(p uintptr) bool { return p-s.lo < s.hi-s.lo }

func morestack()
func morestack_noctxt()

// newstack is called by morestack on the system stack, and resumes the goroutine.
//
//go:noinline
func newstack() {
	gp := getg().m.curg
	if atomic.Loaduintptr(&gp.stackguard0) == stackPreempt {
		preempted(gp) // if the stack is short too, the check fails again
	}
	if gp.recheckStack {
		// The check may have failed on a request to preempt, which a signal then answered on the way here.
		gp.recheckStack = false
		gogo(&gp.sched)
	}
	if gp.syscallsp != 0 {
		throw("stack split during a system call")
	}
	size := 2 * gp.stack.size()
	if size > maxStackSize {
		print("runtime: goroutine stack exceeds ", maxStackSize, "-byte limit\n")
		throw("stack overflow")
	}
	collectForStack(size)
	copystack(gp, size)
	gogo(&gp.sched)
}

// shrinkstack cuts a stack that is under a quarter full down to under half full. The world is stopped.
func shrinkstack(gp *g) {
	if gp.syscallsp != 0 || gp.interrupted || gp.stack.lo == 0 { // it holds addresses that no map describes, or has no stack yet
		return
	}
	size := gp.stack.size()
	for used := gp.stack.hi - gp.sched.sp + stackGuard; size > stackMin && used < size/4; {
		size /= 2
	}
	if size != gp.stack.size() || checking { // the checking mode moves every stack, to expose stale pointers
		copystack(gp, size)
	}
}

// A stackMove adjusts the words that point into an old stack.
type stackMove struct {
	old   stack
	delta uintptr
}

func (move *stackMove) word(addr unsafe.Pointer) {
	if p := (*uintptr)(addr); move.old.contains(*p) {
		*p += move.delta
	}
}

func (move *stackMove) words(addr uintptr, mask uint64) {
	for ; mask != 0; mask &= mask - 1 {
		move.word(add(nil, addr+uintptr(sys.TrailingZeros64(mask))*ptrSize))
	}
}

// copystack moves a suspended goroutine to a new stack.
func copystack(gp *g, size uintptr) {
	if tracing {
		traceMoveStack(gp, size)
	}
	old, used := gp.stack, gp.stack.hi-gp.sched.sp
	gp.stack = stackalloc(size)
	gp.stackguard0 = gp.stack.guard()
	memmove(add(nil, gp.stack.hi-used), add(nil, gp.sched.sp), used)

	move := stackMove{old, gp.stack.hi - old.hi}
	gp.sched.sp += move.delta
	move.word(unsafe.Pointer(&gp.sched.bp))
	move.word(unsafe.Pointer(&gp.sched.ctxt))
	move.word(unsafe.Pointer(&gp._panic))
	for s := &gp.sudog; s != nil; s = s.more {
		move.word(unsafe.Pointer(&s.elem))
	}
	move.word(unsafe.Pointer(&gp._defer))
	for d := gp._defer; d != nil; d = d.link { // no map covers these records
		move.word(unsafe.Pointer(&d.sp))
		move.word(unsafe.Pointer(&d.fn))
		move.word(unsafe.Pointer(&d.link))
	}

	var f frame
	for f.start(gp.sched.pc, gp.sched.sp); f.valid(); f.next() {
		if f.hasLocals() {
			move.word(add(nil, f.varp())) // the caller's frame pointer
		}
		f.eachLiveSpan(move.words)
		f.eachObject(func(object stackObject) { eachSpan(object.addr, object.pointers, move.words) })
	}
	f.mustHaveEnded()
	stackfree(old)
}

//go:linkname setMaxStack runtime/debug.setMaxStack
func setMaxStack(limit int) (old int) {
	const ceiling = 2_000_000_000
	old, maxStackSize = int(maxStackSize), uintptr(min(limit, ceiling))
	return old
}
