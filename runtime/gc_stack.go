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

	"github.com/mote/mote/runtime/table"
	"github.com/mote/mote/runtime/vec"
)

type stackScan struct {
	gp       *g
	objects  vec.Vec[stackObject] // in address order
	pointers vec.Vec[uintptr]     // into the stack, yet to be followed
	guesses  vec.Vec[uintptr]     // into the heap, from interrupted goroutines
}

func (self *marker) scanG(gp *g) {
	self.gp = gp
	// Its sudogs need no scan: the frames that park keep channels and elements alive.
	for _, p := range [...]unsafe.Pointer{gp.sched.ctxt, gp.labels, unsafe.Pointer(gp.bubble), unsafe.Pointer(gp._panic)} {
		self.follow(uintptr(p))
	}
	for d := gp._defer; d != nil; d = d.link {
		self.follow(addressOf(d))
		self.follow(*(*uintptr)(unsafe.Pointer(&d.fn)))
	}

	var f frame
	f.startAtTop(gp)
	marking.rootBytes.Add(int64(gp.stack.hi - f.sp))
	for ; f.valid(); f.next() {
		switch {
		case f.site.kind == table.AsyncPreempt:
			self.guess(f.sp, f.fp)
		case f.callee == table.AsyncPreempt:
			self.guess(f.sp, f.fp+f.site.fn.ArgsSize())
		default:
			f.eachLiveSpan(self.followWords)
			f.eachObject(func(object stackObject) { self.objects.Push(object) })
		}
	}
	f.mustHaveEnded()
	self.traceObjects()
}

func (self *marker) guess(start, end uintptr) {
	for addr := start; addr < end; addr += ptrSize {
		self.follow(*wordAt(addr))
	}
}

func (self *marker) followWords(addr uintptr, mask uint64) {
	for ; mask != 0; mask &= mask - 1 {
		self.follow(*wordAt(addr + uintptr(sys.TrailingZeros64(mask))*ptrSize))
	}
}

func (self *marker) follow(p uintptr) {
	switch {
	case self.gp.stack.contains(p):
		self.pointers.Push(p)
	case !self.gp.interrupted:
		self.Mark(p)
	case mheap.Allocated(p):
		self.guesses.Push(p)
	}
}

func (self *marker) traceObjects() {
	for !self.pointers.Empty() {
		if object := self.objectAround(self.pointers.Pop()); object != nil {
			object.size = 0 // so that it is not found again
			eachSpan(object.addr, object.pointers, self.followWords)
		}
	}
	self.pointers.Reset()
	self.objects.Reset()
}

func (self *marker) objectAround(p uintptr) *stackObject {
	low, high := 0, self.objects.Len()
	for low < high {
		middle := (low + high) / 2
		switch object := self.objects.At(middle); {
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
