//go:build mote

// The values of package runtime/metrics.
//
// Every name has one. Zeros are true: they count things, such as assists or spans, that this runtime never has.
// Reading stops nothing, so new objects show up to a block late, as in stock Go.

package runtime

import (
	"internal/godebugs"
	"internal/runtime/gc"
	"internal/stringslite"
	"unsafe"

	"github.com/mote/mote/runtime/gc/heap"
	"github.com/mote/mote/runtime/goroutine/table"
)

// These have the layouts of Sample, Value and Float64Histogram.
type (
	metricSample struct {
		name  string
		value metricValue
	}
	metricValue struct {
		kind      int
		bits      uint64
		histogram *histogram
	}
	histogram struct {
		counts []uint64
		bounds []float64
	}
)

const (
	metricBad = iota
	metricCount
	metricFloat
	metricHistogram
)

// A snapshot makes related metrics of one Read agree. Each part is taken when the first of them is wanted.
type snapshot struct {
	hasMemory, hasGoroutines, hasCPU bool

	sizes        *[2]heap.Census // allocated and freed, if a histogram is wanted
	mem          memoryStats
	profileBytes uint64 // of mem.other
	collected    struct{ cycles, forced, goal, live, scanHeap, scanRoots uint64 }
	gs           struct{ all, created, running, runnable, inSyscall uint64 }
	cpu          cpuClasses
}

func (s *snapshot) memory() *memoryStats {
	if !s.hasMemory {
		s.hasMemory = true
		withHeap(func() {
			if s.mem.read(); s.sizes != nil {
				allocatedObjects(&s.sizes[0])
				s.sizes[1] = freedObjects
				s.mem.allocated = s.sizes[0].Count // so that the two agree, though other Ps count on
			}
			s.profileBytes = min(profileBytes.Load(), s.mem.other)
			c := &s.collected
			c.cycles, c.forced, c.goal = uint64(collector.cycles), uint64(collector.forced), nextGC()
			c.live, c.scanHeap = collector.live.Bytes, collector.live.ScanBytes
			c.scanRoots = max(collector.rootBytes, globalBytes()) // no stack is scanned before the first collection
		})
	}
	return &s.mem
}

var knownGlobalBytes uint64

// globalBytes is how much of the variables a collection scans.
func globalBytes() (n uint64) {
	if n = knownGlobalBytes; n == 0 {
		table.EachRoot(func(_ uintptr, pointers table.Bitmap) { n += uint64(pointers.Words * ptrSize) })
		knownGlobalBytes = n
	}
	return n
}

func (s *snapshot) countGoroutines() {
	if s.hasGoroutines {
		return
	}
	s.hasGoroutines = true
	gs := &s.gs
	gs.runnable, gs.inSyscall = uint64(sched.runq.size), uint64(sched.detached)
	for _, pp := range allPs() {
		gs.created += uint64(pp.started)
		gs.runnable += uint64(pp.runq.Len())
		if mp := pp.m; pp.inSyscall.Load() != 0 {
			gs.inSyscall++
		} else if mp != nil && mp.curg != nil {
			gs.running++
		}
	}
	gs.all = max(uint64(max(goroutineCount(), 0)), gs.running+gs.runnable+gs.inSyscall) // they count on while we add
}

func (s *snapshot) memoryClass(name string) (bytes uint64, ok bool) {
	m := s.memory()
	switch name {
	case "heap/free":
		return m.idle, true
	case "heap/objects":
		return m.objectBytes(), true
	case "heap/released":
		return m.released, true
	case "heap/stacks":
		return m.stacks, true
	case "heap/unused":
		return m.blocks - m.objectBytes(), true
	case "metadata/mcache/free", "metadata/mcache/inuse", "metadata/mspan/free", "metadata/mspan/inuse":
		return 0, true
	case "metadata/other":
		return m.bookkeeping, true
	case "os-stacks":
		return m.threads, true
	case "other":
		return m.other - s.profileBytes, true
	case "profiling/buckets":
		return s.profileBytes, true
	case "total":
		return m.total(), true
	}
	return 0, false
}

