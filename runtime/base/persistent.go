//go:build mote

// Memory outside the heap, for the runtime's own structures: gs, Ms, Ps and the first stacks.
//
// It is never collected and never scanned, so using it links no collector. A program's first few
// kilobytes of it lie in the executable's bss, and cost no system call.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

const regionChunk = 256 << 10

// A region hands out zeroed memory by bumping a pointer.
type region struct{ next, end uintptr }

func (r *region) take(size uintptr) uintptr {
	if size >= regionChunk/4 {
		return sysAlloc(size)
	}
	if r.end-r.next < size {
		r.next = sysAlloc(regionChunk)
		r.end = r.next + regionChunk
	}
	r.next += size
	return r.next - size
}

var persistent struct {
	lock   mutex
	region region
	bytes  uintptr
}

var bootMemory [bootStacks + 8<<10]byte

// persistentalloc returns zeroed memory that is never freed. It is aligned to a cache line if it fills one.
// Inlined into persistentNew, its closure would link the descriptors of every type that it is used for.
//
//go:noinline
func persistentalloc(size uintptr) (p unsafe.Pointer) {
	// Growing a stack may come here too, so it must not happen while the lock is held.
	systemstack(func() { p = takePersistent(size) })
	return p
}

func takePersistent(size uintptr) unsafe.Pointer {
	const cacheLine = 64
	persistent.lock.lock()
	r := &persistent.region
	if r.end == 0 {
		*r = region{alignUp(addressOf(&bootMemory), cacheLine), addressOf(&bootMemory) + unsafe.Sizeof(bootMemory)}
	}
	if size%cacheLine == 0 {
		r.next = min(r.end, alignUp(r.next, cacheLine))
	}
	addr := r.take(alignUp(size, 16))
	persistent.bytes += size
	persistent.lock.unlock()
	return add(nil, addr)
}

func persistentNew[T any]() *T { return (*T)(persistentalloc(unsafe.Sizeof(*new(T)))) }

func sysAlloc(size uintptr) uintptr {
	result := linux.Map(0, size)
	if result < 0 {
		outOfMemory(result)
	}
	return uintptr(result)
}
