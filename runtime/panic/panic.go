//go:build mote

// Panic, recover and Goexit.
//
// A panic runs deferred calls on top of the stack, without unwinding it. Each is taken off its frame before it
// is called, so a second panic that passes the same frames finds only what is still pending.
// Only a recovery discards frames, by jumping to the recovering function's call of deferreturn.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

// A _panic lives in the frame of gopanic or Goexit.
type _panic struct {
	arg    any
	link   *_panic     // the one in progress when this began
	depth  uintptr     // of the fp of the frame that holds it; see deferCursor
	cursor deferCursor // the frame whose deferred call is running

	recovered  bool
	repanicked bool // the next panic has the same value
	goexit     bool
}

// panicsInProgress counts goroutines that run deferred calls for a panic, which main does not exit under.
var panicsInProgress atomic.Int32

//go:nosplit
func (p *_panic) begin(pc, sp uintptr) {
	gp := getg()
	p.depth = gp.stack.hi - sp
	p.cursor = deferCursor{pc: pc, depth: p.depth}
	p.link, gp._panic = gp._panic, (*_panic)(noescape(unsafe.Pointer(p)))
}

// gopanic is the panic built-in.
//
//go:noinline
func gopanic(value any) {
	gp := getg()
	if gp != gp.m.curg || gp.m.locks != 0 {
		print("panic: ")
		printpanicval(describePanic(value))
		print("\n")
		throw("panic inside the runtime")
	}
	if value == nil {
		if godebug("panicnil") == "1" {
			godebug_count("panicnil")
		} else {
			value = &nilPanic
		}
	}
	p := _panic{arg: value}
	p.begin(sys.GetCallerPC(), sys.GetCallerSP())
	panicsInProgress.Add(1)
	for hasDefers {
		fn, ok := p.cursor.next(true)
		if !ok {
			break
		}
		if fn(); p.recovered {
			mcall(recovery)
		}
	}
	fatalpanic(&p)
}

var nilPanic PanicNilError

// recovery resumes the frame whose deferred call recovered.
//
//go:noinline
func recovery(gp *g) {
	at := gp._panic.cursor
	var scratch callSite
	site := siteAt(at.pc, &scratch, true)
	at.pc, gp.resumeOpenDefers = site.deferReturn, site.deferBits != 0

	// The panics in the frames to be discarded are over. But one of those frames may be Goexit's, if it called
	// the function that panicked. A Goexit cannot be recovered from, so it goes on as if that call had returned.
	for p := gp._panic; p != nil && p.depth >= at.depth; p = gp._panic {
		if p.goexit {
			at, gp.resumeOpenDefers = p.ownFrame(gp), false
			break
		}
		gp._panic = p.link
		panicsInProgress.Add(-1)
	}
	gp.faulted = gp.faulted && gp._panic != nil
	gp.sched.pc, gp.sched.sp = at.pc, gp.stack.hi-at.depth
	gp.sched.bp = gp.stack.hi - at.fpDepth - 2*ptrSize // the frame's varp
	gogo(&gp.sched)
}

// ownFrame finds the frame that holds p, where it waits for a deferred call to return.
func (p *_panic) ownFrame(gp *g) deferCursor {
	var f frame
	for f.startAtTop(gp); f.valid() && gp.stack.hi-f.fp != p.depth; {
		f.next()
	}
	f.mustHaveEnded()
	return f.cursor(gp)
}

// gorecover is the recover built-in. It only marks the panic, which ends when the deferred call returns.
//
//go:noinline
func gorecover() any {
	gp := getg()
	p := gp._panic
	if p == nil || p.goexit || p.recovered {
		return nil
	}
	pc, sp := sys.GetCallerPC(), sys.GetCallerSP()
	systemstack(func() { p.recovered = p.calledDirectly(gp, pc, sp) })
	if !p.recovered {
		return nil
	}
	// A run-time error lies in the frame that raised it, so that raising one needs no heap.
	if value := efaceOf(&p.arg); gp.stack.contains(uintptr(value.data)) {
		t := value._type
		if t.Kind() == abi.Pointer {
			t = t.Elem()
		}
		boxed := newobject(t)
		memmove(boxed, value.data, t.Size_)
		value.data = boxed
	}
	return p.arg
}

// calledDirectly reports whether the function at pc is one that p itself called, wrappers aside.
func (p *_panic) calledDirectly(gp *g, pc, sp uintptr) bool {
	calls := 0
	var f frame
	for f.start(pc, sp); f.valid() && calls <= 1; f.next() {
		if f.site.kind == table.Gopanic {
			return calls == 1 && gp.stack.hi-f.fp == p.depth
		}
		f.eachCall(func(_ uintptr, kind table.Kind) bool {
			if !kind.IsWrapper() {
				calls++
			}
			return true
		})
	}
	return false
}

// Goexit runs the goroutine's deferred calls and ends it. That is no panic, so recover returns nil in them.
// If the main goroutine ends this way, the program goes on with the others.
//
//go:noinline
func Goexit() {
	p := _panic{goexit: true}
	p.begin(sys.GetCallerPC(), sys.GetCallerSP())
	for fn, ok := p.cursor.next(true); ok; fn, ok = p.cursor.next(true) {
		fn()
	}
	for older := p.link; older != nil; older = older.link { // Goexit in a deferred call ends the panics under it
		if !older.goexit {
			panicsInProgress.Add(-1)
		}
	}
	goexit1()
}

// awaitPanics gives a goroutine that is panicking the chance to say so, before main's return ends the process.
//
//go:noinline
func awaitPanics() {
	const patience = 1000
	for i := 0; i < patience && panicsInProgress.Load() != 0; i++ {
		Gosched()
	}
	for crash.started.Load() {
		linux.Pause()
	}
}
