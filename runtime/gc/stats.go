//go:build mote

// What the collector tells programs: MemStats, pause history and GODEBUG=gctrace=1.

package runtime

import (
	"internal/runtime/gc"
	_ "unsafe" // for go:linkname

	"github.com/mote/mote/runtime/gc/heap"
)

const historyLength = 256

// gcHistory is made at the first collection.
type gcHistory struct {
	pauses, ends [historyLength]uint64 // by cycle, modulo the length; ends are Unix nanoseconds
	totalPause   uint64
}

//go:noinline
func recordPause(pause uint64) {
	if collector.history == nil {
		collector.history = persistentNew[gcHistory]()
	}
	h := collector.history
	sec, nsec := walltime()
	at := (collector.cycles - 1) % historyLength
	h.pauses[at], h.ends[at] = pause, uint64(sec*1e9+nsec)
	h.totalPause += pause
}

// pauseHistory returns nil before the first collection.
//
//go:noinline
func pauseHistory() *gcHistory {
	return collector.history
}

func recordCycle(cause gcCause, start, end int64, before uint64, markers int) {
	if collector.firstStart == 0 {
		collector.firstStart = start
	}
	pause := uint64(end - start)
	if readsPauses {
		recordPause(pause)
	}
	if cause.forced() {
		collector.forced++
	}
	if level := godebug("gctrace"); level != "" && level != "0" {
		printlock()
		print("gc ", collector.cycles, " @")
		printThousandths(uint64(start-collector.firstStart) / millisecond)
		print("s: ")
		printThousandths(pause / microsecond)
		print(" ms pause, ", before>>20, "->", collector.live.Bytes>>20, " MB, ", nextGC()>>20, " MB goal, ", markers, " P")
		if cause.forced() {
			print(" (forced)")
		}
		print("\n")
		printunlock()
	}
}

//go:noinline
func printThousandths(n uint64) { print(n/1000, ".", n/100%10, n/10%10, n%10) }

// MemStats describes the allocator and collector. The fields mean what the standard documentation says.
// Those for structures that mote does not have (MSpan, MCache and BuckHash) are zero.
type MemStats struct {
	Alloc, TotalAlloc, Sys, Lookups, Mallocs, Frees                    uint64
	HeapAlloc, HeapSys, HeapIdle, HeapInuse, HeapReleased, HeapObjects uint64
	StackInuse, StackSys, MSpanInuse, MSpanSys, MCacheInuse, MCacheSys uint64
	BuckHashSys, GCSys, OtherSys, NextGC, LastGC, PauseTotalNs         uint64
	PauseNs, PauseEnd                                                  [256]uint64
	NumGC, NumForcedGC                                                 uint32
	GCCPUFraction                                                      float64 // of the time since the first collection
	EnableGC, DebugGC                                                  bool
	BySize                                                             [61]struct {
		Size           uint32
		Mallocs, Frees uint64
	}
}

// ReadMemStats fills in m. It stops the world, so the numbers are exact.
//
//go:noinline
func ReadMemStats(m *MemStats) {
	*m = MemStats{EnableGC: true}
	stopTheWorld(func() { withHeap(m.read) })
}

func (m *MemStats) read() {
	for _, pp := range allPs() {
		pp.cache.CatchUp()
	}
	var s memoryStats
	s.read()
	m.Mallocs, m.TotalAlloc, m.Frees = s.allocated.Objects, s.allocated.Bytes, s.freed.Objects
	m.HeapObjects, m.HeapAlloc = m.Mallocs-m.Frees, s.objectBytes()
	m.Alloc, m.NextGC = m.HeapAlloc, nextGC()
	m.HeapInuse, m.HeapIdle, m.HeapReleased = s.blocks, s.idle+s.released, s.released
	m.HeapSys, m.StackInuse, m.StackSys = m.HeapInuse+m.HeapIdle, s.stacksInUse, s.stacks
	m.GCSys, m.OtherSys, m.Sys = s.bookkeeping, s.other+s.threads, s.total()

	var all heap.Census
	allocatedObjects(&all)
	allocated, freed := byStockClass(&all), byStockClass(&freedObjects)
	for class := 1; class < len(m.BySize); class++ {
		entry := &m.BySize[class]
		entry.Size, entry.Mallocs, entry.Frees = uint32(gc.SizeClassToSize[class]), allocated[class-1], freed[class-1]
	}

	m.NumGC, m.NumForcedGC = collector.cycles, collector.forced
	if h := pauseHistory(); h != nil {
		m.PauseNs, m.PauseEnd, m.PauseTotalNs = h.pauses, h.ends, h.totalPause
		m.LastGC = h.ends[(collector.cycles-1)%historyLength]
		m.GCCPUFraction = float64(h.totalPause) / float64(nanotime()-collector.firstStart)
	}
}

// readGCStats writes the recent pauses, latest first; then when each ended; then the last end, the
// number of collections and the total pause.
//
//go:linkname readGCStats runtime/debug.readGCStats
func readGCStats(out *[]uint64) {
	stopTheWorld(func() {
		n := min(collector.cycles, historyLength)
		values := (*out)[:2*n+3]
		clear(values)
		if h := pauseHistory(); h != nil {
			for i := range n {
				at := (collector.cycles - 1 - i) % historyLength
				values[i], values[n+i] = h.pauses[at], h.ends[at]
			}
			values[2*n], values[2*n+1], values[2*n+2] = values[n], uint64(collector.cycles), h.totalPause
		}
		*out = values
	})
}
