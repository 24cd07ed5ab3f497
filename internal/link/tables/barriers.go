// The table of write barriers, inside which a signal must not suspend a goroutine. Only -lowpause builds read it.

package tables

import (
	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/runtime/goroutine/table"
)

// unsafePoint is the compiler's mark on instructions that must not be preempted.
const unsafePoint = -2

// barriers returns an index, and after it the size of each barrier and of the gap to the next.
func (t *Tables) barriers() (bytes []byte, groups int) {
	const groupSize = 64
	var w bitWriter
	count, last := 0, 0
	add := func(start, end int) {
		if count != 0 {
			w.number(start-last, table.BarrierGap)
		}
		if count%groupSize == 0 {
			bytes = le.AppendUint64(bytes, uint64(start|w.len<<32))
		}
		w.number(end-start, table.BarrierSize)
		count, last = count+1, end
	}

	var f funcs.Func
	for _, function := range t.in.Code {
		if f.Load(function); !f.HasBarriers || table.Flags(funcAttributes(&f))&table.NoPreempt != 0 {
			continue
		}
		start := 0
		for _, run := range f.Unsafe {
			end := min(run.End, len(f.Code))
			stackCheck := f.SPDelta.At(start) == 0 && f.SPDelta.At(end-1) == 0 // which the runtime can suspend
			if run.Value == unsafePoint && start < end && !stackCheck {
				add(int(function.Addr)+start, int(function.Addr)+end)
			}
			start = end
		}
	}
	final := t.in.Code[len(t.in.Code)-1]
	end := int(final.Addr) + final.Size
	add(end, end) // so that every search ends
	return append(bytes, w.bytes...), len(bytes) / 8
}
