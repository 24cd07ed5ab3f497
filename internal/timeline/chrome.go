package timeline

// From events to Chrome's Trace Event Format, which Perfetto opens.
//
// That format has processes that hold threads. We use three as groups of tracks: the runtime's own doings,
// what each thread ran, and the state of each goroutine. A track has at most one open span, which the next ends.

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/mote/mote/runtime/measure/events"
)

// names gives the meaning of the numbers in events. A *debuginfo.Program is one.
type names interface {
	Started(pc uint64) string
	InitPackage(pc uint64) string
	WaitReason(value uint64) string
}

const (
	runtimeGroup = iota + 1
	threadGroup
	goroutineGroup
)

type track struct {
	Group int    `json:"pid"`
	ID    uint64 `json:"tid"`
}

var stageTrack, collectorTrack = track{runtimeGroup, 1}, track{runtimeGroup, 2}

// A goroutine's track is offset, because viewers take a tid for the same thread in whatever group it is found.
const firstGoroutineTrack = 1 << 23 // above the kernel's largest thread id

type details = map[string]any

// A record is one element of the file's traceEvents. Times are in microseconds.
type record struct {
	Name     string  `json:"name"`
	Phase    string  `json:"ph"`
	Time     float64 `json:"ts"`
	Duration float64 `json:"dur,omitempty"`
	track
	Details details `json:"args,omitempty"`
}

type converter struct {
	names
	out        *bufio.Writer
	separator  string
	now        float64 // in whole nanoseconds
	open       map[track]record
	goroutines map[uint64]*goroutine
	threads    map[uint32]bool
}

type goroutine struct {
	name   string
	thread track // the one that is running it, if any
}

// writeChrome writes the trace of a run that was over at the tick ended.
func writeChrome(w io.Writer, program names, list []events.Event, ended int64, nanosecondsPerTick float64) error {
	c := &converter{
		names: program, out: bufio.NewWriter(w),
		open: map[track]record{}, goroutines: map[uint64]*goroutine{}, threads: map[uint32]bool{},
	}
	advance := func(ticks int64) { // threads stamp their events a moment after they have ordered them
		c.now = max(c.now, math.Round(float64(ticks-list[0].Ticks)*nanosecondsPerTick))
	}
	c.out.WriteString(`{"displayTimeUnit":"ns","traceEvents":[`)
	for i, name := range []string{"Runtime", "Threads", "Goroutines"} {
		c.write(record{Name: "process_name", Phase: "M", track: track{Group: runtimeGroup + i}, Details: details{"name": name}})
	}
	c.label(stageTrack, "stage")
	c.label(collectorTrack, "collector")
	for _, e := range list {
		advance(e.Ticks)
		c.convert(e)
	}
	advance(ended)
	for _, t := range slices.SortedFunc(maps.Keys(c.open), func(a, b track) int { return cmp.Compare(a.ID, b.ID) }) {
		c.end(t)
	}
	c.out.WriteString("\n]}\n")
	return c.out.Flush()
}

// Stage names the part of a launch that begins with an event of a kind up to events.Exit.
func Stage(program names, e events.Event) string {
	switch e.Kind {
	case events.Enter:
		return "opening the trace"
	case events.Boot:
		return "runtime boot"
	case events.Init:
		return "init " + program.InitPackage(e.Value)
	case events.Main:
		return "main"
	}
	return "exit"
}

func (c *converter) convert(e events.Event) {
	switch {
	case e.Kind <= events.Exit:
		c.begin(stageTrack, Stage(c.names, e), nil)
	case e.Kind == events.BeginCycle:
		c.begin(collectorTrack, "collection", details{"heap bytes before": e.Value})
		c.countHeap(e.Value)
	case e.Kind == events.EndCycle:
		c.end(collectorTrack)
		c.countHeap(e.Value)
	case e.Kind == events.MoveStack:
		c.write(record{Name: "stack moves", Phase: "i", Time: c.now, track: goroutineTrack(e), Details: details{"new size": e.Value}})
	default:
		c.changeState(e)
	}
}

func goroutineTrack(e events.Event) track {
	return track{goroutineGroup, firstGoroutineTrack + e.Goroutine}
}

func (c *converter) changeState(e events.Event) {
	own, g := goroutineTrack(e), c.goroutines[e.Goroutine]
	if g == nil {
		g = &goroutine{name: fmt.Sprint("g", e.Goroutine)}
		if e.Kind == events.Start {
			g.name += " " + c.Started(e.Value)
		}
		c.goroutines[e.Goroutine] = g
		c.label(own, g.name)
	}
	c.end(g.thread)
	g.thread = track{}
	switch e.Kind {
	case events.Start:
		c.begin(own, "runnable", nil)
	case events.Ready:
		var cause details
		if e.Value != 0 {
			cause = details{"woken by": fmt.Sprint("g", e.Value)}
		}
		c.begin(own, "runnable", cause)
	case events.Run, events.Syscall:
		state, activity := "running", g.name
		if e.Kind == events.Syscall {
			state, activity = "system call", "system call"
		}
		g.thread = c.threadTrack(e.Thread)
		c.begin(own, state, details{"thread": e.Thread})
		c.begin(g.thread, activity, nil)
	case events.Block:
		c.begin(own, "blocked: "+c.WaitReason(e.Value), nil)
	case events.End:
		c.end(own)
		delete(c.goroutines, e.Goroutine)
	}
}

func (c *converter) threadTrack(id uint32) track {
	t := track{threadGroup, uint64(id)}
	if !c.threads[id] {
		c.threads[id] = true
		c.label(t, "thread")
	}
	return t
}

func (c *converter) label(t track, name string) {
	c.write(record{Name: "thread_name", Phase: "M", track: t, Details: details{"name": name}})
}

func (c *converter) countHeap(bytes uint64) {
	c.write(record{Name: "heap", Phase: "C", Time: c.now, track: collectorTrack, Details: details{"bytes": bytes}})
}

func (c *converter) begin(t track, name string, d details) {
	c.end(t)
	c.open[t] = record{Name: name, Phase: "X", Time: c.now, track: t, Details: d}
}

// end closes a span a nanosecond early, so that no rounding in a viewer makes it overlap the next.
func (c *converter) end(t track) {
	if span, ok := c.open[t]; ok && c.now-1 > span.Time {
		span.Duration = c.now - 1 - span.Time
		c.write(span)
	}
	delete(c.open, t)
}

// write takes a record whose times are still in nanoseconds.
func (c *converter) write(r record) {
	r.Time, r.Duration = r.Time/1000, r.Duration/1000
	text, _ := json.Marshal(r) // strings and finite numbers cannot fail
	c.out.WriteString(c.separator + "\n")
	c.out.Write(text)
	c.separator = ","
}