func (s *snapshot) collectorCount(name string) (n uint64, ok bool) {
	m, c := s.memory(), &s.collected
	switch name {
	case "cleanups/executed:cleanups":
		return cleanupQueue.executed, true
	case "cleanups/queued:cleanups":
		return cleanupQueue.queued, true
	case "cycles/automatic:gc-cycles":
		return c.cycles - c.forced, true
	case "cycles/forced:gc-cycles":
		return c.forced, true
	case "cycles/total:gc-cycles":
		return c.cycles, true
	case "finalizers/executed:finalizers":
		return finalizerQueue.executed, true
	case "finalizers/queued:finalizers":
		return finalizerQueue.queued, true
	case "gogc:percent":
		return uint64(collector.percent), true
	case "gomemlimit:bytes":
		return uint64(collector.memoryLimit), true
	case "heap/allocs:bytes":
		return m.allocated.Bytes, true
	case "heap/allocs:objects":
		return m.allocated.Objects, true
	case "heap/frees:bytes":
		return m.freed.Bytes, true
	case "heap/frees:objects":
		return m.freed.Objects, true
	case "heap/goal:bytes":
		return c.goal, true
	case "heap/live:bytes":
		return c.live, true
	case "heap/objects:objects":
		return m.allocated.Objects - m.freed.Objects, true
	case "heap/tiny/allocs:objects":
		return 0, true
	case "limiter/last-enabled:gc-cycle":
		return uint64(collector.restedAfter), true
	case "scan/globals:bytes":
		return globalBytes(), true
	case "scan/heap:bytes":
		return c.scanHeap, true
	case "scan/stack:bytes":
		return c.scanRoots - globalBytes(), true
	case "scan/total:bytes":
		return c.scanHeap + c.scanRoots, true
	case "stack/starting-size:bytes":
		return stackMin, true
	}
	return 0, false
}

func (s *snapshot) schedulerCount(name string) (n uint64, ok bool) {
	s.countGoroutines()
	switch gs := &s.gs; name {
	case "gomaxprocs:threads":
		return uint64(currentProcs()), true
	case "goroutines-created:goroutines":
		return gs.created, true
	case "goroutines/not-in-go:goroutines":
		return gs.inSyscall, true
	case "goroutines/runnable:goroutines":
		return gs.runnable, true
	case "goroutines/running:goroutines":
		return gs.running, true
	case "goroutines/waiting:goroutines":
		return gs.all - gs.running - gs.runnable - gs.inSyscall, true
	case "goroutines:goroutines":
		return gs.all, true
	case "threads/total:threads":
		return uint64(threadCount()), true
	}
	return 0, false
}

// count returns the value of a metric that is an integer.
func (s *snapshot) count(name string) (n uint64, ok bool) {
	if class, ok := between(name, "/memory/classes/", ":bytes"); ok {
		return s.memoryClass(class)
	}
	if rest, ok := stringslite.CutPrefix(name, "/gc/"); ok {
		return s.collectorCount(rest)
	}
	if rest, ok := stringslite.CutPrefix(name, "/sched/"); ok {
		return s.schedulerCount(rest)
	}
	if setting, ok := between(name, "/godebug/non-default-behavior/", ":events"); ok {
		info := godebugs.Lookup(setting)
		return godebugEvents(setting), info != nil && !info.Opaque
	}
	return 0, name == "/cgo/go-to-c-calls:calls"
}

func between(s, prefix, suffix string) (middle string, ok bool) {
	if s, ok = stringslite.CutPrefix(s, prefix); !ok {
		return "", false
	}
	return stringslite.CutSuffix(s, suffix)
}

// duration returns the value of a metric that is a sum of times.
func (s *snapshot) duration(name string) (nanoseconds int64, ok bool) {
	if name == "/sync/mutex/wait/total:seconds" {
		for _, pp := range allPs() {
			nanoseconds += pp.busy.lockWaits
		}
		return nanoseconds, true
	}
	class, ok := between(name, "/cpu/classes/", ":cpu-seconds")
	if ok && !s.hasCPU {
		s.cpu, s.hasCPU = catchUpCPU(false), true
	}
	switch t := &s.cpu; class {
	case "gc/mark/assist", "gc/mark/dedicated", "gc/mark/idle", "scavenge/background":
		return 0, ok
	case "gc/pause", "gc/total":
		return t.collecting, ok
	case "scavenge/assist", "scavenge/total":
		return t.releasing, ok
	case "user":
		return t.user, ok
	case "idle":
		return t.idle, ok
	case "total":
		return t.collecting + t.releasing + t.user + t.idle, ok
	}
	return 0, false
}

