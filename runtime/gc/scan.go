//go:build mote

// Scanning a goroutine.
//
// Stack maps give the live pointers of each frame. A variable whose address is taken is live only if one of
// those leads to it, so such stack objects are traced like a small heap.
//
// A goroutine that a signal suspended has no maps for its registers and innermost frame. Any word there
// that points into an allocated object keeps it alive. Such a goroutine is scanned before the marks are
// cleared, while they still tell allocated slots from free ones, and what it points to is marked afterwards.

package runtime

import (
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/base/vec"
	"github.com/mote/mote/runtime/goroutine/table"
)

type stackScan struct {
	gp       *g
	objects  vec.Vec[stackObject] // in address order
	pointers vec.Vec[uintptr]     // into the stack, yet to be followed
	guesses  vec.Vec[uintptr]     // into the heap, from interrupted goroutines
}

// goroutineWeight is the heap that takes as long to mark as it does to reach one more goroutine's frames.
const goroutineWeight = 768

// scanG returns what it cost, as bytes of heap.
func (mk *marker) scanG(gp *g) (cost uintptr) {
	mk.gp = gp
	gp.noteIdle()
	// Its sudogs need no scan: the frames that park keep channels and elements alive.
	for _, p := range [...]unsafe.Pointer{gp.sched.ctxt, gp.labels, unsafe.Pointer(gp.bubble), unsafe.Pointer(gp._panic)} {
		mk.follow(uintptr(p))
	}
	for d := gp._defer; d != nil; d = d.link {
		mk.follow(addressOf(d))
		mk.follow(*(*uintptr)(unsafe.Pointer(&d.fn)))
	}

	var f frame
	f.startAtTop(gp)
	cost = gp.stack.hi - f.sp + goroutineWeight
	for ; f.valid(); f.next() {
		switch {
		case f.site.kind == table.AsyncPreempt: // the saved registers
			mk.guess(f.sp, f.fp)
		case f.callee == table.AsyncPreempt: // the frame that the signal stopped
			mk.guess(f.sp, f.fp+f.site.fn.ArgsSize())
		default:
			f.eachLiveSpan(mk.followWords)
			f.eachObject(func(object stackObject) { mk.objects.Push(object) })
		}
	}
	f.mustHaveEnded()
	mk.traceObjects()
	return cost
}

func (mk *marker) guess(start, end uintptr) {
	for addr := start; addr < end; addr += ptrSize {
		mk.follow(*wordAt(addr))
	}
}

func (mk *marker) followWords(addr uintptr, mask uint64) {
	for ; mask != 0; mask &= mask - 1 {
		mk.follow(*wordAt(addr + uintptr(sys.TrailingZeros64(mask))*ptrSize))
	}
}

// follow sorts a word that is, or in an interrupted goroutine may be, a pointer.
func (mk *marker) follow(p uintptr) {
	switch {
	case mk.gp.stack.contains(p):
		mk.pointers.Push(p)
	case !mk.gp.interrupted:
		mk.Mark(p)
	case mheap.Allocated(p):
		mk.guesses.Push(p)
	}
}

// traceObjects scans the stack objects that something live points to.
func (mk *marker) traceObjects() {
	for !mk.pointers.Empty() {
		if object := mk.objectAround(mk.pointers.Pop()); object != nil {
			object.size = 0 // so that it is not found again
			eachSpan(object.addr, object.pointers, mk.followWords)
		}
	}
	mk.pointers.Reset()
	mk.objects.Reset()
}

func (mk *marker) objectAround(p uintptr) *stackObject {
	low, high := 0, mk.objects.Len()
	for low < high {
		middle := (low + high) / 2
		switch object := mk.objects.At(middle); {
		case p < object.addr:
			high = middle
		case p >= object.addr+object.size:
			low = middle + 1
		default:
			return object
		}
	}
	return nil
}
