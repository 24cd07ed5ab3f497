// The runtime's names that modules link to, used as those modules use them.

package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/mote/mote/tests/internal/cases"
)

//go:linkname stringHash runtime.stringHash
func stringHash(s string, seed uintptr) uintptr

//go:linkname callers runtime.callers
func callers(skip int, pcs []uintptr) int

//go:linkname cputicks runtime.cputicks
func cputicks() int64

//go:linkname procyield runtime.procyield
func procyield(pauses uint32)

//go:linkname goyield runtime.goyield
func goyield()

//go:linkname doSpin sync.runtime_doSpin
func doSpin()

//go:linkname lockedOSThread runtime.lockedOSThread
func lockedOSThread() bool

//go:linkname write runtime.write
func write(fd uintptr, data *byte, n int32) int32

//go:linkname iscgo runtime.iscgo
var iscgo bool

//go:linkname goarm runtime.goarm
var goarm uint8

//go:noinline
func linkedCallers() string {
	pcs := make([]uintptr, 1)
	return outline(pcs[:callers(0, pcs)])
}

var _ = cases.Add("linknames", func() {
	procyield(3)
	goyield()
	doSpin()
	fmt.Println(stringHash("aaa", 1) == stringHash(strings.Repeat("a", 3), 1), stringHash("aaa", 1) == stringHash("aab", 1))
	fmt.Println(linkedCallers(), cputicks() != 0, iscgo, goarm)
	fmt.Println(write(1, unsafe.StringData("raw\n"), 4), write(999, nil, 0))
	fmt.Println(lockedOSThread())
	runtime.LockOSThread()
	fmt.Println(lockedOSThread())
})

//go:linkname heapObjectsCanMove runtime.heapObjectsCanMove
func heapObjectsCanMove() bool

//go:linkname atomicwb runtime.atomicwb
func atomicwb(slot *unsafe.Pointer, value unsafe.Pointer)

//go:linkname chanbuf runtime.chanbuf
func chanbuf(c chan int32, i uint) *int32

//go:linkname gostring runtime.gostring
func gostring(*byte) string

//go:linkname gostringn runtime.gostringn
func gostringn(*byte, int) string

//go:linkname gobytes runtime.gobytes
func gobytes(*byte, int) []byte

//go:linkname clearBytes reflect.memclrNoHeapPointers
func clearBytes(*byte, uintptr)

//go:linkname mapassign64 runtime.mapassign_fast64
func mapassign64(typ unsafe.Pointer, m map[uint64]int, key uint64) *int

//go:linkname mapaccess64 runtime.mapaccess2_fast64
func mapaccess64(typ unsafe.Pointer, m map[uint64]int, key uint64) (*int, bool)

var _ = cases.Add("linknames-memory", func() {
	var slot unsafe.Pointer
	text := []byte("one\x00two")
	atomicwb(&slot, unsafe.Pointer(&text[0]))
	fmt.Println(heapObjectsCanMove(), slot)

	whole, part, data := gostring(&text[0]), gostringn(&text[0], 5), gobytes(&text[4], 3)
	clearBytes(&text[1], 4)
	fmt.Printf("%q %q %q %q %q %t\n", whole, part, data, text, gostring(nil), gobytes(nil, 0) == nil)

	c := make(chan int32, 3)
	c <- 1
	c <- 2
	<-c
	c <- 3
	c <- 4
	fmt.Println(*chanbuf(c, 0), *chanbuf(c, 1), *chanbuf(c, 2))

	m := map[uint64]int{}
	typ := reflect.ValueOf(reflect.TypeOf(m)).UnsafePointer()
	*mapassign64(typ, m, 7) = 49
	value, ok := mapaccess64(typ, m, 7)
	fmt.Println(m, *value, ok)
})

//go:linkname gopark runtime.gopark
func gopark(commit func(uintptr, unsafe.Pointer) bool, arg unsafe.Pointer, reason, traceReason uint8, skip int)

//go:linkname goready runtime.goready
func goready(g uintptr, skip int)

//go:linkname wakep runtime.wakep
func wakep()

// An event holds 0, fired, or the goroutine that waits for it.
type event struct{ state atomic.Uintptr }

const fired, reasonSelect = 1, 18

