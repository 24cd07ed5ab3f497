// What workers do. Most actions put the runtime in some state, take another action there, and check what they held.

package main

import (
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"weak"

	"github.com/mote/mote/tests/internal/cases"
)

// A node's contents follow from its key, so damage shows.
type node struct {
	key      byte
	data     []byte
	children []*node
}

func (w *worker) newNode(depth int) *node {
	n := &node{key: byte(w.random.Uint32()), data: make([]byte, w.random.IntN(4<<w.random.IntN(16)))}
	for i := 0; i < len(n.data); i += 61 {
		cases.Check(n.data[i] == 0, "fresh memory is dirty")
		n.data[i] = n.key + byte(i)
	}
	for range w.random.IntN(depth + 1) {
		n.children = append(n.children, w.newNode(depth-1))
	}
	return n
}

func (n *node) check() {
	for i := 0; i < len(n.data); i += 61 {
		cases.Check(n.data[i] == n.key+byte(i), "a node was overwritten")
	}
	for _, child := range n.children {
		child.check()
	}
}

// A worker is used by one goroutine at a time.
type worker struct {
	*epoch
	menu   []action
	random *rand.Rand
	depth  int
}

type action func(*worker)

var actions = []action{
	recurse, exchange, spawn, leave, useTimers, unwind, finalize, lock, pull,
	callByReflection, spin, blockInKernel, awaitPipe, lockThread, rarely(collect), rarely(signalSelf), rarely(startChild),
	rarely(burst), rarely(observe), rarely(squeeze), rarely(allocateLarge),
}

var actionsTaken atomic.Int64

func (w *worker) act() {
	const deepest = 4
	if w.depth == deepest {
		return
	}
	actionsTaken.Add(1)
	held := w.newNode(1)
	w.depth++
	w.menu[w.random.IntN(len(w.menu))](w)
	w.depth--
	held.check()
}

func (w *worker) moment() time.Duration { return time.Duration(w.random.IntN(200)) * time.Microsecond }

func rarely(a action) action {
	return func(w *worker) {
		if w.random.IntN(10) == 0 {
			a(w)
		}
	}
}

func allocate(w *worker) {
	if old := w.shelf[w.random.IntN(len(w.shelf))].Swap(w.newNode(3)); old != nil {
		old.check()
	}
}

func collect(*worker) { runtime.GC() }

func recurse(w *worker) {
	depth, visited := w.random.IntN(2<<w.random.IntN(9)), 0
	w.descend(depth, &visited)
	cases.Check(visited == depth, "counted %d of %d frames", visited, depth)
}

func (w *worker) descend(depth int, above *int) {
	if depth == 0 {
		w.act()
		return
	}
	var frame [8]int
	w.descend(depth-1, &frame[depth%8])
	*above = frame[depth%8] + 1
}

func exchange(w *worker) {
	select {
	case w.mailbox <- w.newNode(2):
	case n := <-w.mailbox:
		n.check()
	case <-time.After(w.moment()):
	}
}

func spawn(w *worker) {
	result := make(chan *node)
	go func() {
		w.act()
		result <- w.newNode(1)
	}()
	(<-result).check()
}

func leave(w *worker) {
	done := make(chan bool)
	go func() {
		defer close(done)
		defer w.act()
		runtime.Goexit()
	}()
	<-done
}

func useTimers(w *worker) {
	n, delay, start := w.newNode(1), w.moment(), time.Now()
	w.owed.Add(1)
	timer := time.AfterFunc(w.moment(), func() { n.check(); w.owed.Add(-1) })
	time.Sleep(delay)
	cases.Check(time.Since(start) >= delay, "woke early")
	if timer.Stop() {
		w.owed.Add(-1)
	}
}

func unwind(w *worker) {
	n, kind, deferred := w.newNode(1), w.random.IntN(3), 0
	defer func() {
		value := recover()
		_, fault := value.(runtime.Error)
		cases.Check(deferred == 2 && (kind == 0 && value == n || kind > 0 && fault), "recovered %T after %d calls", value, deferred)
		n.check()
	}()
	for range 2 {
		defer func() { w.act(); deferred++ }()
	}
	switch kind {
	case 0:
		panic(n)
	case 1:
		n.data[len(n.data)]++
	case 2:
		var missing *node
		missing.key++
	}
}

func finalize(w *worker) {
	n := w.newNode(1)
	watch := weak.Make(n)
	w.owed.Add(2)
	runtime.SetFinalizer(n, func(n *node) { n.check(); w.owed.Add(-1) })
	runtime.AddCleanup(n, func(other *node) { other.check(); w.owed.Add(-1) }, w.newNode(0))
	w.act()
	cases.Check(watch.Value() == n, "a weak pointer lost a live object")
}

