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

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

type frame struct {
	pc, sp, fp uintptr
	site       *callSite  // nil past the last frame
	callee     table.Kind // of the frame before this one
	lost       bool       // the walk ended at an address that is in no function
	scratch    callSite
}

// A callSite is what the tables say about an address, decoded.
type callSite struct {
	pc           uintptr
	next         *callSite
	fn           table.Func
	frameSize    uintptr
	kind         table.Kind
	last         bool // no caller can be found
	notInlined   bool // known to be outside inlined code; see eachCall
	locals, args pointerMap
	objects      table.Objects

	deferReturn           uintptr // where the function resumes after a recovery, or 0
	deferBits, deferSlots uintptr // of its open-coded defers, as distances below varp; or 0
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

// callSites holds every site that was decoded, but for the first few: a short program is done
// sooner without touching the pages of the cache.
var (
	callSites    [4096]atomic.Uintptr // of *callSite, which the collector need not see
	decodedSites uint32
)

const uncachedSites = 64

// siteAt returns the site for pc, which it may decode into scratch; or nil if pc is in no function.
// Without remember it adds nothing to the cache: a signal may stop at any address, and those would fill it.
func siteAt(pc uintptr, scratch *callSite, remember bool) *callSite {
	bucket := &callSites[(pc^pc>>12)%uintptr(len(callSites))]
	warm := decodedSites == uncachedSites
	if warm {
		for site := (*callSite)(pointerAt(bucket.Load())); site != nil; site = site.next {
			if site.pc == pc {
				return site
			}
		}
	} else {
		decodedSites = min(decodedSites+1, uncachedSites)
	}
	if !scratch.decode(pc) {
		return nil
	}
	// A signal handler, or a crash for want of memory, may have interrupted the holder of the allocator's lock.
	if !warm || !remember || persistent.lock.held != 0 {
		return (*callSite)(noescape(unsafe.Pointer(scratch)))
	}
	site := persistentNew[callSite]()
	*site = *scratch
	site.next = (*callSite)(pointerAt(bucket.Load()))
	bucket.Store(addressOf(site)) // a site that this displaces is decoded again
	return site
}

func (site *callSite) decode(pc uintptr) bool {
	fn := table.Find(pc)
	if !fn.Valid() {
		return false
	}
	*site = callSite{pc: pc, fn: fn, kind: fn.Kind(), last: fn.Is(table.TopFrame | table.SPWrite)}
	site.frameSize, site.objects = fn.SPDelta(pc), fn.Objects()
	site.locals.Bitmap, site.args.Bitmap = fn.StackMaps(max(pc-1, fn.Entry()))
	site.locals.first = maskAt(site.locals.Bitmap, 0)
	site.args.first = maskAt(site.args.Bitmap, 0)
	if site.deferReturn = fn.DeferReturn(); site.deferReturn != 0 {
		site.deferBits, site.deferSlots, _ = fn.OpenDefers()
	}
	return true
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
		eachSpan(f.fp, f.reflectArgs(), visit)
	}
}

// reflectArgs returns the map for the arguments of a function that reflect made. The stub keeps its
// closure at the bottom of its frame, and four words up a flag that says whether results are valid yet.
func (f *frame) reflectArgs() pointerMap {
	type closure struct {
		fn    uintptr
		frame *struct {
			words uint32
			bits  uintptr
		}
		argBytes uintptr
	}
	c := *linux.At[*closure](f.sp)
	words := uintptr(c.frame.words)
	if !*linux.At[bool](f.sp + 4*ptrSize) {
		words = min(words, c.argBytes/ptrSize)
	}
	return mapOf(table.Bitmap{Addr: c.frame.bits, Words: words})
}

// A stackObject is a variable whose address is taken. It is live only if something live points to it.
type stackObject struct {
	addr, size uintptr
	pointers   pointerMap
}

// regArgsPointers describes an abi.RegArgs: nine integers, fifteen floats, then nine pointers.
var regArgsPointers = [...]byte{0, 0, 0, 0xff, 0x01}

// eachObject visits the frame's stack objects in address order.
func (f *frame) eachObject(visit func(stackObject)) {
	if f.site.kind == table.ReflectStub && f.hasLocals() {
		const size = unsafe.Sizeof(abi.RegArgs{})
		visit(stackObject{f.varp() - size, size, mapOf(table.Bitmap{Addr: addressOf(&regArgsPointers), Words: size / ptrSize})})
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
	if !f.site.notInlined || pc == f.pc { // the flag speaks only of the call before f.pc
		source := f.site.fn.SiteAt(pc)
		if !source.Inlined() && pc != f.pc {
			f.site.notInlined = true
		}
		for ; source.Inlined(); pc = source.PC() {
			if !visit(pc, source.Kind()) {
				return false
			}
			source = source.Parent()
		}
	}
	return visit(pc, f.site.kind)
}

// eachVisibleCall visits the calls from this frame outward, leaving out the wrappers that the compiler
// made, unless one is itself what panicked.
func (f *frame) eachVisibleCall(visit func(pc uintptr, kind table.Kind) bool) {
	callee := table.Normal
	for f.valid() && f.eachCall(func(pc uintptr, kind table.Kind) bool {
		shown := !kind.IsWrapper() || callee == table.Gopanic || callee == table.Sigpanic || callee == table.Panicwrap
		callee = kind
		return !shown || visit(pc, kind)
	}) {
		f.next()
	}
}
