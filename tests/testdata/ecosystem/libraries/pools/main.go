// ants runs tasks on reused goroutines. xsync and bytedance/gopkg link to the runtime's
// random numbers, hashes, allocator, write barrier and pinning of processors.
package main

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"ecosystem/internal/must"
	"github.com/bytedance/gopkg/collection/lscq"
	"github.com/bytedance/gopkg/collection/skipmap"
	"github.com/bytedance/gopkg/lang/mcache"
	"github.com/bytedance/gopkg/lang/syncx"
	"github.com/panjf2000/ants/v2"
	"github.com/puzpuzpuz/xsync/v4"
)

func main() {
	const tasks = 50_000
	pool := must.Get(ants.NewPool(64))
	defer pool.Release()
	counts, bytes, sorted, queue := xsync.NewMap[string, int](), xsync.NewCounter(), skipmap.NewInt(), lscq.NewPointer()
	lock, guarded := syncx.NewRWMutex(), 0
	var wg sync.WaitGroup
	for i := range tasks {
		wg.Add(1)
		must.Do(pool.Submit(func() {
			defer wg.Done()
			counts.Compute(fmt.Sprint(i%100), func(n int, _ bool) (int, xsync.ComputeOp) { return n + 1, xsync.UpdateOp })
			buffer := mcache.Malloc(i % 5000)
			bytes.Add(int64(len(buffer)))
			mcache.Free(buffer)
			sorted.Store(i%1000, i%1000)
			queue.Enqueue(unsafe.Pointer(new(i)))
			lock.Lock()
			guarded++
			lock.Unlock()
			if i%10_000 == 0 {
				runtime.GC()
			}
		}))
	}
	wg.Wait()
	runtime.GC()
	sum := 0
	for p, ok := queue.Dequeue(); ok; p, ok = queue.Dequeue() {
		sum += *(*int)(p)
	}
	seven, _ := counts.Load("7")
	fmt.Println(counts.Size(), seven, bytes.Value(), sorted.Len(), guarded, sum)
}