func (e *event) wait() {
	gopark(func(g uintptr, arg unsafe.Pointer) bool {
		return (*event)(arg).state.CompareAndSwap(0, g)
	}, unsafe.Pointer(e), reasonSelect, 0, 0)
	cases.Check(e.state.Swap(0) == fired, "woken before the event")
}

func (e *event) fire() {
	if g := e.state.Swap(fired); g != 0 {
		goready(g, 0)
		wakep()
	}
}

var _ = cases.Add("linknames-park", func() {
	early := new(event)
	early.fire()
	early.wait() // does not park

	var wg sync.WaitGroup
	var turns [4]int
	rounds := cases.Scale(20_000)
	for pair := range turns {
		ping, pong := new(event), new(event)
		wg.Go(func() {
			for i := range rounds {
				turns[pair]++
				ping.fire()
				pong.wait()
				if i%5000 == 0 {
					runtime.GC()
				}
			}
		})
		wg.Go(func() {
			if pair == 0 {
				runtime.LockOSThread()
			}
			for range rounds {
				ping.wait()
				turns[pair]++
				pong.fire()
			}
		})
	}
	wg.Wait()
	for _, n := range turns {
		fmt.Println(n == 2*rounds)
	}
})

// Queues park with a mutex held, and release it once the goroutine can be woken.
var _ = cases.Add("linknames-park-unlock", func() {
	var queue struct {
		sync.Mutex
		waiter uintptr
	}
	waiter, done := &queue.waiter, make(chan bool)
	queue.Lock()
	go func() {
		gopark(func(g uintptr, _ unsafe.Pointer) bool {
			*waiter = g
			queue.Unlock()
			return true
		}, nil, reasonSelect, 0, 0)
		done <- true
	}()
	queue.Lock()
	stacks := make([]byte, 1<<16)
	fmt.Println(bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("[select]:")))
	goready(*waiter, 0)
	fmt.Println(<-done)
})

var _ = cases.Fatal("linknames-park-forever", func() { gopark(nil, nil, reasonSelect, 0, 0) })

//go:linkname semacquire sync.runtime_Semacquire
func semacquire(*uint32)

//go:linkname semrelease sync.runtime_Semrelease
func semrelease(addr *uint32, handoff bool, skip int)

var _ = cases.Add("linknames-semaphore", func() {
	var wg sync.WaitGroup
	permits, total := uint32(1), 0
	for worker := range 4 {
		wg.Go(func() {
			for range 500 {
				semacquire(&permits)
				seen := total
				runtime.Gosched()
				total = seen + 1
				semrelease(&permits, worker%2 == 0, 0)
			}
		})
	}
	wg.Wait()
	fmt.Println(permits, total)
})

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

//go:nosplit
//go:noinline
func blockingRead(fd int, b *byte) uintptr {
	entersyscallblock()
	n, _, _ := syscall.RawSyscall(syscall.SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(b)), 1)
	exitsyscall()
	return n
}

var _ = cases.Add("linknames-blocking-call", func() {
	var pipe [2]int
	cases.Do(syscall.Pipe(pipe[:]))
	go func() {
		runtime.GC()
		cases.Must(syscall.Write(pipe[1], []byte("x")))
	}()
	var b byte
	n := blockingRead(pipe[0], &b)
	fmt.Println(n, string(b))
})

type funcInfo struct {
	record *struct{ entryOffset, nameOffset int32 }
	module *struct {
		_     unsafe.Pointer
		names []byte
	}
}

//go:linkname findfunc runtime.findfunc
func findfunc(pc uintptr) funcInfo

//go:linkname funcEntry runtime.funcInfo.entry
func funcEntry(funcInfo) uintptr

//go:linkname funcline runtime.funcline1
func funcline(f funcInfo, pc uintptr, strict bool) (string, int32)

//go:noinline
func describeSelf() uintptr {
	var pcs [1]uintptr
	callers(0, pcs[:])
	f := findfunc(pcs[0])
	file, line := funcline(f, pcs[0]-1, false)
	_, sameLine := (*runtime.Func)(unsafe.Pointer(f.record)).FileLine(pcs[0] - 1)
	fmt.Println(gostring(&f.module.names[f.record.nameOffset]), filepath.Base(file), line, sameLine)
	return funcEntry(f)
}

var _ = cases.Add("linknames-findfunc", func() {
	fmt.Println(describeSelf() == reflect.ValueOf(describeSelf).Pointer(), findfunc(1).record == nil)
})