func timeHistogramNamed(name string) *timeHistogram {
	switch name {
	case "/sched/latencies:seconds":
		return &times.latencies
	case "/sched/pauses/stopping/gc:seconds":
		return &times.stopping[collection]
	case "/sched/pauses/stopping/other:seconds":
		return &times.stopping[otherReason]
	case "/sched/pauses/total/gc:seconds", "/gc/pauses:seconds":
		return &times.paused[collection]
	case "/sched/pauses/total/other:seconds":
		return &times.paused[otherReason]
	}
	return nil
}

// The boundaries of the histograms, which all values share.
var bounds struct {
	lock  mutex
	times [len(timeHistogram{}) + 1]float64
	sizes [gc.NumSizeClasses + 1]float64
}

func computeBounds() {
	bounds.lock.lock()
	if infinity := floatFromBits(floatInfinity); bounds.times[0] == 0 {
		for bucket := 1; bucket < len(timeHistogram{}); bucket++ {
			bounds.times[bucket] = float64(timeBound(bucket)) / 1e9
		}
		for class, size := range gc.SizeClassToSize {
			bounds.sizes[class] = float64(size) + 1 // a bucket includes its start, and a class its end
		}
		bounds.times[0], bounds.times[len(bounds.times)-1], bounds.sizes[len(bounds.sizes)-1] = -infinity, infinity, infinity
	}
	bounds.lock.unlock()
}

// counts makes v a histogram with the given boundaries, reusing its memory as package metrics promises.
func (v *metricValue) counts(boundaries []float64) []uint64 {
	computeBounds()
	if v.kind != metricHistogram || v.histogram == nil {
		v.kind, v.histogram = metricHistogram, new(histogram)
	}
	h := v.histogram
	if h.bounds = boundaries; len(h.counts) != len(boundaries)-1 {
		h.counts = make([]uint64, len(boundaries)-1)
	}
	return h.counts
}

func (v *metricValue) setSizes(objects *heap.Census) {
	counts := byStockClass(objects)
	copy(v.counts(bounds.sizes[:]), counts[:])
}

func (s *snapshot) read(name string, v *metricValue) {
	if n, ok := s.count(name); ok {
		v.kind, v.bits = metricCount, n
	} else if nanoseconds, ok := s.duration(name); ok {
		v.kind, v.bits = metricFloat, floatBits(float64(nanoseconds)/1e9)
	} else if h := timeHistogramNamed(name); h != nil {
		for i, counts := 0, v.counts(bounds.times[:]); i < len(h); i++ {
			counts[i] = h[i].Load()
		}
	} else if name == allocsBySize {
		v.setSizes(&s.sizes[0])
	} else if name == freesBySize {
		v.setSizes(&s.sizes[1])
	} else {
		v.kind = metricBad
	}
}

const (
	allocsBySize = "/gc/heap/allocs-by-size:bytes"
	freesBySize  = "/gc/heap/frees-by-size:bytes"
)

//go:linkname readMetrics runtime/metrics.runtime_readMetrics
//go:noinline
func readMetrics(first *metricSample, length, _ int) {
	var s snapshot
	samples := unsafe.Slice(first, length)
	for i := range samples {
		if name := samples[i].name; name == allocsBySize || name == freesBySize {
			var sizes [2]heap.Census
			s.sizes = (*[2]heap.Census)(noescape(unsafe.Pointer(&sizes)))
			s.memory()
			s.readAll(samples)
			return
		}
	}
	s.readAll(samples)
}

func (s *snapshot) readAll(samples []metricSample) {
	for i := range samples {
		s.read(samples[i].name, &samples[i].value)
	}
}
