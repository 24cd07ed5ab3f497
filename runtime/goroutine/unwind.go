//go:build mote

// The unwinder, which serves stack growth, collection, panics and tracebacks.
//
// A frame, from high addresses to low:
//
//	arguments and results   <- fp, also called argp
//	return address
//	caller's BP             <- varp    (this and what follows only if the frame has a size)
//	locals
//	outgoing arguments      <- sp
//
// A stack must not move while it is unwound, so a goroutine looks at its own from the system stack.

package runtime

import "github.com/mote/mote/runtime/goroutine/table"

type frame struct {
	pc, sp, fp uintptr
	site       *callSite  // nil past the last frame
	callee     table.Kind // of the frame before this one
	lost       bool       // the walk ended at an address that is in no function
	scratch    callSite

	withWrappers bool // see eachVisibleCall
}

// A pointerMap is a bitmap with its first 64 bits at hand, as few have more.
type pointerMap struct {
	table.Bitmap
	first uint64
}

func mapOf(bitmap table.Bitmap) pointerMap { return pointerMap{bitmap, maskAt(bitmap, 0)} }

//go:noinline
func maskAt(bitmap table.Bitmap, word uintptr) (mask uint64) {
	for i := uintptr(0); i < 8 && word+8*i < bitmap.Words; i++ {
		mask |= uint64(bitmap.Byte(word/8+i)) << (8 * i)
	}
	return mask
}

// eachSpan visits the pointers that a map describes at base, up to 64 words at a time.
func eachSpan(base uintptr, pointers pointerMap, visit func(addr uintptr, mask uint64)) {
	visit(base, pointers.first)
	for word := uintptr(64); word < pointers.Words; word += 64 {
		visit(base+word*ptrSize, maskAt(pointers.Bitmap, word))
	}
}

func (f *frame) start(pc, sp uintptr) {
	f.site, f.callee, f.lost = nil, table.Normal, false
	f.enter(pc, sp)
}

// startAtTop begins at the innermost frame of a goroutine that is not running, or is on the system stack.
func (f *frame) startAtTop(gp *g) {
	if sp := gp.syscallsp; sp != 0 {
		f.start(gp.syscallpc, sp)
	} else {
		f.start(gp.sched.pc, gp.sched.sp)
	}
}

func (f *frame) enter(pc, sp uintptr) {
	if f.site == nil || f.site.pc != pc { // recursion repeats a site
		f.site = siteAt(pc, &f.scratch, f.callee != table.AsyncPreempt)
	}
	f.pc, f.sp, f.lost = pc, sp, f.site == nil
	if !f.lost {
		f.fp = sp + f.site.frameSize + ptrSize
	}
}

func (f *frame) valid() bool { return f.site != nil }

func (f *frame) next() {
	if f.site.last {
		f.site = nil
		return
	}
	f.callee = f.site.kind
	f.enter(*wordAt(f.fp - ptrSize), f.fp)
}

// mustHaveEnded is for walks that cannot do with part of a stack.
func (f *frame) mustHaveEnded() {
	if f.lost {
		print("runtime: unknown pc ", hex(f.pc), "\n")
		throw("cannot unwind the stack")
	}
}

// interrupted reports whether pc is an instruction that a signal stopped at, and not a return address.
func (f *frame) interrupted() bool {
	return f.callee == table.Sigpanic || f.callee == table.AsyncPreempt
}

func (f *frame) hasLocals() bool { return f.site.frameSize != 0 }
func (f *frame) varp() uintptr   { return f.fp - 2*ptrSize }

// eachLiveSpan visits the locals and arguments that are live pointers.
func (f *frame) eachLiveSpan(visit func(addr uintptr, mask uint64)) {
	site := f.site
	if f.callee == table.Sigpanic {
		// A frame that faulted goes on only if it recovers, and then from its call of deferreturn.
		if site.deferReturn == 0 {
			return
		}
		var scratch callSite
		site = siteAt(site.deferReturn+1, &scratch, true)
	}
	if f.hasLocals() {
		eachSpan(f.varp()-site.locals.Words*ptrSize, site.locals, visit)
	}
	if site.kind != table.ReflectStub {
		eachSpan(f.fp, site.args, visit)
	} else if f.hasLocals() {
		f.eachReflectArg(visit)
	}
}

// A stackObject is a variable whose address is taken. It is live only if something live points to it.
type stackObject struct {
	addr, size uintptr
	pointers   pointerMap
}

// eachObject visits the frame's stack objects in address order.
func (f *frame) eachObject(visit func(stackObject)) {
	if f.site.kind == table.ReflectStub && f.hasLocals() {
		f.visitReflectRegisters(visit)
	}
	for objects := f.site.objects; !objects.Empty(); {
		object, _ := objects.Next()
		addr := f.fp + uintptr(object.Offset)
		if object.Offset < 0 {
			addr = f.varp() + uintptr(object.Offset)
		}
		if addr >= f.sp { // else the prologue has not made the frame yet
			visit(stackObject{addr, uintptr(object.Size), mapOf(object.Pointers)})
		}
	}
}

// sourcePC returns an address inside the instruction that the frame is executing.
func (f *frame) sourcePC() uintptr {
	if f.interrupted() || f.pc == f.site.fn.Entry() {
		return f.pc
	}
	return f.pc - 1
}

// eachCall visits the calls that the source shows in this frame, from the innermost inlined one to the
// function itself, until visit returns false. It reports whether it got to the end.
func (f *frame) eachCall(visit func(pc uintptr, kind table.Kind) bool) bool {
	pc := f.sourcePC()
	for source := f.site.sourceAt(pc); source.Inlined(); pc = source.PC() {
		if !visit(pc, source.Kind()) {
			return false
		}
		source = source.Parent()
	}
	return visit(pc, f.site.kind)
}

// eachVisibleCall visits the calls from this frame outward, leaving out the wrappers that the compiler
// made, unless one is itself what panicked or f.withWrappers is set.
func (f *frame) eachVisibleCall(visit func(pc uintptr, kind table.Kind) bool) {
	callee := table.Normal
	for f.valid() && f.eachCall(func(pc uintptr, kind table.Kind) bool {
		shown := !kind.IsWrapper() || f.withWrappers || callee == table.Gopanic || callee == table.Sigpanic || callee == table.Panicwrap
		callee = kind
		return !shown || visit(pc, kind)
	}) {
		f.next()
	}
}
