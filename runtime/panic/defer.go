//go:build mote

// Deferred calls.
//
// The compiler has three ways to defer. In a function with a few defers outside loops it keeps the closures
// in the frame, with a byte that says which are pending, and calls them itself ("open-coded"). Otherwise
// each defer puts a record on the goroutine's list, from the frame or, in a loop, from the heap.
// One frame never mixes open-coded defers and records.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

// The compiler lays this out, and fills in only fn.
type _defer struct {
	heap      bool
	rangefunc bool    // stands for the records in *head
	sp        uintptr // of the frame that deferred
	pc        uintptr
	fn        func()
	link      *_defer
	head      *atomic.Pointer[_defer]
}

//go:nosplit
func (gp *g) pushDefer(d *_defer, sp, pc uintptr) {
	d.sp, d.pc, d.link = sp, pc, gp._defer
	gp._defer = d
}

//go:nosplit
func deferprocStack(d *_defer) {
	d.heap, d.rangefunc, d.head = false, false, nil
	getg().pushDefer((*_defer)(noescape(unsafe.Pointer(d))), sys.GetCallerSP(), sys.GetCallerPC())
}

func deferproc(fn func()) {
	d := &_defer{heap: true, fn: fn}
	getg().pushDefer(d, sys.GetCallerSP(), sys.GetCallerPC())
}

// The body of a range-over-func loop is a closure, yet its defers belong to the enclosing function. That
// function calls deferrangefunc for a list, and the body adds to it with deferprocat, from any goroutine.
func deferrangefunc() any {
	d := &_defer{heap: true, rangefunc: true, head: new(atomic.Pointer[_defer])}
	getg().pushDefer(d, sys.GetCallerSP(), sys.GetCallerPC())
	return d.head
}

// closedDefers marks a list whose function has begun to return.
var closedDefers _defer

func deferprocat(fn func(), list any) {
	head, d := list.(*atomic.Pointer[_defer]), &_defer{heap: true, fn: fn}
	for {
		if d.link = head.Load(); d.link == &closedDefers {
			fatal("defer after range func returned")
		}
		if head.CompareAndSwap(d.link, d) {
			return
		}
	}
}

// popDefer takes the next record of the frame at sp. The function may be nil, and panic when called.
// It must not move the stack, or sp would go stale.
//
//go:nosplit
func (gp *g) popDefer(sp uintptr) (fn func(), ok bool) {
	for d := gp._defer; d != nil && d.sp == sp; d = gp._defer {
		gp._defer = d.link
		if !d.rangefunc && lowPause {
			fn, d.fn, d.link = d.fn, nil, nil // d may yet be marked, when the stack that these point into has gone
			return fn, true
		} else if !d.rangefunc {
			return d.fn, true
		}
		// Close the loop body's list, and put its records in the place of d.
		first := (*_defer)(sync_atomic_SwapPointer((*unsafe.Pointer)(unsafe.Pointer(d.head)), unsafe.Pointer(&closedDefers)))
		for record := first; record != nil; record = record.link {
			record.sp, record.pc = d.sp, d.pc
			if record.link == nil {
				record.link, gp._defer = d.link, first
				break
			}
		}
		if lowPause {
			d.link = nil
		}
	}
	return nil, false
}

// popOpenDefer takes the last pending open-coded defer of a frame.
func (f *frame) popOpenDefer() (fn func(), ok bool) {
	if f.site.deferBits == 0 {
		return nil, false
	}
	pending := linux.At[uint8](f.varp() - f.site.deferBits)
	if *pending == 0 {
		return nil, false
	}
	i := uintptr(sys.Len8(*pending) - 1)
	*pending &^= 1 << i
	return *linux.At[func()](f.varp() - f.site.deferSlots + i*ptrSize), true
}

// deferreturn runs its caller's pending defers. A function with records calls it when it returns, and
// any function resumes at a call of it after a recovery.
//
//go:noinline
func deferreturn() {
	gp := getg()
	if gp.resumeOpenDefers {
		gp.resumeOpenDefers = false
		cursor := deferCursor{pc: sys.GetCallerPC(), depth: gp.stack.hi - sys.GetCallerSP()}
		for fn, ok := cursor.next(false); ok; fn, ok = cursor.next(false) {
			fn()
		}
	}
	for {
		fn, ok := gp.popDefer(sys.GetCallerSP())
		if !ok {
			return
		}
		fn()
	}
}

// A deferCursor walks up the stack for pending defers. Deferred calls may move the stack, so it
// names a frame by its depth: the distance from the top.
type deferCursor struct {
	pc      uintptr
	depth   uintptr // of the frame's sp
	fpDepth uintptr
}

func (f *frame) cursor(gp *g) deferCursor {
	return deferCursor{f.pc, gp.stack.hi - f.sp, gp.stack.hi - f.fp}
}

// next takes a pending defer from the cursor's frame or, if outward is set, the first frame that has one.
//
//go:noinline
func (c *deferCursor) next(outward bool) (fn func(), ok bool) {
	gp := getg()
	systemstack(func() {
		var f frame
		for f.start(c.pc, gp.stack.hi-c.depth); f.valid(); f.next() {
			if fn, ok = f.popOpenDefer(); !ok {
				fn, ok = gp.popDefer(f.sp)
			}
			if ok || !outward {
				*c = f.cursor(gp)
				return
			}
		}
		f.mustHaveEnded()
	})
	return fn, ok
}