func lock(w *worker) {
	w.mu.Lock()
	w.left++
	runtime.Gosched()
	w.right--
	w.mu.Unlock()

	w.mu.RLock()
	defer w.mu.RUnlock()
	cases.Check(w.left+w.right == 0, "read in the middle of a write")
}

func pull(w *worker) {
	next, stop := iter.Pull(func(yield func(*node) bool) {
		for w.act(); yield(w.newNode(0)); {
		}
	})
	defer stop()
	for range w.random.IntN(4) {
		n, _ := next()
		n.check()
	}
}

func callByReflection(w *worker) {
	swap := reflect.MakeFunc(reflect.TypeFor[func(*node, [2]*node) ([2]*node, *node)](), func(in []reflect.Value) []reflect.Value {
		w.act()
		return []reflect.Value{in[1], in[0]}
	})
	out := swap.Call([]reflect.Value{reflect.ValueOf(w.newNode(0)), reflect.ValueOf([2]*node{1: w.newNode(0)})})
	out[0].Interface().([2]*node)[1].check()
	out[1].Interface().(*node).check()
}

// spin holds a node only in registers, in a loop that makes no calls.
func spin(w *worker) {
	n, rounds, sum := w.newNode(0), w.random.IntN(1<<w.random.IntN(21)+1), 0
	for range rounds {
		sum += int(n.key)
	}
	cases.Check(sum == rounds*int(n.key), "a register changed")
	n.check()
}

func blockInKernel(w *worker) { syscall.Nanosleep(&syscall.Timespec{Nsec: int64(w.moment())}, nil) }

func awaitPipe(w *worker) {
	reader, writer, err := os.Pipe()
	cases.Do(err)
	defer reader.Close()
	n := w.newNode(0)
	reader.SetReadDeadline(time.Now().Add(time.Hour))
	go func() {
		cases.Must(writer.Write(n.data))
		writer.Close()
	}()
	cases.Check(string(cases.Must(io.ReadAll(reader))) == string(n.data), "a pipe changed its data")
}

func lockThread(w *worker) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread := syscall.Gettid()
	w.act()
	cases.Check(syscall.Gettid() == thread, "a locked goroutine changed threads")
}

// burst overflows the run queue with goroutines that have no stack yet. Some block, and some end their threads.
func burst(w *worker) {
	var wg sync.WaitGroup
	for range w.random.IntN(1500) {
		n, choice := w.newNode(0), w.random.IntN(200)
		wg.Go(func() {
			if choice == 0 {
				runtime.LockOSThread()
			} else if choice < 10 {
				syscall.Nanosleep(&syscall.Timespec{Nsec: 50_000}, nil)
			}
			n.check()
		})
	}
	wg.Wait()
}

func observe(*worker) {
	records := make([]runtime.StackRecord, runtime.NumGoroutine()+50)
	if n, ok := runtime.GoroutineProfile(records); ok {
		for _, record := range records[:n] {
			cases.Check(len(record.Stack()) > 0, "a goroutine is missing from the profile")
		}
	}
	samples := []metrics.Sample{{Name: "/memory/classes/heap/unused:bytes"}, {Name: "/gc/heap/objects:objects"}}
	metrics.Read(samples)
	for _, s := range samples {
		cases.Check(s.Value.Uint64() < 1<<40, "%s is %d", s.Name, s.Value.Uint64())
	}
}

// squeeze has growing stacks start collections, and every taking of pages give others back.
func squeeze(w *worker) {
	debug.SetMemoryLimit(int64(w.random.IntN(64 << 20)))
	defer debug.SetMemoryLimit(math.MaxInt64)
	w.act()
}

func allocateLarge(w *worker) {
	nodes := make([]*node, 5000+w.random.IntN(200_000))
	cases.Check(!slices.ContainsFunc(nodes, func(n *node) bool { return n != nil }), "a new slice is not zero")
	nodes[0], nodes[len(nodes)-1] = w.newNode(0), w.newNode(0)
	w.act()
	nodes[0].check()
	nodes[len(nodes)-1].check()
}

func signalSelf(*worker) {
	signalsTurn.Lock()
	defer signalsTurn.Unlock()
	cases.Do(syscall.Kill(os.Getpid(), syscall.SIGUSR1))
	<-signals
}

func startChild(w *worker) {
	word := fmt.Sprint(w.random.Int())
	echoed := cases.Must(exec.Command("/proc/self/exe", word).Output())
	cases.Check(string(echoed) == word, "the child printed %q", echoed)
}
