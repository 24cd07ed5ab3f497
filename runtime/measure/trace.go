//go:build mote

// Recording events, for mote run -trace and mote bench -phases.
//
// Every call into this file stands under "if tracing", so other builds link none of it. All that the
// scheduler does to a goroutine is a change of status, so the one hook in casgstatus sees it all.
// Hooks run where the stack must not move, so they are nosplit.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/measure/events"
	"github.com/mote/mote/runtime/system/linux"
)

var traceLog *events.Log

// traceStart maps the log that the mote command has made. Without one, nothing is recorded.
func traceStart() {
	const readWrite, shared = 3, 1
	entered := cputicks()
	path := gogetenv(events.PathVariable) // the kernel's zero byte follows it
	if path == "" || secureMode {
		return
	}
	fd := linux.Open(path, linux.O_RDWR)
	addr := linux.Syscall(linux.SYS_MMAP, 0, unsafe.Sizeof(*traceLog), readWrite, shared, uintptr(fd), 0)
	linux.Close(fd)
	if log := linux.At[events.Log](uintptr(addr)); addr > 0 && log.Claim() {
		traceLog = log
		traceEvent(events.Enter, &g0, 0)
		log.Events[0].Ticks = entered
		traceEvent(events.Boot, &g0, 0)
	}
}

//go:nosplit
func traceEvent(kind events.Kind, gp *g, value uint64) {
	if traceLog == nil {
		return
	}
	if e := traceLog.Next(kind); e != nil {
		e.Ticks, e.Goroutine, e.Value, e.Thread = cputicks(), gp.goid, value, uint32(getg().m.procid)
		e.Kind = kind
	}
}

// traceStatus is called just before gp's status changes.
//
//go:nosplit
func traceStatus(gp *g, to gStatus) {
	kind, value := events.Run, uint64(0)
	switch from := gp.status(); {
	case from == _Gidle: // a new g, and no goroutine yet
		return
	case from == _Gdead:
		kind, value = events.Start, uint64(gp.startpc)
	case to == _Grunnable:
		kind, value = events.Ready, getg().goid
	case to == _Gwaiting:
		kind, value = events.Block, uint64(gp.waitreason&^waitInBubble)
	case to == _Gsyscall:
		kind = events.Syscall
	case to == _Gdead:
		kind = events.End
	}
	traceEvent(kind, gp, value)
}

func traceInit(code uintptr)             { traceEvent(events.Init, getg(), uint64(code)) }
func traceMain()                         { traceEvent(events.Main, getg(), 0) }
func traceExit()                         { traceEvent(events.Exit, getg(), 0) }
func traceMoveStack(gp *g, size uintptr) { traceEvent(events.MoveStack, gp, uint64(size)) }
func traceBeginCycle()                   { traceEvent(events.BeginCycle, getg(), collector.heapBytes.Load()) }
func traceEndCycle()                     { traceEvent(events.EndCycle, getg(), collector.heapBytes.Load()) }
