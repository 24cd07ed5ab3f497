//go:build mote

// Unexported names that modules reach by go:linkname, under their stock names and signatures.
// Those that the runtime needs anyway are marked where they are defined, or here.
//
// Only a program that uses one links it. internal/linkname refuses the names whose meaning we cannot keep.

package runtime

import (
	"internal/abi"
	"internal/runtime/maps"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

//go:linkname add
//go:linkname noescape
//go:linkname throw
//go:linkname gopanic
//go:linkname newarray
//go:linkname memclrHasPointers
//go:linkname cputicks
//go:linkname gcWriteBarrier2
//go:linkname morestack_noctxt

//go:linkname nanotime1
func nanotime1() int64 { return nanotime() }

// Stock's nanoseconds are an int32, which a register holds in the same way.
//
//go:linkname walltime

//go:linkname stringHash
func stringHash(s string, seed uintptr) uintptr { return strhash(noescape(unsafe.Pointer(&s)), seed) }

//go:linkname legacy_canSpin sync.runtime_canSpin
func legacy_canSpin(round int) bool { return sync_canSpin(round) }

//go:linkname legacy_doSpin sync.runtime_doSpin
func legacy_doSpin() { sync_doSpin() }

//go:linkname heapObjectsCanMove
func heapObjectsCanMove() bool { return false }

// atomicwb is the write barrier for an atomic store.
//
//go:linkname atomicwb
//go:nosplit
func atomicwb(slot *unsafe.Pointer, value unsafe.Pointer) {
	if lowPause {
		beforeOverwrite(unsafe.Pointer(slot), ptrSize)
	}
}

//go:linkname reflect_memclrNoHeapPointers reflect.memclrNoHeapPointers
func reflect_memclrNoHeapPointers(p unsafe.Pointer, size uintptr) { memclrNoHeapPointers(p, size) }

// chanbuf counts from the start of the buffer, not from the oldest element.
//
//go:linkname chanbuf
func chanbuf(c *hchan, i uint) unsafe.Pointer { return add(c.buf, uintptr(i)*uintptr(c.elemsize)) }

//go:linkname gostring
func gostring(text *byte) string {
	if text == nil {
		return ""
	}
	return gostringn(text, findnull(text))
}

//go:linkname gostringn
func gostringn(text *byte, n int) string { return string(unsafe.Slice(text, n)) }

//go:linkname gobytes
func gobytes(data *byte, n int) []byte { return append([]byte{}, unsafe.Slice(data, n)...) }

// write returns the count of bytes, or minus the error's number.
//
//go:linkname write
func write(fd uintptr, data *byte, n int32) int32 {
	return int32(linux.Write(int(fd), sliceAt[byte](unsafe.Pointer(data), int(n))))
}

// These are zero in every stock program for linux/amd64 without cgo.
var (
	//go:linkname iscgo
	iscgo bool
	//go:linkname goarm
	goarm uint8
	//go:linkname goarmsoftfp
	goarmsoftfp uint8
)

// Defined in internal/runtime/maps, like those in map.go.

//go:linkname mapaccess1
func mapaccess1(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer

//go:linkname mapaccess1_fast32
func mapaccess1_fast32(t *abi.MapType, m *maps.Map, key uint32) unsafe.Pointer

//go:linkname mapaccess1_fast64
func mapaccess1_fast64(t *abi.MapType, m *maps.Map, key uint64) unsafe.Pointer

//go:linkname mapaccess1_faststr
func mapaccess1_faststr(t *abi.MapType, m *maps.Map, key string) unsafe.Pointer

//go:linkname mapaccess2_fast32
func mapaccess2_fast32(t *abi.MapType, m *maps.Map, key uint32) (unsafe.Pointer, bool)

//go:linkname mapaccess2_fast64
func mapaccess2_fast64(t *abi.MapType, m *maps.Map, key uint64) (unsafe.Pointer, bool)

//go:linkname mapassign_fast32
func mapassign_fast32(t *abi.MapType, m *maps.Map, key uint32) unsafe.Pointer

//go:linkname mapassign_fast32ptr
func mapassign_fast32ptr(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer

//go:linkname mapassign_fast64
func mapassign_fast64(t *abi.MapType, m *maps.Map, key uint64) unsafe.Pointer

//go:linkname mapassign_fast64ptr
func mapassign_fast64ptr(t *abi.MapType, m *maps.Map, key unsafe.Pointer) unsafe.Pointer

//go:linkname mapdelete_fast32
func mapdelete_fast32(t *abi.MapType, m *maps.Map, key uint32)

//go:linkname mapdelete_fast64
func mapdelete_fast64(t *abi.MapType, m *maps.Map, key uint64)

// listTypeOfG makes *g one of the types that reflect.typelinks lists, where modules such as timandy/routine look up
// the offsets of its fields. To be linked a type must be mentioned, and a mention in an allocation, unlike one in
// a conversion, links no more than its size unless the program does go through that list.
func listTypeOfG() {
	if writeBarrier.never {
		unusedG = new(*g)
	}
}

var unusedG **g
