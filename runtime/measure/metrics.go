//go:build mote

// The values of package runtime/metrics.
//
// A metric that mote does not measure reads as KindBad, and metrics.All leaves it out. Zeros here
// are true: they count things, such as assists or spans, that this runtime never has.

package runtime

import (
	"internal/godebugs"
	"internal/stringslite"
	"unsafe"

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

// pauseBuckets are four to each doubling, which reaches past a minute.
const pauseBuckets = 4 * 28

// pauseBound returns where a bucket starts, in nanoseconds.
func pauseBound(bucket int) uint64 {
	if bucket == 0 {
		return 0
	}
	return uint64(4+bucket%4) << (6 + bucket/4)
}

// timeSpent is kept only in a program that links readMetrics: its gate then runs startMetrics at start.
// It changes while the world is stopped.
var timeSpent timeTotals

type timeTotals struct {
	pauses            [pauseBuckets]uint64
	paused, available uint64 // nanoseconds, times GOMAXPROCS
	until             int64
}

//go:noinline
func startMetrics() {
	if gcHooks.countPause == nil {
		gcHooks.countPause, timeSpent.until = countPause, nanotime()
	}
}

// countPause is called after each collection.
func countPause(pause uint64) {
	bucket := pauseBuckets - 1
	for pause < pauseBound(bucket) {
		bucket--
	}
	timeSpent.pauses[bucket]++
	timeSpent.paused += pause * procsAllowed()
	timeSpent.catchUp()
}

// catchUp brings the CPU time that was available up to now.
func (t *timeTotals) catchUp() {
	now := nanotime()
	t.available += uint64(now-t.until) * procsAllowed()
	t.until = now
}

func procsAllowed() uint64 { return uint64(currentProcs()) }

// A snapshot is the state of the runtime at one instant, so the metrics of one Read agree.
type snapshot struct {
	memory                     MemStats
	time                       timeTotals
	percent, limit             int64
	live, scanHeap, scanRoots  uint64
	scanGlobals                uint64
	threadStacks, profileBytes uint64
	finalizers, cleanups       callQueue
	procs, created, goroutines uint64
	byStatus                   [_Gdead]uint64
}

// take is called with the heap stopped. Sorting goroutines by status takes time, so it is done on request.
func (s *snapshot) take(byStatus bool) {
	s.memory.read()
	timeSpent.catchUp()
	s.time, s.procs = timeSpent, procsAllowed()
	s.percent, s.limit = int64(collector.percent), collector.memoryLimit
	s.live, s.scanHeap, s.scanRoots = collector.live.Bytes, collector.live.ScanBytes, collector.rootBytes
	table.EachRoot(func(_ uintptr, pointers table.Bitmap) { s.scanGlobals += uint64(pointers.Words * ptrSize) })
	s.scanRoots = max(s.scanRoots, s.scanGlobals) // no stack is scanned before the first collection
	s.profileBytes = profileBytes.Load()
	s.finalizers, s.cleanups = finalizerQueue, cleanupQueue
	for mp := sched.allm; mp != &m0; mp = mp.alllink {
		s.threadStacks += uint64(mp.g0.stack.size() + mp.gsignal.stack.size())
	}
	for _, pp := range allPs() {
		s.created += uint64(pp.started)
		s.goroutines += uint64(pp.started - pp.ended)
	}
	if byStatus {
		eachGoroutine(func(gp *g) { s.byStatus[gp.status()]++ })
	}
}

func (s *snapshot) memoryClass(name string) (bytes uint64, ok bool) {
	m := &s.memory
	switch name {
	case "heap/free":
		return m.HeapIdle - m.HeapReleased, true
	case "heap/objects":
		return m.HeapAlloc, true
	case "heap/released":
		return m.HeapReleased, true
	case "heap/stacks":
		return m.StackSys, true
	case "heap/unused":
		return m.HeapInuse - m.HeapAlloc, true
	case "metadata/mcache/free", "metadata/mcache/inuse", "metadata/mspan/free", "metadata/mspan/inuse":
		return 0, true
	case "metadata/other":
		return m.GCSys, true
	case "os-stacks":
		return s.threadStacks, true
	case "other":
		return m.OtherSys - s.profileBytes, true
	case "profiling/buckets":
		return s.profileBytes, true
	case "total":
		return m.Sys + s.threadStacks, true
	}
	return 0, false
}

func (s *snapshot) heapCount(name string) (n uint64, ok bool) {
	m := &s.memory
	switch name {
	case "allocs:bytes":
		return m.TotalAlloc, true
	case "allocs:objects":
		return m.Mallocs, true
	case "frees:bytes":
		return m.TotalAlloc - m.HeapAlloc, true
	case "frees:objects":
		return m.Frees, true
	case "goal:bytes":
		return m.NextGC, true
	case "live:bytes":
		return s.live, true
	case "objects:objects":
		return m.HeapObjects, true
	}
	return 0, name == "tiny/allocs:objects"
}

func (s *snapshot) collectorCount(name string) (n uint64, ok bool) {
	switch name {
	case "cleanups/executed:cleanups":
		return s.cleanups.executed, true
	case "cleanups/queued:cleanups":
		return s.cleanups.queued, true
	case "cycles/automatic:gc-cycles":
		return uint64(s.memory.NumGC - s.memory.NumForcedGC), true
	case "cycles/forced:gc-cycles":
		return uint64(s.memory.NumForcedGC), true
	case "cycles/total:gc-cycles":
		return uint64(s.memory.NumGC), true
	case "finalizers/executed:finalizers":
		return s.finalizers.executed, true
	case "finalizers/queued:finalizers":
		return s.finalizers.queued, true
	case "gogc:percent":
		return uint64(s.percent), true
	case "gomemlimit:bytes":
		return uint64(s.limit), true
	case "scan/globals:bytes":
		return s.scanGlobals, true
	case "scan/heap:bytes":
		return s.scanHeap, true
	case "scan/stack:bytes":
		return s.scanRoots - s.scanGlobals, true
	case "scan/total:bytes":
		return s.scanHeap + s.scanRoots, true
	case "stack/starting-size:bytes":
		return stackMin, true
	}
	return 0, false
}

func (s *snapshot) schedulerCount(name string) (n uint64, ok bool) {
	switch name {
	case "gomaxprocs:threads":
		return s.procs, true
	case "goroutines-created:goroutines":
		return s.created, true
	case "goroutines/not-in-go:goroutines":
		return s.byStatus[_Gsyscall], true
	case "goroutines/runnable:goroutines":
		return s.byStatus[_Grunnable], true
	case "goroutines/running:goroutines":
		return s.byStatus[_Grunning], true
	case "goroutines/waiting:goroutines":
		return s.byStatus[_Gwaiting], true
	case "goroutines:goroutines":
		return s.goroutines, true
	case "threads/total:threads":
		return uint64(threadCount()), true
	}
	return 0, false
}

func (s *snapshot) cpuTime(name string) (nanoseconds uint64, ok bool) {
	switch name {
	case "gc/mark/assist", "gc/mark/dedicated", "gc/mark/idle":
		return 0, true
	case "gc/pause", "gc/total":
		return s.time.paused, true
	case "total":
		return s.time.available, true
	}
	return 0, false
}

// count returns the value of a metric that is an integer.
func (s *snapshot) count(name string) (n uint64, ok bool) {
	if class, ok := between(name, "/memory/classes/", ":bytes"); ok {
		return s.memoryClass(class)
	}
	if rest, ok := stringslite.CutPrefix(name, "/gc/heap/"); ok {
		return s.heapCount(rest)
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

// read sets v, and reuses its histogram as package metrics promises.
func (s *snapshot) read(name string, v *metricValue) {
	v.kind = metricBad
	if n, ok := s.count(name); ok {
		v.kind, v.bits = metricCount, n
	} else if class, ok := between(name, "/cpu/classes/", ":cpu-seconds"); ok {
		if nanoseconds, ok := s.cpuTime(class); ok {
			v.kind, v.bits = metricFloat, floatBits(float64(nanoseconds)/1e9)
		}
	} else if name == "/gc/pauses:seconds" || name == "/sched/pauses/total/gc:seconds" {
		if v.kind = metricHistogram; v.histogram == nil {
			v.histogram = newPauseHistogram()
		}
		v.histogram.counts = append(v.histogram.counts[:0], s.time.pauses[:]...)
	}
}

func newPauseHistogram() *histogram {
	bounds := make([]float64, pauseBuckets+1)
	for bucket := range pauseBuckets {
		bounds[bucket] = float64(pauseBound(bucket)) / 1e9
	}
	bounds[pauseBuckets] = floatFromBits(floatInfinity)
	return &histogram{bounds: bounds}
}

//go:linkname readMetrics runtime/metrics.runtime_readMetrics
//go:noinline
func readMetrics(first *metricSample, length, _ int) {
	samples, byStatus := unsafe.Slice(first, length), false
	for _, sample := range samples {
		byStatus = byStatus || hasPrefix(sample.name, "/sched/goroutines/")
	}
	var s snapshot
	withHeapStopped(func() { s.take(byStatus) })
	for i := range samples {
		s.read(samples[i].name, &samples[i].value)
	}
}

// noSnapshot serves to ask which metrics there are.
var noSnapshot snapshot

//go:linkname hasMetric runtime/metrics.runtime_hasMetric
func hasMetric(name string) bool {
	var v metricValue
	noSnapshot.read(name, &v)
	return v.kind != metricBad
}
